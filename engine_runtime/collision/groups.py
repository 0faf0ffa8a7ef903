"""Each solid model's triangles, with the places where they stand."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine_runtime.errors import InputError, Problem
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.geometry.surface import Surface
from engine_runtime.level import Assets, Level
from engine_runtime.level.models import Box
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats

from .mesh_file import TriangleMesh, joined_meshes, read_mesh

_LARGEST = 1e9
_BOX_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
BOX_SIDES = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)
_BOX_TRIANGLES = BOX_SIDES[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class SolidGroup:
    model: str
    mesh: TriangleMesh
    ids: Sequence[str]
    positions: Floats
    bases: Floats

    @cached_property
    def world_bounds(self) -> tuple[Floats, Floats]:
        """Each instance's least and greatest corner."""
        low, high = self.mesh.bounds
        middles = self.positions + self.bases @ ((low + high) / 2)
        reach = np.abs(self.bases) @ ((high - low) / 2)
        return middles - reach, middles + reach


def solid_groups(
    level: Level, instances: Placements, assets: Assets, report: Callable[[Problem], None]
) -> Iterator[SolidGroup]:
    """For a level that collides by meshes. A model whose file cannot be read is not solid."""
    assert level.mesh_collision
    placed = instances + level.mesh_collision.placements
    if not (is_sound := placed.are_within(_LARGEST)).all():  # The check names the others.
        placed = placed.where(is_sound.tolist())
    least_scales = least_solid_scales(level)
    for model, rows in placed.rows_by_model().items():
        mesh = solid_mesh(level, model, placed.ids[rows[0]], assets, report)
        if least := least_scales.get(model):
            scales = np.linalg.norm(placed.bases[rows], axis=1).max(axis=1)
            pairs = zip(rows, (scales < least).tolist(), strict=True)
            rows = [row for row, small in pairs if not (small and "/" in placed.ids[row])]
        if mesh and rows:
            ids = [placed.ids[row] for row in rows]
            yield SolidGroup(model, mesh, ids, placed.positions[rows], placed.bases[rows])


def least_solid_scales(level: Level) -> dict[str, float]:
    """For each solid model. Smaller scattered and instanced copies are walked through."""
    meshes = level.mesh_collision.meshes if level.mesh_collision else {}
    boxed = {model: 0.0 for model, boxes in level.collision.items() if boxes}
    return boxed | {model: it.passable_below or 0.0 for model, it in meshes.items()}


def solid_mesh(
    level: Level, model: str, user: str, assets: Assets, report: Callable[[Problem], None]
) -> TriangleMesh | None:
    """`user` is the instance to name if the file cannot be read."""
    meshes = [boxes_mesh(boxes)] if (boxes := level.collision.get(model)) else []
    if stored := level.mesh_collision and level.mesh_collision.meshes.get(model):
        try:
            meshes.append(read_mesh(stored.url, assets.read(stored.url)))
        except InputError as error:
            cause = f"{error.place}: {error.cause}"
            report(Problem("error", level.name_of(user), cause, error.cure, user))
    return joined_meshes(meshes) if len(meshes) > 1 else next(iter(meshes), None)


def surface_group(surface: Surface) -> SolidGroup:
    """Its id is the surface's name, and its model is none of the level's."""
    origin = surface.positions.mean(axis=0).round()  # Single precision is enough about that.
    positions = (surface.positions - origin).astype(np.float32)
    mesh = TriangleMesh(positions, surface.triangles.astype(np.uint32))
    model = f"fieldwalk-{surface.name.lower()}"
    return SolidGroup(model, mesh, [surface.name], origin[None], np.eye(3)[None])


def boxes_mesh(boxes: Sequence[Box]) -> TriangleMesh:
    """Turned as they were authored."""
    corners = _BOX_CORNERS * np.abs([box.half_extents for box in boxes])[:, None]
    turns = upright_bases([box.rotation_y for box in boxes])
    points = corners @ turns.transpose(0, 2, 1) + np.array([box.center for box in boxes])[:, None]
    triangles = _BOX_TRIANGLES + 8 * np.arange(len(boxes))[:, None, None]
    return TriangleMesh(
        points.reshape(-1, 3).astype(np.float32), triangles.reshape(-1, 3).astype(np.uint32)
    )

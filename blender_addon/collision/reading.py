"""Fills a level's `mesh_collision`."""

import math
from typing import NamedTuple

import numpy as np

from engine_runtime.collision.mesh_file import FURTHEST, SUFFIX, read_mesh
from engine_runtime.level.collision import CollisionMesh, MeshCollision
from engine_runtime.records import Floats

from ..core.ids import slug
from ..core.reading import Reading
from ..models.catalog import Solids
from ..models.collision.litter import passable_below, scales_of
from ..models.collision.recipe import SolidRecipe
from ..models.collision.triangles import NO_TRIANGLES, Built, build, is_cut_out
from ..models.kept import kept_collision
from ..models.level_collision import ALL_LEAVES, MODES, collides_by_meshes
from ..models.settings import settings_of
from ..models.shapes import Shape
from .unseen import read_unseen

_MANY = 50  # So many linked duplicates were strewn, not placed one by one.


class Finding(NamedTuple):
    triangles: int
    leaves: int
    reasons: tuple[str, ...]
    passable_width: float  # In metres. Copies up to this wide are walked through.
    is_strewn: bool


class _Use(NamedTuple):
    """How the level places a model."""

    positions: Floats  # Of its instances if it is copied, or else of its objects.
    bases: Floats
    is_copied: bool  # By a scatter, or by any kind of instancing.
    scale: float


findings: dict[int, Finding] = {}  # Of the latest reading, by the session_uid of a model's block.


def read(reading: Reading) -> None:
    if not collides_by_meshes(reading.scene):
        return
    findings.clear()
    colliders, unseen = read_unseen(reading)
    solids = dict(sorted((reading.models.solids | colliders).items()))
    uses = _uses(reading, solids)
    meshes, modes = {}, {}
    for model, (url, built) in _files(reading, solids, uses).items():
        shape, recipe = solids[model]
        if mesh := _judged(reading, shape, recipe, url, built, uses[model]):
            meshes[model] = mesh
            reading.assets.add(url, built.mesh.to_bytes)
        for equal in reading.models.shapes.get(model, ()):
            findings[equal.block.session_uid] = findings[shape.block.session_uid]
        if recipe.mode == "AUTO" and not mesh:
            modes[model] = "auto" if len(built.mesh) else ALL_LEAVES
        elif recipe.mode != "AUTO" and mesh and model not in colliders:
            modes[model] = recipe.mode.lower()
    if modes:
        reading.keep(MODES, modes)
    reading.update(
        mesh_collision=MeshCollision(
            meshes=meshes,
            placements=unseen.where([model in meshes for model in unseen.models]),
            slope_limit=round(math.degrees(reading.scene.fieldwalk_collision.slope_limit), 3),
        )
    )


def _uses(reading: Reading, solids: Solids) -> dict[str, _Use]:
    placed, uses = reading.level.placements, {}
    rows = placed.rows_by_model()
    species = {model for models in reading.models.used_by.values() for model in models}
    for model in solids:
        own = rows.get(model, [])
        instances = [row for row in own if "/" in placed.ids[row]]
        is_copied = model in species or bool(instances)
        scale, own = _usual_scale(placed.bases[own]), instances if is_copied else own
        uses[model] = _Use(placed.positions[own], placed.bases[own], is_copied, scale)
    return uses


def _files(reading: Reading, solids: Solids, uses: dict[str, _Use]) -> dict[str, tuple[str, Built]]:
    """Each model's url and triangles: as they were imported, or else as they are built."""
    files = {}
    for model, (shape, recipe) in solids.items():
        if kept := kept_collision(settings_of(reading.scene, shape.block), recipe.digest):
            files[model] = kept[0], Built(read_mesh(*kept) if kept[1] else NO_TRIANGLES, "")
    wanted = {it: (solids[it][1], uses[it].scale) for it in solids if it not in files}
    made = build(list(wanted.values()), reading.models.walker, reading.space)
    for model, built in zip(wanted, made, strict=True):
        files[model] = f"collision/{slug(model)}-{built.digest[:12]}{SUFFIX}", built
    return dict(sorted(files.items()))


def _judged(
    reading: Reading, shape: Shape, recipe: SolidRecipe, url: str, built: Built, use: _Use
) -> CollisionMesh | None:
    """None if no copy of the model is solid."""
    mesh, limit, width, is_strewn = built.mesh, 0.0, 0.0, False
    is_solid = bool(len(mesh))
    if is_solid and not -FURTHEST <= mesh.positions.min() <= mesh.positions.max() <= FURTHEST:
        cause = f"It is not solid, since it reaches over {FURTHEST / 1000:,.0f} km from its origin"
        reading.warn(shape.named_by, cause, "Make it smaller, or set its Collision to None")
        is_solid = False
    if is_solid and recipe.mode == "AUTO" and (use.is_copied or len(use.bases) >= _MANY):
        has_holes = any(is_cut_out(it, reading.models.walker) for it in shape.materials)
        limit = passable_below(mesh, use.positions, use.bases, is_cut_out=has_holes)
        is_strewn = not use.is_copied and bool(scales_of(use.bases).max() < limit)
        limit *= use.is_copied
        width = limit * float(np.ptp(mesh.bounds, axis=0).max())
    reasons = tuple(dict.fromkeys(solid.reason for solid in recipe.solids if solid.reason))
    finding = Finding(len(mesh) * is_solid, built.leaves, reasons, width, is_strewn)
    findings[shape.block.session_uid] = finding
    is_solid &= not is_strewn
    return CollisionMesh(url=url, passable_below=limit or None) if is_solid else None


def _usual_scale(bases: Floats) -> float:
    """A power of two, so that nudging a prop does not build its model's collision again."""
    if not len(bases):
        return 1.0
    lengths = np.sort(np.square(bases).sum(axis=1), axis=None)
    return 2.0 ** round(math.log2(max(lengths[2 * len(lengths) // 3], 1e-12)) / 2)

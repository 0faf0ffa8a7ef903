"""Which copies of the models on Automatic are walked through, by how the level places them."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np

from bake.geometry.arrays import Array, extent, length
from blender_addon.core.reading import Reading
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.solids.cards import CARD_TRIANGLES, island_numbers, leaves, measure
from blender_addon.models.solids.litter import FEW, MANY, Litter, sample_of, scales_of
from blender_addon.models.solids.triangles import is_cut_out
from engine_runtime.collision.groups import SolidGroup
from engine_runtime.collision.mesh_file import TriangleMesh
from engine_runtime.collision.meshes import MeshSolids
from engine_runtime.level.placements import Placements

NO_ROWS = np.empty(0, np.intp)
_NEAR_A_FLOOR = 0.4  # In metres.


class CopyGroup(NamedTuple):
    rows: Array  # Of the level's placements.
    limit: float  # The scale under which they are not solid.


@dataclass
class Passable:
    """Of one model."""

    scattered: float | None = None  # The limit for a scatter's copies, if one uses it.
    patches: list[CopyGroup] = field(default_factory=list)  # Its instances, by what makes them.
    strewn: Array = field(default_factory=NO_ROWS.copy)  # Rows that are not solid at any scale.


class Copies:
    """The level's placements, by model and by the object that instances them."""

    def __init__(self, placed: Placements) -> None:
        self.placed = placed
        numbers = {model: number for number, model in enumerate(dict.fromkeys(placed.models))}
        models = np.fromiter(map(numbers.__getitem__, placed.models), np.intp, len(placed))
        rows = np.split(np.argsort(models, kind="stable"), np.cumsum(np.bincount(models))[:-1])
        self._rows = dict(zip(numbers, rows, strict=False))
        # A source's instances follow one another, from number 0. What is no instance gets 0.
        is_instance = np.array(["/" in it for it in placed.ids], bool)
        is_first = np.fromiter(map(str.endswith, placed.ids, repeat("/0")), bool, len(placed))
        self._sources = (1 + np.cumsum(is_first)) * is_instance

    @cached_property
    def scales(self) -> Array:
        return scales_of(self.placed.bases)

    def rows(self, model: str) -> Array:
        return self._rows.get(model, NO_ROWS)

    def singles(self, model: str) -> Array:
        rows = self.rows(model)
        return rows[self._sources[rows] == 0]

    def by_source(self, model: str) -> tuple[list[Array], Array]:
        """Its instances: those of each source that has enough to judge by, and all the rest."""
        rows = self.rows(model)
        if not len(rows := rows[self._sources[rows] > 0]):
            return [], NO_ROWS
        rows = rows[np.argsort(self._sources[rows], kind="stable")]
        _, starts, counts = np.unique(self._sources[rows], return_index=True, return_counts=True)
        spans = zip(starts[counts >= FEW], counts[counts >= FEW], strict=True)
        return [rows[at : at + count] for at, count in spans], rows[np.repeat(counts < FEW, counts)]


def find_passable(
    reading: Reading, copies: Copies, meshes: dict[str, TriangleMesh]
) -> dict[str, Passable]:
    """`meshes` are of every model that has solid triangles."""
    catalog, placed = catalog_of(reading), copies.placed
    species = {model for models in catalog.used_by.values() for model in models}
    found = {
        model: Passable()
        for model, (_, recipe) in catalog.solids.items()
        if recipe.mode == "AUTO" and model in meshes
    }
    for model, rows in _loose_leaves(copies, {model: meshes[model] for model in found}).items():
        found[model].strewn = rows
    heaps: list[tuple[Passable, CopyGroup]] = []
    for model, passable in found.items():
        groups, rest = copies.by_source(model)
        groups += [rest] * bool(len(rest))
        is_copied = bool(groups) or model in species
        if not is_copied and len(copies.rows(model)) < MANY:
            continue
        groups = groups if is_copied else [copies.rows(model)]
        rows = np.sort(np.concatenate([NO_ROWS, *groups]))
        has_holes = any(
            is_cut_out(it, catalog.traversal) for it in catalog.solids[model][0].materials
        )
        places = placed.positions[rows], placed.bases[rows]
        litter = Litter(meshes[model], *places, is_cut_out=has_holes)
        passable.scattered = litter.scattered() if model in species else None
        for group in groups:
            limit, on_a_floor = litter.of(rows.searchsorted(group))
            if limit < on_a_floor > copies.scales[group].min():
                heaps.append((passable, CopyGroup(group, on_a_floor)))
            passable.patches.append(CopyGroup(group, limit))
    if heaps:
        floors = _SureFloors(reading, copies, meshes, found, [heap.rows for _, heap in heaps])
        for passable, heap in heaps:
            if floors.carry(heap.rows):
                passable.patches = [heap if it.rows is heap.rows else it for it in passable.patches]
    for model, passable in found.items():
        if passable.patches and len(copies.singles(model)) == len(copies.rows(model)):
            ((rows, limit),), passable.patches = passable.patches, []  # Linked duplicates.
            passable.strewn = rows if copies.scales[rows].max() < limit else passable.strewn
    return found


def _loose_leaves(copies: Copies, meshes: dict[str, TriangleMesh]) -> dict[str, Array]:
    """The rows of the leaves that are objects of their own, judged as if they were joined."""
    small = {model: mesh for model, mesh in meshes.items() if len(mesh) <= CARD_TRIANGLES}
    rows, corners = {}, []
    for (model, mesh), numbers in zip(
        small.items(), island_numbers(list(small.values())), strict=True
    ):
        is_closed = len(mesh) == 2 * len(mesh.positions) - 4  # By Euler's formula.
        if not is_closed and not numbers.any():
            own = np.concatenate([copies.singles(model), copies.by_source(model)[1]])
            own = rows[model] = own[np.linalg.det(copies.placed.bases[own]) != 0]
            turned = np.einsum("nij,tcj->ntci", copies.placed.bases[own], mesh.corners())
            corners.append((turned + copies.placed.positions[own, None, None]).reshape(-1, 3, 3))
    counts = [len(own) for own in rows.values()]
    if sum(counts) < 2:
        return {}
    points = np.concatenate(corners)
    normals = np.cross(points[:, 1] - points[:, 0], points[:, 2] - points[:, 0])
    sizes = np.repeat([len(small[model]) for model in rows], counts)
    numbers = np.repeat(np.arange(len(sizes)), sizes)
    normals[length(normals) == 0] = 1e-12
    is_leaf = leaves(measure(points, normals, numbers, np.zeros_like(numbers), np.array([False])))
    chosen = np.split(is_leaf, np.cumsum(counts)[:-1])
    return {model: own[it] for (model, own), it in zip(rows.items(), chosen, strict=True)}


class _SureFloors:
    """What is sure to be solid round some heaps of gravel."""

    def __init__(
        self,
        reading: Reading,
        copies: Copies,
        meshes: dict[str, TriangleMesh],
        found: dict[str, Passable],
        heaps: list[Array],
    ) -> None:
        placed, is_solid = copies.placed, np.ones(len(copies.placed), bool)
        for passable in found.values():
            is_solid[passable.strewn] = False
            for rows, limit in passable.patches:
                is_solid[rows] &= copies.scales[rows] >= limit
        is_solid[heaped := np.concatenate(heaps)] = False
        low, high = extent(placed.positions[heaped])
        groups = []
        for model, mesh in meshes.items():
            rows = copies.rows(model)[is_solid[copies.rows(model)]]
            ids = [placed.ids[row] for row in rows]
            group = SolidGroup(model, mesh, ids, placed.positions[rows], placed.bases[rows])
            least, most = group.world_bounds
            if ((least < high + _NEAR_A_FLOOR) & (most > low - _NEAR_A_FLOOR)).all(axis=1).any():
                groups.append(group)
        self._positions, self._solids = placed.positions, MeshSolids(reading.ground, groups, 45)
        self._has_terrain = reading.level.environment.terrain is not None

    def carry(self, rows: Array) -> bool:
        carried = []
        for x, y, z in self._positions[sample_of(rows)].tolist():
            floor = self._solids.floor(x, z, lowest=-np.inf, highest=y + _NEAR_A_FLOOR)
            ground = self._solids.ground.height(x, z) if self._has_terrain else -np.inf
            carried.append(y - floor < _NEAR_A_FLOOR or abs(y - ground) < _NEAR_A_FLOOR)
        return bool(np.mean(carried) > 0.8)

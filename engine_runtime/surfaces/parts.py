"""Builds the drawn ground in parts, and after an edit only those that it touches."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple
from uuid import uuid4

import numpy as np

from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.grid import Grid
from engine_runtime.ground.ground import Ground
from engine_runtime.level import Level
from engine_runtime.level.environment import Environment

from .changes import EVERYWHERE, Rect, ground_changes, strip_changes, windows
from .road_mesh import FineGrid, PatchKey, RoadMesher, RoadPatch
from .strips import Strip, strips_of
from .terrain_mesh import TerrainMesh
from .water_mesh import river_surface, water_plane

TILE_CELLS = 128
_LARGE = 500.0  # From this size of change on, it is quicker to follow the roads than the change.


class Kind(StrEnum):
    TERRAIN = "Terrain"
    ROADS = "Roads"
    MARKINGS = "Road Markings"
    WATER = "Water"
    RIVER = "River"


class PartKey(NamedTuple):
    kind: Kind
    tile: tuple[int, ...] = ()  # A column and a row, or the number of a strip or a river.

    @property
    def name(self) -> str:
        return _name(self)


@lru_cache(maxsize=8192)  # The preview names every part at each step of a drag.
def _name(key: PartKey) -> str:
    return " ".join(map(str, (key.kind, *key.tile)))


@dataclass(frozen=True)
class Part:
    surface: Callable[[], Surface]  # A terrain tile's is right only until the next update.
    layout: str = ""  # Parts with the same layout have the same triangles and UVs.
    stamp: str = field(default_factory=lambda: uuid4().hex)  # New whenever the content may be.


class PartBuilder:
    """Holds the parts of the level that it was last given."""

    def __init__(self) -> None:
        self.parts: dict[PartKey, Part] = {}
        self.mesh: TerrainMesh | None = None
        self.built_for: object = None
        self._environment: Environment | None = None
        self._strips: Sequence[Strip] = ()
        self._lattice: FineGrid | None = None
        self._patches: dict[PatchKey, RoadPatch] = {}
        self._sources: dict[PartKey, object] = {}  # What each water was made from.

    def update(self, level: Level, ground: Ground) -> None:
        before, self._environment = self._environment, None  # In case the work is interrupted.
        heights, colours = [EVERYWHERE], []
        if before is not None:
            changes = ground_changes(before, level.environment)
            heights, colours = changes.heights, changes.colours
        self._update_terrain(ground, heights + colours)
        self._update_roads(strips_of(level), ground, heights)
        self._update_water(level)
        self._environment = level.environment

    def _update_terrain(self, ground: Ground, stale: list[Rect]) -> None:
        terrain = ground.environment.terrain
        grid = Grid.of(terrain) if terrain else None
        if grid != (self.mesh and self.mesh.grid):
            self._drop(Kind.TERRAIN)
            self.mesh = TerrainMesh(grid) if grid else None
        if mesh := self.mesh:
            rebuilt = windows(mesh.grid, stale)
            for window in rebuilt:
                mesh.rebuild(ground, *window)
            for key, (columns, rows) in _tiles(mesh.grid, rebuilt).items():
                surface = partial(mesh.surface, key.name, columns, rows)
                self.parts[key] = Part(surface, f"{columns} by {rows} of {mesh.whole}")

    def _update_roads(self, strips: Sequence[Strip], ground: Ground, heights: list[Rect]) -> None:
        mesher = RoadMesher(strips, ground, self.mesh)
        lattice = mesher.lattice
        # A node rests on a whole cell of the terrain, and its normal on its neighbours.
        stale = [rect.grown(max(lattice.coarse.cell) + lattice.margin) for rect in heights]
        stale += [rect.grown(2 * lattice.margin) for rect in strip_changes(self._strips, strips)]
        sizes = (max(rect.right - rect.left, rect.bottom - rect.top) for rect in stale)
        if lattice != self._lattice or any(size > _LARGE for size in sizes):
            self._drop(Kind.ROADS, Kind.MARKINGS)
            self._patches, keys, lines = {}, mesher.keys(), set(range(len(strips)))
        else:
            keys, lines = lattice.keys(np.reshape(stale, (-1, 4))), mesher.strips_in(stale)
        for key in keys:
            self._patches.pop(key, None)
            if patch := mesher.patch(key):
                self._patches[key] = patch
            self._set(PartKey(Kind.ROADS, key), patch.surface if patch else None)
        for index in range(max(len(strips), len(self._strips))):
            if index in lines or strips[index : index + 1] != self._strips[index : index + 1]:
                markings = mesher.markings(index, self._patches) if index < len(strips) else None
                self._set(PartKey(Kind.MARKINGS, (index,)), markings)
        self._strips, self._lattice = strips, lattice

    def _update_water(self, level: Level) -> None:
        terrain, sea = level.environment.terrain, PartKey(Kind.WATER)
        before, self._sources = self._sources, {}
        sources: dict[PartKey, object] = {sea: terrain and (terrain.bounds, terrain.water_level)}
        if sea not in before or before[sea] != sources[sea]:
            self._set(sea, water_plane(level.environment))
        for number, river in enumerate(level.rivers):
            sources[key := PartKey(Kind.RIVER, (number,))] = river
            if before.get(key) != river:
                self._set(key, river_surface(river, key.name))
        for key in [key for key in self.parts if key.kind is Kind.RIVER and key not in sources]:
            del self.parts[key]
        self._sources = sources

    def _set(self, key: PartKey, surface: Surface | None) -> None:
        if surface is None:
            self.parts.pop(key, None)
        else:
            self.parts[key] = Part(lambda: surface)

    def _drop(self, *kinds: Kind) -> None:
        self.parts = {key: part for key, part in self.parts.items() if key.kind not in kinds}


def _tiles(
    grid: Grid, touched: Iterable[tuple[range, range]]
) -> dict[PartKey, tuple[range, range]]:
    """Neighbours share the vertices on their border."""

    def along(nodes: range, cells: int) -> list[range]:
        first = max(0, nodes.start - 1) // TILE_CELLS * TILE_CELLS
        starts = range(first, min(nodes.stop, cells), TILE_CELLS)
        return [range(start, min(start + TILE_CELLS, cells) + 1) for start in starts]

    return {
        PartKey(Kind.TERRAIN, (across[0] // TILE_CELLS, down[0] // TILE_CELLS)): (across, down)
        for columns, rows in touched
        for across, down in product(along(columns, grid.columns), along(rows, grid.rows))
    }

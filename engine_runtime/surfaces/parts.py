"""Builds the drawn ground in parts, and after an edit only those that it touches."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache, partial
from itertools import product, zip_longest
from typing import NamedTuple
from uuid import uuid4

import numpy as np

from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.grid import TILE_CELLS, Grid
from engine_runtime.ground.ground import Ground
from engine_runtime.ground.openings import Openings
from engine_runtime.level import Level
from engine_runtime.level.environment import Environment, PathProfile, River
from engine_runtime.records import Point3

from .changes import (
    EVERYWHERE,
    Rect,
    dragged,
    ground_changes,
    sculpt_changes,
    strip_changes,
    windows,
)
from .road_bands import ROAD_LOOK, deck_surface
from .road_mesh import FineGrid, PatchKey, RoadMesher, RoadPatch
from .shores import SEA, Shores, reach_of
from .strips import Strip, strips_of
from .terrain_mesh import TerrainMesh
from .tile_levels import STRIDES, coarser, distance_to, level_at
from .water_mesh import river_surface, water_plane

type Tiles = dict[tuple[int, ...], tuple[range, range]]  # The nodes of each, by column and row.

_LARGE = 500.0  # From this size of change on, it is quicker to follow the roads than the change.


class Kind(StrEnum):
    TERRAIN = "Terrain"
    ROADS = "Roads"
    MARKINGS = "Road Markings"
    WATER = "Water"
    RIVER = "River"


_WATERS = Kind.WATER, Kind.RIVER


class PartKey(NamedTuple):
    kind: Kind
    # A column and a row, or the number of a strip or a deck. A river's number comes before any.
    tile: tuple[int, ...] = ()
    look: str = ""

    @property
    def name(self) -> str:
        return _name(self)


@lru_cache(maxsize=8192)  # The preview names every part at each step of a drag.
def _name(key: PartKey) -> str:
    return " ".join(map(str, (key.kind, *key.tile, key.look))).rstrip()


@dataclass(frozen=True)
class Part:
    surface: Callable[[], Surface]  # A terrain tile's is right only until the next update.
    layout: str = ""  # Parts with the same layout have the same triangles and UVs.
    stamp: str = field(default_factory=lambda: uuid4().hex)  # New whenever the content may be.
    box: Rect | None = None  # Of a tile or a patch.
    levels: tuple["Part", ...] = ()  # The coarser ones of a large terrain's tile.

    def seen_from(self, grid: Grid, eye: Point3, above: float = 0) -> "Part":
        level = level_at(grid, distance_to(self.box, eye, above)) if self.levels and self.box else 0
        return (self, *self.levels)[level]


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
        self._sources: dict[PartKey, object] = {}  # What each plain water and deck was made from.
        self._shores: tuple[float | None, Sequence[River]] = None, ()
        # What a drag has put off: where the ground is out of date, and where the roads are.
        self._owed: tuple[dict[Rect, None], dict[Rect, None]] = {}, {}
        # What is built only when `finish` is asked for its place.
        self._mesher: RoadMesher | None = None
        self._unbuilt: set[PatchKey] = set()
        self._unmarked: set[int] = set()
        self._unshored: Tiles = {}
        self._level: Level | None = None
        self._is_finished = True

    @property
    def is_whole(self) -> bool:
        return not any(self._owed)

    def update(self, level: Level, ground: Ground, *, is_dragging: bool = False) -> None:
        """In a drag, what lies away from the points that moved is left for a later update."""
        before, self._environment = self._environment, None  # In case the work is interrupted.
        changes = ground_changes(before, level.environment) if before else None
        heights, colours = (changes.heights, changes.colours) if changes else ([EVERYWHERE], [])
        strips, moved, near = strips_of(level), [], []
        if before and is_dragging and EVERYWHERE not in heights:
            moved = dragged(self._strips, strips)
            near = dragged(*(_profiles(it) for it in (before, level.environment))) + moved
        bands = strip_changes(self._strips, strips)
        if before and near:
            for owed, stale in zip(self._owed, (heights, bands), strict=True):
                owed |= dict.fromkeys(stale)
            heights, bands = near + sculpt_changes(before.sculpt, level.environment.sculpt), []
        elif not is_dragging:
            heights, bands = [*heights, *self._owed[0]], [*bands, *self._owed[1]]
            self._owed = {}, {}
        tiles = self._update_terrain(ground, heights + colours)
        self._update_roads(strips, ground, moved or heights, bands)
        self._update_shores(level, {} if near else tiles)
        self._environment, self._level, self._is_finished = level.environment, level, False

    def finish(self, within: Rect = EVERYWHERE) -> None:
        """After `update`. Roads and water that lie elsewhere may be missing or out of date."""
        if self._is_finished or not (self._level and self._mesher):
            return
        self._build_roads(self._mesher, within)
        self._build_shores(within)
        self._update_wholes(self._level)
        self._is_finished = within == EVERYWHERE

    def _update_terrain(self, ground: Ground, stale: list[Rect]) -> Tiles:
        terrain = ground.environment.terrain
        grid = Grid.of(terrain) if terrain else None
        if grid != (self.mesh and self.mesh.grid):
            self._drop(Kind.TERRAIN, Kind.WATER, Kind.RIVER)
            self.mesh, self._sources = TerrainMesh(grid) if grid else None, {}
            self._unshored = {}
        if not (mesh := self.mesh):
            return {}
        rebuilt, mesh.ground = windows(mesh.grid, stale), ground
        for window in rebuilt:
            mesh.rebuild(ground, *window)
        for tile, window in (tiles := _tiles(mesh.grid, rebuilt)).items():
            key = PartKey(Kind.TERRAIN, tile)
            self.parts[key] = _terrain_part(mesh, key.name, window, ground.openings)
        return tiles

    def _update_roads(
        self, strips: Sequence[Strip], ground: Ground, heights: list[Rect], bands: list[Rect]
    ) -> None:
        mesher = RoadMesher(strips, ground, self.mesh)
        lattice = mesher.lattice
        # A node rests on a whole cell of the terrain, and its normal on its neighbours.
        stale = [rect.grown(max(lattice.coarse.cell) + lattice.margin) for rect in heights]
        stale += [rect.grown(2 * lattice.margin) for rect in bands]
        sizes = (max(rect.right - rect.left, rect.bottom - rect.top) for rect in stale)
        if lattice != self._lattice or any(size > _LARGE for size in sizes):
            self._drop(Kind.MARKINGS)
            keys, lines = mesher.keys() | self._patches.keys(), set(range(len(strips)))
        else:
            keys, lines = lattice.keys(np.reshape(stale, (-1, 4))), mesher.strips_in(stale)
        self._unbuilt = (self._unbuilt if lattice == self._lattice else set()) | keys
        for index in range(max(len(strips), len(self._strips))):
            if index in lines or strips[index : index + 1] != self._strips[index : index + 1]:
                self._unmarked.add(index)
        self._strips, self._lattice, self._mesher = strips, lattice, mesher

    def _build_roads(self, mesher: RoadMesher, within: Rect) -> None:
        keys, lines = set(self._unbuilt), set(self._unmarked)
        if within != EVERYWHERE:
            keys &= mesher.lattice.keys(np.array([within]))
            lines &= mesher.strips_in(map(mesher.lattice.box, keys))
        for key in keys:
            for surface in old.surfaces if (old := self._patches.pop(key, None)) else ():
                del self.parts[PartKey(Kind.ROADS, key, surface.look)]
            if patch := mesher.patch(key):
                self._patches[key] = patch
                for surface in patch.surfaces:
                    box = Rect(*mesher.lattice.box(key))
                    self._set(PartKey(Kind.ROADS, key, surface.look), surface, box)
            self._unbuilt.remove(key)
        for index in lines:
            markings = mesher.markings(index, self._patches) if index < len(self._strips) else None
            self._set(PartKey(Kind.MARKINGS, (index,)), markings)
        if within == EVERYWHERE:
            self._unmarked.clear()

    def _update_wholes(self, level: Level) -> None:
        """Those that are each made of one record, whatever the ground."""
        environment, terrain = level.environment, level.environment.terrain
        wanted: dict[PartKey, tuple[object, Callable[[], Surface | None]]] = {}
        # Water that has no shore yet lies under the ground as a plane, for the designer to find.
        if terrain and not any(key.kind is Kind.WATER and key.tile for key in self.parts):
            source = terrain.bounds, terrain.water_level
            wanted[PartKey(Kind.WATER)] = source, partial(water_plane, environment)
        for number, river in enumerate(level.rivers):
            if not (river.form and terrain):
                key = PartKey(Kind.RIVER, (number,))
                wanted[key] = river, partial(river_surface, river, key.name)
        for number, deck in enumerate(environment.decks):
            key = PartKey(Kind.ROADS, (number,), ROAD_LOOK + deck.surface)
            wanted[key] = deck, partial(deck_surface, deck, key.name)
        for key in self._sources.keys() - wanted.keys():
            self._set(key, None)
        for key, (record, make) in wanted.items():
            if self._sources.get(key) != record:
                self._set(key, make())
        self._sources = {key: record for key, (record, _) in wanted.items()}

    def _update_shores(self, level: Level, tiles: Tiles) -> None:
        sea, (old_sea, old_rivers) = _shore_level(level), self._shores
        rivers = level.rivers if any(it.form for it in level.rivers) else ()
        if (mesh := self.mesh) and (rivers or old_rivers or (sea, old_sea) != (None, None)):
            stale = [EVERYWHERE] * (sea != old_sea)
            for pair in zip_longest(old_rivers, rivers):
                changed = filter(None, pair) if pair[0] != pair[1] else ()
                stale += [reach_of(it, math.hypot(*mesh.grid.cell)) for it in changed if it.form]
            self._unshored |= tiles | _tiles(mesh.grid, windows(mesh.grid, stale))
        self._shores = sea, rivers

    def _build_shores(self, within: Rect) -> None:
        if not (self._unshored and (mesh := self.mesh)):
            return
        near = _tiles(mesh.grid, windows(mesh.grid, [within]))
        tiles = {tile: window for tile, window in self._unshored.items() if tile in near}
        for key in [it for it in self.parts if it.kind in _WATERS and it.tile[-2:] in tiles]:
            del self.parts[key]
        shores = Shores(self._shores[1], self._shores[0], mesh)
        for tile, window in tiles.items():
            for owner, surface in shores.tile(*window).items():
                of_river = PartKey(Kind.RIVER, (owner, *tile))
                key = PartKey(Kind.WATER, tile) if owner == SEA else of_river
                self._set(key, surface, _box_of(mesh.grid, window))
            del self._unshored[tile]

    def _set(self, key: PartKey, surface: Surface | None, box: Rect | None = None) -> None:
        if surface is None or not len(surface.triangles):
            self.parts.pop(key, None)
        else:
            self.parts[key] = Part(lambda: surface, box=box)

    def _drop(self, *kinds: Kind) -> None:
        self.parts = {key: part for key, part in self.parts.items() if key.kind not in kinds}


def _terrain_part(
    mesh: TerrainMesh, name: str, window: tuple[range, range], openings: Openings
) -> Part:
    box = _box_of(mesh.grid, window)
    layout = "" if openings.reach(box) else f"{window[0]} by {window[1]} of {mesh.whole}"

    def surface(level: int) -> Surface:
        whole = mesh.surface(name, *window)
        return openings.cut(coarser(whole, mesh.is_paved(*window), level) if level else whole)

    count = len(STRIDES) if mesh.grid.is_large else 1
    levels = tuple(Part(partial(surface, level), box=box) for level in range(1, count))
    return Part(partial(surface, 0), layout, box=box, levels=levels)


def _box_of(grid: Grid, window: tuple[range, range]) -> Rect:
    x, z = grid.axes(*window)
    return Rect(x[0, 0], z[0, 0], x[0, -1], z[-1, 0])


def _profiles(environment: Environment) -> Sequence[PathProfile]:
    return environment.terrain.path_profiles if environment.terrain else ()


def _shore_level(level: Level) -> float | None:
    """The terrain's water level, unless that is drawn as one plane."""
    terrain = level.environment.terrain
    is_soft = level.environment.soft_shore or any(river.form for river in level.rivers)
    return terrain.water_level if terrain and is_soft else None


def _tiles(grid: Grid, touched: Iterable[tuple[range, range]]) -> Tiles:
    """Neighbours share the vertices on their border."""

    def along(nodes: range, cells: int) -> list[range]:
        first = max(0, nodes.start - 1) // TILE_CELLS * TILE_CELLS
        starts = range(first, min(nodes.stop, cells), TILE_CELLS)
        return [range(start, min(start + TILE_CELLS, cells) + 1) for start in starts]

    return {
        (across[0] // TILE_CELLS, down[0] // TILE_CELLS): (across, down)
        for columns, rows in touched
        for across, down in product(along(columns, grid.columns), along(rows, grid.rows))
    }

"""The drawn ground in parts, of which an edit rebuilds only those that it touches."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from uuid import uuid4

import numpy as np

from ..level import Level
from ..level.environment import Environment
from ..surface import Surface
from ..world.changes import EVERYWHERE, Rect, ground_changes, strip_changes, windows
from ..world.grid import Grid
from ..world.ground import Ground
from ..world.paving import Strip, strips_of
from ..world.road_mesh import Lattice, Patch, PatchKey, RoadMesher
from ..world.surfaces import river_surface, water_plane
from ..world.terrain_mesh import TerrainMesh
from .bridges import Bridge

TILE_CELLS = 128
_LARGE = 500.0  # From this size of change on, it is quicker to follow the roads than the change.


@dataclass(frozen=True)
class Part:
    surface: Callable[[], Surface]
    layout: str = ""  # Parts with the same layout have the same triangles.
    stamp: str = field(default_factory=lambda: uuid4().hex)  # New whenever the content may be.


class Drawing:
    def __init__(self) -> None:
        self.parts: dict[str, Part] = {}
        self.mesh: TerrainMesh | None = None
        self._environment: Environment | None = None
        self._strips: Sequence[Strip] = ()
        self._lattice: Lattice | None = None
        self._patches: dict[PatchKey, Patch] = {}
        self._sources: dict[str, object] = {}  # What each small part was made from.

    def update(self, level: Level, ground: Ground, bridges: Sequence[Bridge] = ()) -> None:
        before, self._environment = self._environment, None  # In case the work is interrupted.
        heights, colours = [EVERYWHERE], []
        if before is not None:
            changes = ground_changes(before, level.environment)
            heights, colours = changes.heights, changes.colours
        self._update_terrain(ground, heights + colours)
        self._update_roads(strips_of(level), ground, heights)
        self._update_small_parts(level, bridges)
        self._environment = level.environment

    def _update_terrain(self, ground: Ground, stale: list[Rect]) -> None:
        terrain = ground.environment.terrain
        grid = Grid.of(terrain) if terrain else None
        if grid != (self.mesh and self.mesh.grid):
            self._drop("Terrain")
            self.mesh = TerrainMesh(grid) if grid else None
        if mesh := self.mesh:
            rebuilt = windows(mesh.grid, stale)
            for window in rebuilt:
                mesh.rebuild(ground, *window)
            for name, (columns, rows) in _tiles(mesh.grid, rebuilt).items():
                surface = partial(mesh.surface, name, columns, rows)
                self.parts[name] = Part(surface, f"{len(columns)} by {len(rows)}")

    def _update_roads(self, strips: Sequence[Strip], ground: Ground, heights: list[Rect]) -> None:
        mesher = RoadMesher(strips, ground, self.mesh)
        lattice = mesher.lattice
        # A node rests on a whole cell of the terrain, and its normal on its neighbours.
        stale = [rect.grown(max(lattice.coarse.cell) + lattice.margin) for rect in heights]
        stale += [rect.grown(2 * lattice.margin) for rect in strip_changes(self._strips, strips)]
        sizes = (max(rect.right - rect.left, rect.bottom - rect.top) for rect in stale)
        if lattice != self._lattice or any(size > _LARGE for size in sizes):
            self._drop("Roads")
            self._patches, keys, lines = {}, mesher.keys(), set(range(len(strips)))
        else:
            keys, lines = lattice.keys(np.reshape(stale, (-1, 4))), mesher.strips_in(stale)
        for key in keys:
            self._patches.pop(key, None)
            if patch := mesher.patch(key):
                self._patches[key] = patch
            self._set(f"Roads {key[0]} {key[1]}", patch.surface if patch else None)
        for index in range(max(len(strips), len(self._strips))):
            if index in lines or strips[index : index + 1] != self._strips[index : index + 1]:
                markings = mesher.markings(index, self._patches) if index < len(strips) else None
                self._set(f"Markings {index}", markings)
        self._strips, self._lattice = strips, lattice

    def _update_small_parts(self, level: Level, bridges: Sequence[Bridge]) -> None:
        terrain, wanted = level.environment.terrain, {}
        makers: Iterable[tuple[str, object, Callable[[], Surface | None]]] = [
            (
                "Water",
                terrain and (terrain.bounds, terrain.water_level),
                partial(water_plane, level.environment),
            ),
            *(
                (f"River {n}", r, partial(river_surface, r, "River"))
                for n, r in enumerate(level.rivers)
            ),
            *((f"Bridge {n}", item, partial(_placed, item)) for n, item in enumerate(bridges)),
        ]
        for name, source, make in makers:
            wanted[name] = source
            if name not in self._sources or self._sources[name] != source:
                self._set(name, make())
        for name in self._sources.keys() - wanted.keys():
            self._set(name, None)
        self._sources = wanted

    def _set(self, name: str, surface: Surface | None) -> None:
        if surface is None:
            self.parts.pop(name, None)
        else:
            self.parts[name] = Part(lambda: surface)

    def _drop(self, kind: str) -> None:
        self.parts = {name: part for name, part in self.parts.items() if not name.startswith(kind)}


def _tiles(grid: Grid, touched: Iterable[tuple[range, range]]) -> dict[str, tuple[range, range]]:
    """Neighbours share the vertices on their border."""

    def along(nodes: range, cells: int) -> list[range]:
        first = max(0, nodes.start - 1) // TILE_CELLS * TILE_CELLS
        starts = range(first, min(nodes.stop, cells), TILE_CELLS)
        return [range(start, min(start + TILE_CELLS, cells) + 1) for start in starts]

    return {
        f"Terrain {across.start // TILE_CELLS} {down.start // TILE_CELLS}": (across, down)
        for columns, rows in touched
        for across, down in product(along(columns, grid.columns), along(rows, grid.rows))
    }


def _placed(bridge: Bridge) -> Surface:
    return replace(bridge.surface, positions=bridge.surface.positions + bridge.origin)

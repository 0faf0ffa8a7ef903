"""Where along a walk the most triangles are drawn."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine_runtime.lod.detail import Detail
from engine_runtime.lod.triangle_counts import Attribution, CountedMesh, Node, attribute_triangles
from engine_runtime.play.state import State
from engine_runtime.records import Point3
from engine_runtime.surfaces.changes import Rect
from engine_runtime.surfaces.parts import Kind

_APART = 20.0  # Metres between two places that are worth naming separately.
_CELL = 5.0
_LINES = 3


@dataclass(frozen=True)
class HeavyPlace:
    tick: int
    position: Point3  # The camera's.
    drawn: Attribution


class HeaviestPlaces:
    """Watches a run. Counts all within the draw distance, whichever way the camera faces."""

    def __init__(self, state: State, draw_distance: float, triangles: Callable[[str], int]) -> None:
        self._state, self._triangles = state, triangles
        self._detail = detail = Detail(
            state.level, state.instances, draw_distance, state.world.tiled
        )
        surfaces = state.world.surfaces
        mesh = surfaces.terrain_mesh
        is_large = mesh and mesh.grid.is_large  # Then about as much of it is drawn everywhere.
        kinds = (kind for kind in Kind if not (is_large and kind is Kind.TERRAIN))
        self._always = [
            Node(surface.name, CountedMesh(index, surface.triangles.size))
            for index, surface in enumerate(surfaces.joined(*kinds))
        ]
        if mesh and is_large:
            eye = state.camera.position
            near = surfaces.near(Rect.around([eye[::2]], draw_distance)).values()
            tiles = (it.seen_from(mesh.grid, eye).surface() for it in near if it.levels)
            corners = sum(it.triangles.size for it in tiles)
            self._always.append(Node(Kind.TERRAIN.value, CountedMesh(-1, corners)))
        self._each = np.array([triangles(look.url) for look in detail.looks], dtype=np.int64)
        self._total = 0
        self._heaviest: dict[tuple[int, int], tuple[int, HeavyPlace]] = {}  # By cell.

    def __call__(self, ticks: int) -> None:
        position = self._state.camera.position
        self._detail.take_in(position)
        if self._detail.update(position):
            self._total = int(self._detail.counts.sum(axis=0) @ self._each)
        cell = int(position[0] // _CELL), int(position[2] // _CELL)
        if cell not in self._heaviest or self._total > self._heaviest[cell][0]:
            scene = Node(children=[*self._always, *self._detail.drawn(self._triangles)])
            place = HeavyPlace(ticks, position, attribute_triangles(scene, _LINES))
            self._heaviest[cell] = self._total, place

    def places(self, count: int) -> list[HeavyPlace]:
        """The heaviest first."""
        chosen: list[HeavyPlace] = []
        for _, place in sorted(self._heaviest.values(), key=lambda item: -item[0]):
            apart = all(math.dist(place.position, other.position) >= _APART for other in chosen)
            if apart and len(chosen) < count:
                chosen.append(place)
        return chosen

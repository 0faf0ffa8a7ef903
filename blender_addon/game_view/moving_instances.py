"""Things that move or come and go in play, drawn as the instances of one object."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from blender_addon.core.columns import column
from blender_addon.core.display.instancer import Instancer
from blender_addon.core.space import Space
from engine_runtime.geometry.placement import model_matrix
from engine_runtime.lod.triangle_counts import CountedMesh, Node
from engine_runtime.records import Floats, Point3

from .view import ViewContext, ViewHit


class Showing(NamedTuple):
    look: int
    position: Point3
    basis: Floats  # (3, 3), in engine space.
    id: str = ""


class MovingInstances:
    """Draws up to `capacity` things. Ask for every look first, since adding one is slow."""

    def __init__(
        self, context: ViewContext, name: str, capacity: int, *, shadows: bool = True
    ) -> None:
        self._context, self._capacity = context, capacity
        self._instancer = Instancer(name, context.add)
        self._points = self._instancer.add_points(
            np.tile(np.eye(4), (capacity, 1, 1)), shadows=shadows
        )
        self._looks: dict[Hashable, int] = {}
        self._shown: Sequence[Showing] = ()

    def stand_in(self, make: Callable[..., bpy.types.Mesh], *arguments: Hashable) -> int:
        """The look of `make(space, *arguments)`."""
        key = make, arguments
        if key not in self._looks:
            self._add(key, make(Space(), *arguments))
        return self._looks[key]

    def model(self, name: str | None) -> int | None:
        """The look of a model of the level, at full detail and on the middle of its base."""
        model = self._context.loaded.level.models.get(name or "")
        mesh = (
            self._context.meshes.mesh(model.urls[0]) if model and name not in self._looks else None
        )
        if model and mesh and mesh.vertices:
            corners = column(mesh.attributes["position"].data, "vector", 3)
            low, high = (pick(corners, axis=0) for pick in (np.min, np.max))
            base = Matrix.Translation((*-(low[:2] + high[:2]) / 2, -low[2]))
            self._add(name, mesh).matrix_basis = Matrix.Scale(model_matrix(model)[0, 0], 4) @ base
        return self._looks.get(name)

    def show(self, showings: Sequence[Showing]) -> None:
        self._shown = shown = showings[: self._capacity]
        picks = np.full(self._capacity, -1, dtype=np.int32)
        matrices = np.zeros((self._capacity, 4, 4))
        if shown:
            looks, positions, bases, _ = zip(*shown, strict=True)
            picks[: len(shown)] = looks
            matrices[: len(shown)] = ViewContext.space.matrices(positions, bases)
        self._points.move(picks, matrices)

    def drawn(self) -> Iterator[Node]:
        for look, count in Counter(showing.look for showing in self._shown).items():
            mesh = self._instancer.choices[look].data
            corners = 3 * (len(mesh.loops) - 2 * len(mesh.polygons))
            yield Node(mesh.name.partition(".")[0], CountedMesh(mesh.name, corners, count))

    def pick(self, hit: ViewHit) -> str | None:
        if hit.object not in self._instancer.choices:
            return None
        look = self._instancer.choices.index(hit.object)
        alike = (showing for showing in self._shown if showing.look == look)
        nearest = min(alike, key=lambda item: math.dist(item.position, hit.point), default=None)
        return nearest.id or None if nearest else None

    def _add(self, key: Hashable, mesh: bpy.types.Mesh) -> bpy.types.Object:
        self._looks[key] = len(self._instancer.choices)
        return self._instancer.add_choice(mesh)


def turned(heading: float, pitch: float = 0.0, roll: float = 0.0) -> Floats:
    """A basis whose +Z faces the heading with its nose raised, and whose +X side is raised."""
    (sh, ch), (sp, cp), (sr, cr) = ((math.sin(a), math.cos(a)) for a in (heading, pitch, roll))
    left, up = np.array([ch, 0, -sh]), np.array([-sh * sp, cp, -ch * sp])
    return np.array([left * cr + up * sr, up * cr - left * sr, (sh * cp, sp, ch * cp)]).T

"""Things that move or come and go in play, drawn as the instances of one object."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from blender_addon.core.columns import column
from blender_addon.core.display.instancer import Instancer
from blender_addon.core.space import Space
from engine_runtime.errors import InputError, Problem
from engine_runtime.geometry.placement import model_matrix
from engine_runtime.level.models import Model
from engine_runtime.lod.triangle_counts import CountedMesh, Node
from engine_runtime.lod.variants import UNSEEN, VariantRule
from engine_runtime.records import Floats, Point3

from .view import Frame, ViewContext, ViewHit


class Showing(NamedTuple):
    look: int
    position: Point3
    basis: Floats  # (3, 3), in engine space.
    id: str = ""


class _ModelLods(NamedTuple):
    """Their looks follow one another."""

    rule: VariantRule
    urls: Sequence[str]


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
        self._models: dict[int, _ModelLods] = {}  # By the look of the full lod.
        self._lods: dict[tuple[int, str], int] = {}  # As last shown, by that look and the id.
        self._shown: Sequence[Showing] = ()

    def stand_in(self, make: Callable[..., bpy.types.Mesh], *arguments: Hashable) -> int:
        """The look of `make(space, *arguments)`."""
        key = make, arguments
        if key not in self._looks:
            self._looks[key] = len(self._instancer.choices)
            self._instancer.add_choice(make(Space(), *arguments))
        return self._looks[key]

    def model(self, name: str | None) -> int | None:
        """The look of a model of the level, on the middle of its base. `show` chooses its lod."""
        model = self._context.loaded.level.models.get(name or "")
        if name and model and name not in self._looks:
            self._add_model(name, model)
        return self._looks.get(name)

    def show(self, showings: Sequence[Showing], frame: Frame) -> None:
        if frame.ready:
            self._take_baked_meshes()
        self._shown = shown = self._at_lods(showings[: self._capacity], frame.camera.position)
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

    def _add_model(self, name: str, model: Model) -> None:
        if not ((mesh := self._context.meshes.mesh(model.urls[0])) and mesh.vertices):
            return
        try:
            lods = _ModelLods(VariantRule(model.variants), model.urls)
        except InputError as error:
            lods = _ModelLods(VariantRule(None), model.urls[:1])
            self._context.game.state.report(Problem.of(error, "warning", place=name))
        corners = column(mesh.attributes["position"].data, "vector", 3)
        low, high = (pick(corners, axis=0) for pick in (np.min, np.max))
        base = Matrix.Translation((*-(low[:2] + high[:2]) / 2, -low[2]))
        matrix = Matrix.Scale(model_matrix(model)[0, 0], 4) @ base
        look = self._looks[name] = len(self._instancer.choices)
        for _ in lods.urls:
            self._instancer.add_choice(mesh).matrix_basis = matrix
        if len(lods.urls) > 1:
            self._models[look] = lods
            self._take_baked_meshes()

    def _take_baked_meshes(self) -> None:
        """A lod that is still being baked shows the one before it meanwhile."""
        choices = self._instancer.choices
        for first, lods in self._models.items():
            for look, url in enumerate(lods.urls[1:], first + 1):
                mesh = self._context.meshes.mesh(url) or choices[look - 1].data
                if choices[look].data != mesh:
                    choices[look].data = mesh
                    for slot in choices[look].material_slots:
                        slot.link = "DATA"  # The haze had covered the other mesh's materials.

    def _at_lods(self, showings: Sequence[Showing], eye: Point3) -> list[Showing]:
        """By the rule of props. A thing with no id gets no hysteresis."""
        shown, before, self._lods = list(showings), self._lods, {}
        rows_by_look = defaultdict(list)
        for row, showing in enumerate(shown):
            if showing.look in self._models:
                rows_by_look[showing.look].append(row)
        for look, rows in rows_by_look.items():
            previous = [before.get((look, shown[row].id), UNSEEN) for row in rows]
            distances = [math.dist(eye, shown[row].position) for row in rows]
            lods = self._models[look].rule.lods(np.array(previous, np.int32), distances)
            for row, lod in zip(rows, lods.tolist(), strict=True):
                if shown[row].id:
                    self._lods[look, shown[row].id] = lod
                shown[row] = shown[row]._replace(look=look + lod)
        return shown


def turned(heading: float, pitch: float = 0.0, roll: float = 0.0) -> Floats:
    """A basis whose +Z faces the heading with its nose raised, and whose +X side is raised."""
    (sh, ch), (sp, cp), (sr, cr) = ((math.sin(a), math.cos(a)) for a in (heading, pitch, roll))
    left, up = np.array([ch, 0, -sh]), np.array([-sh * sp, cp, -ch * sp])
    return np.array([left * cr + up * sr, up * cr - left * sr, (sh * cp, sp, ch * cp)]).T

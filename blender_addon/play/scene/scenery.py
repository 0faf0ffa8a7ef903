"""The terrain, roads and water."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

import bpy

from blender_addon.core.display.surfaces import surface_mesh
from blender_addon.core.display.water import set_water_time
from blender_addon.game_view.view import Frame, View, ViewContext, ViewHit
from blender_addon.ground.preview import Previewed
from blender_addon.ground.shading.dressing import played_material
from engine_runtime.authoring.limits import check_plan
from engine_runtime.authoring.plan import Course, GroundPlan
from engine_runtime.errors import InputError, Problem
from engine_runtime.geometry.polyline import nearest
from engine_runtime.level import Level
from engine_runtime.lod.triangle_counts import CountedMesh, Node
from engine_runtime.records import Point2, decode
from engine_runtime.surfaces.parts import Kind, PartKey
from engine_runtime.surfaces.strips import drawn_paths, path_strip

_ON_ROAD = 1.0  # How far beyond its edge a road is still the one that is meant.


class SceneryView(View):
    def __init__(self, context: ViewContext, previewed: Previewed | None) -> None:
        super().__init__(context)
        surfaces, meshes, scale = previewed or Previewed(context.game.state.world.surfaces, {})
        self._parts: dict[int, tuple[PartKey, str]] = {}
        self._corners: Counter[str] = Counter()
        self._streams: list[bpy.types.Object] = []
        material_of = cache(self._material)
        for key in surfaces.of_kind(*Kind):
            label = surfaces.label(key)
            if not (mesh := meshes.get(key)):
                surface = surfaces[key]
                mesh = surface_mesh(surface, context.space, material_of(surface.look))
            obj = context.add(label, mesh)
            obj.scale = (scale if key in meshes else 1.0,) * 3
            obj.visible_shadow = key.kind is Kind.TERRAIN
            self._parts[obj.session_uid] = key, label
            self._corners[label] += len(mesh.loops)
            if key.kind is Kind.RIVER and context.loaded.level.rivers[key.tile[0]].form == "stream":
                self._streams.append(obj)

    def update(self, frame: Frame) -> None:
        for obj in () if frame.paused else self._streams:
            set_water_time(obj, self.context.game.state.seconds)

    def _material(self, look: str) -> bpy.types.Material | None:
        state = self.context.game.state
        try:
            return played_material(state.world, self.context.space, look)
        except InputError as error:
            state.report(Problem.of(error))
            return None

    def drawn(self) -> Iterable[Node]:
        return [
            Node(label, CountedMesh(label, corners)) for label, corners in self._corners.items()
        ]

    def pick(self, hit: ViewHit) -> str | None:
        if hit.object.session_uid not in self._parts:
            return None
        key, label = self._parts[hit.object.session_uid]
        if key.kind in (Kind.TERRAIN, Kind.WATER):
            return label
        return _course_at(self.context.loaded.level, hit.point[0], hit.point[2]) or label


def _course_at(level: Level, x: float, z: float) -> str | None:
    found = [
        (hit.distance - half, identifier)
        for identifier, line, half in _named_lines(level)
        if (hit := nearest(line, x, z)) and hit.distance <= half + _ON_ROAD
    ]
    return min(found)[1] if found else None


def _named_lines(level: Level) -> Iterator[tuple[str, list[Point2], float]]:
    """Each with its id and half its width."""
    for path in drawn_paths(level):
        strip = path_strip(path)
        yield path.id, list(strip.path), strip.half
    for course in _courses(level):
        for line in course.lines:
            yield course.id, line[:, ::2].tolist(), course.settings.paved_width / 2


def _courses(level: Level) -> tuple[Course, ...]:
    """The engine's roads have no ids, so ask the curves that they were compiled from.

    The shape of `authoring` is not promised. With another, a road is called by its kind.
    """
    authored = level.authoring.get("ground")
    with suppress(InputError):
        if isinstance(authored, dict):
            plan = GroundPlan(courses=decode(tuple[Course, ...], authored.get("courses", [])))
            check_plan(plan)
            return plan.courses
    return ()

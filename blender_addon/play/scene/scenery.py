"""The terrain, roads and water."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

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
from engine_runtime.ground.grid import Grid
from engine_runtime.level import Level
from engine_runtime.lod.triangle_counts import CountedMesh, Node
from engine_runtime.records import Point2, decode
from engine_runtime.surfaces.changes import Rect
from engine_runtime.surfaces.parts import Kind, Part, PartKey
from engine_runtime.surfaces.strips import drawn_paths, path_strip
from engine_runtime.surfaces.surfaces import Surfaces
from engine_runtime.surfaces.tile_levels import distance_to

from .haze import Haze

_ON_ROAD = 1.0  # How far beyond its edge a road is still the one that is meant.
_STEP = 16.0
_PARTS_A_FRAME, _MOST_PIECES = 6, 40


class _Shown(NamedTuple):
    part: Part
    obj: bpy.types.Object
    label: str
    corners: int
    is_stream: bool


class SceneryView(View):
    """Of a large terrain it holds only what is near, and changes a few parts in a frame."""

    def __init__(self, context: ViewContext, previewed: Previewed | None, haze: Haze) -> None:
        super().__init__(context)
        self._previewed = previewed or Previewed(context.game.state.world.surfaces, {})
        self._haze, self._material_of = haze, cache(self._material)
        self._shown: dict[PartKey, _Shown] = {}
        self._waiting: list[tuple[PartKey, Part | None]] = []  # The nearest last.
        self._seen_from: tuple[float, ...] = (math.inf,) * 3
        mesh, surfaces = self._previewed.surfaces.terrain_mesh, self._previewed.surfaces
        self._large = mesh.grid if mesh and mesh.grid.is_large else None
        for key, part in () if self._large else _whole(surfaces).items():
            self._show(key, part)

    def update(self, frame: Frame) -> None:
        if self._large:
            self._follow(self._large, frame)
        for shown in self._shown.values() if not frame.paused else ():
            if shown.is_stream:
                set_water_time(shown.obj, self.context.game.state.seconds)

    def _follow(self, grid: Grid, frame: Frame) -> None:
        eye, at_once = frame.camera.position, not self.context.live
        seen_from = eye[0], eye[2], frame.draw_distance
        if not (moved := math.dist(seen_from, self._seen_from)) < _STEP:
            self._seen_from, at_once = seen_from, at_once or not moved < 4 * _STEP
            box = Rect.around([eye[::2]], frame.draw_distance + 2 * _STEP)
            near = self._previewed.surfaces.near(box)
            wanted = {key: part.seen_from(grid, eye) for key, part in near.items()}
            new = [
                it
                for it in wanted.items()
                if it[0] not in self._shown or self._shown[it[0]].part is not it[1]
            ]
            new.sort(key=lambda it: -distance_to(it[1].box, eye) if it[1].box else 0)
            self._waiting = [*((key, None) for key in self._shown if key not in wanted), *new]
        for _ in range(len(self._waiting) if at_once else min(len(self._waiting), _PARTS_A_FRAME)):
            self._show(*self._waiting.pop())

    def _show(self, key: PartKey, part: Part | None) -> None:
        surfaces, meshes, scale = self._previewed
        if old := self._shown.pop(key, None):
            bpy.data.batch_remove([old.obj, *[old.obj.data] * (old.part.stamp not in meshes)])
        if not part:
            return
        if not (mesh := meshes.get(part.stamp)):
            surface = part.surface()
            mesh = surface_mesh(surface, self.context.space, self._material_of(surface.look))
        obj = self.context.add(label := surfaces.label(key), mesh)
        obj.scale = (scale if part.stamp in meshes else 1.0,) * 3
        obj.visible_shadow, rivers = key.kind is Kind.TERRAIN, self.context.loaded.level.rivers
        self._haze.cover(obj)
        is_stream = key.kind is Kind.RIVER and rivers[key.tile[0]].form == "stream"
        self._shown[key] = _Shown(part, obj, label, len(mesh.loops), is_stream)

    def _material(self, look: str) -> bpy.types.Material | None:
        state = self.context.game.state
        try:
            return played_material(state.world, self.context.space, look)
        except InputError as error:
            state.report(Problem.of(error))
            return None

    def drawn(self) -> Iterable[Node]:
        corners = Counter[str]()
        for shown in self._shown.values():
            corners[shown.label] += shown.corners
        return [Node(label, CountedMesh(label, count)) for label, count in corners.items()]

    def pick(self, hit: ViewHit) -> str | None:
        if not (
            key := next((key for key, it in self._shown.items() if it.obj == hit.object), None)
        ):
            return None
        label = self._shown[key].label
        if key.kind in (Kind.TERRAIN, Kind.WATER):
            return label
        return _course_at(self.context.loaded.level, hit.point[0], hit.point[2]) or label


def _whole(surfaces: Surfaces) -> dict[PartKey, Part]:
    """Each update of Blender's visits every object, so many pieces of road become one."""
    parts = {key: surfaces.parts[key] for key in surfaces.of_kind(*Kind)}
    if len(pieces := surfaces.of_kind(Kind.ROADS)) > _MOST_PIECES:
        for key in pieces:
            del parts[key]
        for road in surfaces.joined(Kind.ROADS):
            parts[PartKey(Kind.ROADS, (), road.look)] = Part(road.but)
    return parts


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

"""Test Drive: sends a car round a route with no window, and marks where it had trouble."""

import math
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.props import EnumProperty, IntProperty, StringProperty

from blender_addon.core.conversion import read_scene
from blender_addon.core.ids import object_ids
from blender_addon.core.jobs import JobOperator
from blender_addon.core.scene import role_of
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator, redraw_viewports
from blender_addon.core.ui.overlay_shapes import draw_polylines
from blender_addon.core.watching import PerFile
from blender_addon.gameplay.routes.following import can_be_followed, curve_routes
from engine_runtime.errors import InputError
from engine_runtime.level import Level
from engine_runtime.level.gameplay.driving import Profile
from engine_runtime.level.gameplay.traffic import Car
from engine_runtime.play.traffic.footing import CarFooting
from engine_runtime.play.traffic.test_drive import Trial
from engine_runtime.progress import JobStep, Steps
from engine_runtime.records import Floats, Point3
from engine_runtime.world import World

from .properties.cars import CAR
from .properties.tuning import DIFFICULTIES, speed

LABELS = {"left-road": "Left the road", "stuck": "Stuck", "put-back": "Gave up"}
_COLOURS = {
    "left-road": (1, 0.6, 0.05, 1),
    "stuck": (1, 0.12, 0.1, 1),
    "put-back": (0.8, 0.1, 0.9, 1),
}
_TRACK = (0.25, 0.9, 1, 1)
_RING = np.array([(math.cos(turn), 0, math.sin(turn)) for turn in np.linspace(0, math.tau, 25)])


@dataclass(frozen=True)
class DriveResult:
    subject: str
    summary: str
    marks: list[tuple[str, Point3]]
    tracks: list[Floats]


results = PerFile[int, DriveResult]()  # By the scene's session_uid. They are not saved.


class FIELDWALK_OT_test_drive(JobOperator):
    """Drive the active road, route or car's route once, and mark where the car left it or stuck"""

    bl_idname = "fieldwalk.test_drive"
    bl_label = "Test Drive"

    subject: StringProperty(
        name="Subject",
        description="The name of a road, a route or a car. Leave empty for the active object",
        options={"SKIP_SAVE"},
    )
    difficulty: EnumProperty(
        name="Difficulty", items=DIFFICULTIES, default="STANDARD", options={"SKIP_SAVE"}
    )
    speed: speed("Speed", "The cruising speed", Car.speed_limit, options={"SKIP_SAVE"})

    def steps(self, context: bpy.types.Context) -> Steps[tuple[str, str]]:
        scene = context.scene
        subject = bpy.data.objects.get(self.subject) if self.subject else context.object
        if not can_be_tested(subject) or subject.name not in scene.objects:
            cure = "Select a road, a route or a car that has one"
            raise InputError(self.subject, "There is nothing to drive", cure)
        name, key = subject.name, scene.session_uid
        loaded = read_scene(scene)
        level, cars = self._plan(scene, loaded.level, subject)
        footing = CarFooting(World(level, loaded.assets).solids)
        trials = [Trial(level, car, footing) for car in cars]
        for index, trial in enumerate(trials):
            for done in trial.run():
                yield JobStep(f"Driving {name}", (index + done) / len(trials))
        marks: list[tuple[str, Point3]] = [mark for trial in trials for mark in trial.marks]
        metres, seconds = sum(t.distance for t in trials), sum(t.seconds for t in trials)
        summary = f"{metres:,.0f} m in {seconds:,.0f} s"
        is_finished = all(trial.finished for trial in trials)
        summary += "" if is_finished else ", unfinished"
        results[key] = DriveResult(
            name, summary, marks, [np.array(trial.track) for trial in trials]
        )
        redraw_viewports()
        trouble = f"{len(marks)} marked" if marks else "no trouble"
        return "INFO" if is_finished and not marks else "WARNING", f"{name}: {summary}, {trouble}"

    def _plan(
        self, scene: bpy.types.Scene, level: Level, subject: bpy.types.Object
    ) -> tuple[Level, list[Car]]:
        """A car drives as it is tuned. A curve's every spline is driven both ways."""
        space, is_set = Space.of(scene), self.properties.is_property_set
        identifier = object_ids(scene)[subject.session_uid]
        if role_of(subject) == CAR:
            cars = level.traffic.cars if level.traffic else ()
            plan = [car for car in cars if car.id == identifier and car.route]
            if not plan:
                raise InputError(subject.name, "The car cannot drive", "See Problems")
        else:
            routes = curve_routes(subject, identifier, space)
            level = replace(level, routes=tuple(routes))
            plan = [
                Car(id="test", position=route.points[0], route=route.id, reverse=reverse)
                for route in routes
                for reverse in (False, True)[: 1 + route.closed]
            ]
        if is_set("difficulty") and role_of(subject) != CAR:
            plan = [replace(car, profile=Profile(tier=self.difficulty.lower())) for car in plan]
        if is_set("speed") and role_of(subject) != CAR:
            plan = [replace(car, speed_limit=space.metres(self.speed)) for car in plan]
        return level, plan


class FIELDWALK_OT_clear_test_drive(LevelOperator):
    """Remove the last test drive's track and marks"""

    bl_idname = "fieldwalk.clear_test_drive"
    bl_label = "Clear Test Drive"
    bl_options = {"INTERNAL"}

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "" if context.scene.session_uid in results else "There has been no test drive"

    def run(self, context: bpy.types.Context) -> None:
        del results[context.scene.session_uid]
        redraw_viewports()


class FIELDWALK_OT_view_test_mark(LevelOperator):
    """Look at this place"""

    bl_idname = "fieldwalk.view_test_mark"
    bl_label = "View Mark"
    bl_options = {"INTERNAL"}

    index: IntProperty(min=0)

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        is_viewport = context.area and context.area.type == "VIEW_3D"
        return (
            FIELDWALK_OT_clear_test_drive.unavailable(context) if is_viewport else "Use a viewport"
        )

    def run(self, context: bpy.types.Context) -> None:
        space, view = Space.of(context.scene), context.space_data.region_3d
        for _, point in results[context.scene.session_uid].marks[self.index :][:1]:
            view.view_location, view.view_distance = space.location(point), space.units(35)


def can_be_tested(obj: bpy.types.Object | None) -> bool:
    return can_be_followed(obj.fieldwalk_car.route if obj and role_of(obj) == CAR else obj)


def draw_overlay(context: bpy.types.Context) -> None:
    if not (result := results.get(context.scene.session_uid)):
        return
    space, up = Space.of(context.scene), np.array([0, 1.0, 0])
    draw_polylines([space.locations(track + 0.3 * up) for track in result.tracks], _TRACK)
    for kind, colour in _COLOURS.items():
        pin = [_RING * 2.5 + 0.4 * up, np.array([0 * up, 6 * up]), _RING * 0.6 + 6 * up]
        pins = [part + point for found, point in result.marks if found == kind for part in pin]
        draw_polylines(map(space.locations, pins), colour, width=4)

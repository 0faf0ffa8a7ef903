"""Adding roads and their bridges."""

from dataclasses import replace

import bpy
import numpy as np
from bpy import props

from blender_addon.core.curves import curve_polylines
from blender_addon.core.scene import role_of, select_only, selected_for_role, world_matrix
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.ground.current import settings_changed
from blender_addon.ground.objects import ROAD, build_course
from blender_addon.ground.placing import CurveArguments
from blender_addon.ground.properties.roads import PRESET_ITEMS
from blender_addon.ground.terrain.operators.shaping import SettingsOperator, next_order
from engine_runtime.authoring.plan import PRESETS, Course
from engine_runtime.errors import InputError
from engine_runtime.geometry.polyline import arc_lengths, nearest
from engine_runtime.geometry.splines import Spline


def new_road(scene: bpy.types.Scene, preset: str, name: str, *splines: Spline) -> bpy.types.Object:
    settings = replace(PRESETS[preset], order=next_order(scene, ROAD))
    course = Course(id="", settings=settings, splines=splines)
    return build_course(scene, name or preset.title(), course)


class FIELDWALK_OT_add_road(CurveArguments, LevelOperator):
    """Add a curve that shapes the ground along it"""

    bl_idname = "fieldwalk.add_road"
    bl_label = "Add Road"

    preset: props.EnumProperty(name="Preset", items=PRESET_ITEMS)
    name: props.StringProperty(name="Name", options={"HIDDEN", "SKIP_SAVE"})
    width: props.FloatProperty(
        name="Width",
        description="Zero: the preset's",
        subtype="DISTANCE",
        min=0,
        options={"SKIP_SAVE"},
    )
    use_heights: props.BoolProperty(
        name="Use Heights",
        description="Keep the heights of the points, and have the road follow them",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def run(self, context: bpy.types.Context) -> None:
        if len(self.points) == 1:
            raise InputError(self.name, "A road needs at least two points", "Give another point")
        spline = self.spline(context.scene, on_the_ground=not self.use_heights)
        obj = new_road(context.scene, self.preset, self.name, spline)
        if self.width:
            obj.fieldwalk_road.width = self.width
        if self.use_heights:
            obj.fieldwalk_road.height_mode = "CURVE"
        select_only(context, obj)


class FIELDWALK_OT_use_as_road(SettingsOperator):
    """Give the selected curves a preset's settings, and so make them roads"""

    bl_idname = "fieldwalk.use_as_road"
    bl_label = "Use Selected as Road"

    preset: props.EnumProperty(name="Preset", items=PRESET_ITEMS)

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "" if selected_for_role(context, "CURVE", ROAD) else "Select a curve"

    def run(self, context: bpy.types.Context) -> None:
        for obj in selected_for_role(context, "CURVE", ROAD):
            order = obj.fieldwalk_road.order if role_of(obj) else next_order(context.scene, ROAD)
            obj.fieldwalk.role, obj.show_in_front = ROAD, True
            settings = replace(PRESETS[self.preset], order=order)
            obj.fieldwalk_road.from_record(settings, Space.of(context.scene))


class _ActiveRoadOperator(SettingsOperator):
    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        is_road = role_of(context.object) == ROAD and context.object.is_editable
        return "" if is_road else "Select a road"


class FIELDWALK_OT_add_bridge(_ActiveRoadOperator):
    """Carry a part of the road on a deck: between the points selected in Edit Mode, or midway"""

    bl_idname = "fieldwalk.add_bridge"
    bl_label = "Add Bridge"

    start: props.FloatProperty(name="From", subtype="DISTANCE", min=0, options={"SKIP_SAVE"})
    end: props.FloatProperty(name="To", subtype="DISTANCE", min=0, options={"SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        obj, space = context.object, Space.of(context.scene)
        if self.start == self.end:
            self.start, self.end = map(space.units, _suggested_span(obj, space))
        span = obj.fieldwalk_road.bridges.add()
        span.start, span.end = self.start, self.end


class FIELDWALK_OT_remove_bridge(_ActiveRoadOperator):
    """Remove this bridge"""

    bl_idname = "fieldwalk.remove_bridge"
    bl_label = "Remove Bridge"

    index: props.IntProperty(name="Index", min=0, options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        context.object.fieldwalk_road.bridges.remove(self.index)
        settings_changed(context.object.fieldwalk_road)


def _suggested_span(obj: bpy.types.Object, space: Space) -> tuple[float, float]:
    places, passed = [], 0.0
    for spline, line in zip(obj.data.splines, curve_polylines(obj, space), strict=True):
        along = arc_lengths(line)
        chosen = [point for point in spline.bezier_points if point.select_control_point]
        chosen += [point for point in spline.points if point.select]
        for point in chosen if obj.mode == "EDIT" else ():
            x, z = space.ground_point(world_matrix(obj) @ point.co.xyz)
            if hit := nearest(line[:, ::2].tolist(), x, z):
                places.append(passed + np.interp(hit.segment + hit.t, range(len(along)), along))
        passed += along[-1]
    if len(places) > 1:
        return min(places), max(places)
    middle, half = places[0] if places else passed / 2, min(5.0, passed / 8)
    return max(0, middle - half), middle + half

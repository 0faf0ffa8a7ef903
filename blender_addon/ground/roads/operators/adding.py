"""Adding roads, and giving them materials."""

from dataclasses import replace

import bpy
from bpy import props

from blender_addon.core.curves import smooth_spline
from blender_addon.core.scene import role_of, select_only, selected_for_role
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.ground.current import remember_joins
from blender_addon.ground.layers.materials import material_named, starter_of
from blender_addon.ground.layers.operators import ready_layer_id, ready_materials
from blender_addon.ground.objects import ROAD, build_course
from blender_addon.ground.placing import CurveArguments
from blender_addon.ground.properties.roads import PRESET_ITEMS
from blender_addon.ground.terrain.operators.shaping import SettingsOperator, next_order
from engine_runtime.authoring.plan import PRESETS, Course
from engine_runtime.errors import InputError
from engine_runtime.geometry.splines import Spline
from engine_runtime.layers.starters import STARTERS

ROAD_PARTS = "Surface", "Kerbs", "Sidewalks"  # In the order of the curve's material slots.
_PAINTS = {"TRAIL": "dirt", "RIVER": "sand", "LAKE": "sand", "RAMP": "gravel"}


def new_road(scene: bpy.types.Scene, preset: str, name: str, *splines: Spline) -> bpy.types.Object:
    settings = replace(PRESETS[preset], order=next_order(scene, ROAD))
    splines = tuple(map(as_shore, splines)) if preset == "LAKE" else splines
    course = Course(id="", settings=settings, splines=splines)
    return build_course(scene, name or preset.title(), course)


def paint_with_layer(scene: bpy.types.Scene, road: bpy.types.Object, preset: str) -> None:
    if name := _PAINTS.get(preset):
        road.fieldwalk_road.ground_layer = ready_layer_id(scene, name)


def as_shore(spline: Spline) -> Spline:
    """Closed, and level at its lowest point. Any handles are left to Blender."""
    level = min(y for _, y, _ in spline.points)
    points = tuple((x, level, z) for x, _, z in spline.points)
    is_smooth = spline.kind == "bezier"
    return smooth_spline(points, cyclic=True) if is_smooth else Spline(points=points, cyclic=True)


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
    use_layer: props.BoolProperty(
        name="Paint with a Layer",
        description="On layered ground, paint it with a ready layer, not a plain colour",
        options={"SKIP_SAVE"},
    )

    def run(self, context: bpy.types.Context) -> None:
        if len(self.points) == 1:
            raise InputError(self.name, "A road needs at least two points", "Give another point")
        spline = self.spline(
            context.scene, on_the_ground=not self.use_heights, is_round=self.preset == "LAKE"
        )
        obj = new_road(context.scene, self.preset, self.name, spline)
        if self.width:
            obj.fieldwalk_road.width = self.width
        if self.use_heights:
            obj.fieldwalk_road.height_mode = "CURVE"
        if self.use_layer:
            paint_with_layer(context.scene, obj, self.preset)
        select_only(context, obj)
        remember_joins(context.scene)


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
            obj.fieldwalk.role = ROAD
            settings = replace(PRESETS[self.preset], order=order)
            obj.fieldwalk_road.from_record(settings, Space.of(context.scene))
            for spline in obj.data.splines if self.preset == "LAKE" else ():
                spline.use_cyclic_u = True
        remember_joins(context.scene)


class ActiveRoadOperator(SettingsOperator):
    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        is_road = role_of(context.object) == ROAD and context.object.is_editable
        return "" if is_road else "Select a road"


class FIELDWALK_OT_set_road_material(ActiveRoadOperator):
    """Put a material in the curve's slot for this part of the road"""

    bl_idname = "fieldwalk.set_road_material"
    bl_label = "Set Road Material"

    part: props.EnumProperty(name="Part", items=[(it.upper(), it, "") for it in ROAD_PARTS])
    material: props.StringProperty(
        name="Material", description="One of the file's, or a ready one", search=ready_materials
    )

    def run(self, context: bpy.types.Context) -> None:
        obj, slot = context.object, ROAD_PARTS.index(self.part.title())
        if obj.type != "CURVE" or not obj.data.is_editable:
            raise InputError(obj.name, "It has no curve of its own", "Make the curve local")
        material, road = (
            material_named(self.material) if self.material else None,
            obj.fieldwalk_road,
        )
        while len(obj.material_slots) <= slot:
            obj.data.materials.append(None)
        obj.material_slots[slot].material, road.use_curve = material, True
        road.use_sidewalk |= self.part == "SIDEWALKS"
        if self.part != "KERBS" and (starter := starter_of(material)):
            size = Space.of(context.scene).units(STARTERS[starter].size)
            setattr(road, "sidewalk_texture_size" if slot else "texture_size", size)
            road.use_markings &= bool(slot) or starter == "asphalt"

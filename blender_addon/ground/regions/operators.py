"""Adding material regions, flatten pads and clearings."""

import math
from dataclasses import replace

import bpy
from bpy import props

from blender_addon.core.scene import select_only, selected_for_role
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator
from blender_addon.ground.current import current_ground
from blender_addon.ground.layers.operators import ready_layer_id
from blender_addon.ground.objects import build_area
from blender_addon.ground.placing import CurveArguments, given
from blender_addon.ground.properties.regions import SHAPE_ITEMS
from blender_addon.ground.properties.style import MATERIAL_ITEMS
from blender_addon.ground.terrain.operators.shaping import next_order
from engine_runtime.authoring.plan import Area, AreaRole, AreaSettings
from engine_runtime.errors import InputError

_FRESH = {"SKIP_SAVE"}


class _AreaArguments:
    name: props.StringProperty(name="Name", options={"HIDDEN", "SKIP_SAVE"})
    location: props.FloatVectorProperty(name="Location", subtype="TRANSLATION", options=_FRESH)
    radius: props.FloatProperty(name="Radius", subtype="DISTANCE", min=0, options=_FRESH)
    falloff: props.FloatProperty(name="Falloff", subtype="DISTANCE", min=0, options=_FRESH)

    def area(self, scene: bpy.types.Scene, role: AreaRole, *, keep_height: bool = False) -> Area:
        space = Space.of(scene)
        x, y, z = space.point(given(self, "location", scene.cursor.location))
        radius = space.metres(given(self, "radius", space.units(12)))
        has_falloff = self.properties.is_property_set("falloff")  # type: ignore[attr-defined]
        settings = AreaSettings(
            order=next_order(scene, role),
            use_falloff=has_falloff,
            falloff=space.metres(self.falloff) if has_falloff else radius / 2,
            use_height=keep_height,
        )
        position = x, y if keep_height else current_ground(scene).height(x, z), z
        return Area(
            id="", role=role, settings=settings, position=position, half_extents=(radius,) * 2
        )


class FIELDWALK_OT_add_region(_AreaArguments, CurveArguments, LevelOperator):
    """Add a region that gives the ground another material"""

    bl_idname = "fieldwalk.add_region"
    bl_label = "Add Region"

    shape: props.EnumProperty(name="Shape", items=SHAPE_ITEMS)
    material: props.EnumProperty(name="Material", items=MATERIAL_ITEMS, default="sand")
    size: props.FloatVectorProperty(
        name="Size", size=2, subtype="XYZ_LENGTH", min=0, options=_FRESH
    )
    rotation: props.FloatProperty(name="Rotation", subtype="ANGLE", options=_FRESH)
    width: props.FloatProperty(name="Width", subtype="DISTANCE", min=0, options=_FRESH)
    layer: props.StringProperty(
        name="Layer", description="A ground layer's id or name", options=_FRESH
    )
    use_layer: props.BoolProperty(
        name="Paint with a Layer",
        description="On layered ground, show the material as a ready layer, not a plain colour",
        options=_FRESH,
    )
    hole: props.BoolProperty(name="Hole", description="Cut the ground away", options=_FRESH)

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        own = {"CIRCLE": ["radius"], "RECT": ["size", "rotation"], "LINE": ["width", "smooth"]}
        for name in ("shape", "hole", *("material",) * (not self.hole), *own[self.shape]):
            self.layout.prop(self, name)

    def run(self, context: bpy.types.Context) -> None:
        scene, space = context.scene, Space.of(context.scene)
        if self.hole:
            given(self, "radius", space.units(3))
            given(self, "size", (space.units(6), space.units(4)))
        area, layer = self.area(scene, "region"), self.layer or None
        if self.use_layer and not (layer or self.hole):
            layer = ready_layer_id(scene, self.material) or None
        settings = replace(area.settings, shape=self.shape, is_hole=self.hole, ground_layer=layer)
        if self.shape == "RECT":
            along, across = map(
                space.metres, given(self, "size", (space.units(30), space.units(18)))
            )
            turn = math.remainder(self.rotation, math.tau)
            area = replace(area, half_extents=(along / 2, across / 2), yaw=turn)
        elif self.shape == "LINE":
            if len(self.points) == 1:
                raise InputError(
                    self.name, "A line needs at least two points", "Give another point"
                )
            settings = replace(settings, width=space.metres(given(self, "width", space.units(6))))
            area = replace(area, position=(0, 0, 0), splines=(self.spline(scene),))
        obj = build_area(
            scene,
            self.name or ("Hole" if self.hole else (self.layer or self.material).title()),
            replace(area, settings=settings),
        )
        obj.fieldwalk_region.material = self.material
        select_only(context, obj)


class FIELDWALK_OT_use_as_region(LevelOperator):
    """Paint a material along the selected curves"""

    bl_idname = "fieldwalk.use_as_region"
    bl_label = "Use Selected as Region"

    material: props.EnumProperty(name="Material", items=MATERIAL_ITEMS, default="sand")

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return (
            super().unavailable(context)
            if selected_for_role(context, "CURVE")
            else "Select an ordinary curve"
        )

    def run(self, context: bpy.types.Context) -> None:
        for obj in selected_for_role(context, "CURVE"):
            order = next_order(context.scene, "region")
            obj.fieldwalk.role = "region"
            settings = AreaSettings(order=order, shape="LINE")
            obj.fieldwalk_region.from_record(settings, Space.of(context.scene))
            obj.fieldwalk_region.material = self.material


class FIELDWALK_OT_add_pad(_AreaArguments, LevelOperator):
    """Add a disc of level ground, as for a house. Roads carve it"""

    bl_idname = "fieldwalk.add_pad"
    bl_label = "Add Flatten Pad"

    use_height: props.BoolProperty(
        name="Own Height", description="Level at the location's height, not the ground's"
    )

    def run(self, context: bpy.types.Context) -> None:
        area = self.area(context.scene, "pad", keep_height=self.use_height)
        select_only(context, build_area(context.scene, self.name or "Pad", area))


class FIELDWALK_OT_add_clearing(_AreaArguments, LevelOperator):
    """Add a disc of level ground that also levels the roads and sculpting in it"""

    bl_idname = "fieldwalk.add_clearing"
    bl_label = "Add Clearing"

    def run(self, context: bpy.types.Context) -> None:
        area = self.area(context.scene, "clearing")
        select_only(context, build_area(context.scene, self.name or "Clearing", area))

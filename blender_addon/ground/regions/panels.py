"""The list of regions, and the active region's, pad's or clearing's settings."""

import bpy

from blender_addon.core.ui.base import SidebarPanel
from blender_addon.core.ui.widgets import draw_optional
from blender_addon.ground.properties.regions import SHAPE_ITEMS
from blender_addon.ground.widgets import draw_object_problems, draw_order, draw_style


class FIELDWALK_PT_regions(SidebarPanel):
    bl_label = "Regions"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 12

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        for shape, name, *_ in SHAPE_ITEMS:
            row.operator("fieldwalk.add_region", text=name).shape = shape
        row.operator("fieldwalk.add_region", text="Hole").hole = True
        self.layout.operator("fieldwalk.use_as_region", icon="CURVE_DATA")
        draw_order(self.layout, context, "region")
        self.layout.prop(context.scene.fieldwalk_terrain, "show_outlines")


class FIELDWALK_PT_region(SidebarPanel):
    bl_label = "Region"
    bl_order = 5
    roles = ("region",)

    def draw(self, context: bpy.types.Context) -> None:
        layout, region = self.settings_layout(), context.object.fieldwalk_region
        if context.object.type == "CURVE":
            layout.prop(region, "width")
        else:
            row = layout.row(align=True)
            row.use_property_split = False
            row.prop_enum(region, "shape", "CIRCLE")
            row.prop_enum(region, "shape", "RECT")
        layout.prop(region, "is_hole")
        if not region.is_hole:
            draw_optional(layout, region, "falloff")
            layout.prop(region, "ground_layer")
        if not (region.ground_layer or region.is_hole):
            draw_style(layout, region)
        draw_object_problems(layout, context)


class FIELDWALK_PT_pad(SidebarPanel):
    bl_label = "Level Ground"
    bl_order = 5
    roles = ("pad", "clearing")

    def draw(self, context: bpy.types.Context) -> None:
        layout, pad = self.settings_layout(), context.object.fieldwalk_region
        draw_optional(layout, pad, "falloff")
        if context.object.fieldwalk.role == "pad":
            layout.prop(pad, "use_height")

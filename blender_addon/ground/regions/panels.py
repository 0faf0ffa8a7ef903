"""The list of regions, and the active region's, pad's or clearing's settings."""

import bpy

from blender_addon.core.ui.base import SelectionPanel
from blender_addon.core.ui.widgets import draw_optional
from blender_addon.ground.properties.regions import SHAPE_ITEMS
from blender_addon.ground.widgets import GroundPanel, draw_object_problems, draw_order, draw_style


class FIELDWALK_MT_add_region(bpy.types.Menu):
    """Give a patch of ground another material, level it, or cut it away"""

    bl_label = "Region"

    def draw(self, _context: bpy.types.Context) -> None:
        for shape, name, _, icon, _ in SHAPE_ITEMS:
            added = self.layout.operator("fieldwalk.add_region", text=name, icon=icon)
            added.shape, added.use_layer = shape, True
        self.layout.separator()
        self.layout.operator("fieldwalk.add_region", text="Hole", icon="MESH_CIRCLE").hole = True
        self.layout.operator("fieldwalk.add_pad", text="Flatten Pad", icon="SNAP_FACE")
        self.layout.operator("fieldwalk.add_clearing", text="Clearing", icon="SNAP_FACE_CENTER")


class FIELDWALK_PT_regions(GroundPanel):
    bl_label = "Regions"
    bl_parent_id = "FIELDWALK_PT_terrain"
    bl_order = 2

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator("fieldwalk.use_as_region", icon="CURVE_DATA")
        draw_order(self.layout, context, "region")
        self.layout.prop(context.scene.fieldwalk_terrain, "show_outlines")


class FIELDWALK_PT_region(SelectionPanel):
    bl_label = "Region"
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
            layout.prop(region, "layer_name")
        if not (region.ground_layer or region.is_hole):
            draw_style(layout, region)
        draw_object_problems(layout, context)


class FIELDWALK_PT_pad(SelectionPanel):
    bl_label = "Level Ground"
    roles = ("pad", "clearing")

    def draw(self, context: bpy.types.Context) -> None:
        layout, pad = self.settings_layout(), context.object.fieldwalk_region
        draw_optional(layout, pad, "falloff")
        if context.object.fieldwalk.role == "pad":
            layout.prop(pad, "use_height")

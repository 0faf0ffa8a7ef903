"""The list of the ground's layers, and the active one's settings."""

from typing import Any

import bpy

from blender_addon.core.ui.widgets import draw_note, draw_optional
from blender_addon.ground.properties.layers import LayerProperties, active_layer, layers_of
from blender_addon.ground.shading.reading import PANEL
from blender_addon.ground.widgets import GroundPanel
from engine_runtime.layers.starters import STARTERS

from .painting import is_painting


class FIELDWALK_UL_ground_layers(bpy.types.UIList):
    def draw_item(
        self,
        _context: Any,
        layout: Any,
        _data: Any,
        layer: Any,
        _icon: int,
        _owner: Any,
        _name: str,
    ) -> None:
        layout.prop(
            layer, "name", text="", emboss=False, icon="MATERIAL" if layer.material else "ERROR"
        )
        layout.prop(layer, "enabled", text="")


class FIELDWALK_MT_add_ground_layer(bpy.types.Menu):
    bl_label = "Add Ground Layer"

    def draw(self, _context: bpy.types.Context) -> None:
        for name in STARTERS:
            self.layout.operator("fieldwalk.add_ground_layer", text=name.title()).material = name
        self.layout.separator()
        self.layout.operator(
            "fieldwalk.add_ground_layer", text="Your Own Material", icon="MATERIAL"
        )
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator(
            "fieldwalk.add_ground_layer_from_folder", text="Folder of Images", icon="FILE_FOLDER"
        )


class FIELDWALK_PT_ground_layers(GroundPanel):
    bl_label = PANEL
    bl_order = 11

    def draw(self, context: bpy.types.Context) -> None:
        layout, group = self.settings_layout(), layers_of(context.scene)
        row = layout.row()
        row.template_list(
            "FIELDWALK_UL_ground_layers",
            "",
            group,
            "layers",
            group,
            "active",
            rows=4,
            sort_reverse=True,
            sort_lock=True,
        )
        column = row.column(align=True)
        column.menu("FIELDWALK_MT_add_ground_layer", text="", icon="ADD")
        column.operator("fieldwalk.remove_ground_layer", text="", icon="REMOVE")
        column.separator()
        column.operator("fieldwalk.move_ground_layer", text="", icon="TRIA_UP").up = True
        column.operator("fieldwalk.move_ground_layer", text="", icon="TRIA_DOWN").up = False
        if not (layer := active_layer(context.scene)):
            return
        for name in ("material", "size", "surface"):
            layout.prop(layer, name)
        row = layout.row(align=True)
        row.operator("fieldwalk.paint_ground_layer", text="Paint", icon="BRUSH_DATA")
        if is_painting(context):
            row.operator("object.mode_set", text="Done", icon="CHECKMARK").mode = "OBJECT"
            draw_note(layout, "Hold Ctrl to erase")
        layout.prop(layer, "everywhere")
        if layer.everywhere:
            _draw_masks(layout, layer)


def _draw_masks(layout: bpy.types.UILayout, layer: LayerProperties) -> None:
    def draw_all(is_shown: bool, *names: str) -> None:
        column = layout.column(align=True)
        for name in names if is_shown else ():
            column.prop(layer, name)

    layout.prop(layer, "gives_way")
    layout.prop(layer, "use_slope")
    draw_all(layer.use_slope, "min_slope", "max_slope", "slope_fade")
    draw_optional(layout, layer, "min_height")
    draw_optional(layout, layer, "max_height")
    draw_all(layer.use_min_height or layer.use_max_height, "height_fade")
    layout.prop(layer, "use_noise")
    draw_all(layer.use_noise, "noise_size", "noise_share")
    layout.template_ID(layer, "image", open="image.open", text="Image")

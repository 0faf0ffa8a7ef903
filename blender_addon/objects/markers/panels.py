"""The panels of markers and volumes."""

import bpy
from rna_prop_ui import draw as draw_custom_properties

from blender_addon.core.scene import role_of
from blender_addon.core.ui.base import SelectionPanel, SidebarPanel
from blender_addon.objects.props.panels import draw_grounding
from engine_runtime.instances.scatter.masks import kind_clearance

from .operators import FIELDWALK_OT_add_marker, FIELDWALK_OT_add_volume
from .properties import MARKER, NOTE, PATH, VOLUME

_TITLES = {MARKER: "Marker", VOLUME: "Volume", PATH: "Path", NOTE: "Note"}


class FIELDWALK_PT_item(SelectionPanel):
    bl_label = ""
    roles = tuple(_TITLES)

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.label(text=_TITLES.get(role_of(context.object), ""))

    def draw(self, context: bpy.types.Context) -> None:
        layout, obj = self.settings_layout(), context.object
        settings, role = obj.fieldwalk_item, role_of(obj)
        layout.prop(obj.fieldwalk, "id")
        if role == NOTE:
            layout.prop(settings, "text")
            return
        layout.prop(settings, "kind")
        layout.prop(settings, "label")
        if role == MARKER:
            settings.model.draw(layout, "Model")
        else:
            layout.prop(settings, "shape" if role == VOLUME else "width")
        if role != PATH:
            draw_grounding(layout, obj)
        row = layout.row(heading="Clearance", align=True)
        row.prop(settings, "use_clearance", text="")
        if settings.use_clearance:
            row.prop(settings, "clearance", text="")
        else:
            row.label(text=f"{kind_clearance(settings.kind):g} m, by its kind")


class FIELDWALK_PT_item_properties(SidebarPanel):
    bl_label = "Custom Properties"
    bl_parent_id = "FIELDWALK_PT_item"

    def draw(self, context: bpy.types.Context) -> None:
        draw_custom_properties(self.layout, context, "object", bpy.types.Object)


class FIELDWALK_MT_add_marker(bpy.types.Menu):
    """Add a place or a space that the game can look up"""

    bl_label = "Marker"

    def draw(self, _context: bpy.types.Context) -> None:
        layout, add = self.layout, FIELDWALK_OT_add_marker.bl_idname
        layout.operator(add, text="Marker", icon="EMPTY_SINGLE_ARROW").kind = "poi"
        layout.operator(add, text="Spawn", icon="USER").kind = "player_spawn"
        layout.operator_menu_enum(
            FIELDWALK_OT_add_volume.bl_idname, "shape", text="Trigger Volume", icon="CUBE"
        )


def draw_add_menu(layout: bpy.types.UILayout) -> None:
    layout.menu(FIELDWALK_MT_add_marker.__name__, icon="EMPTY_SINGLE_ARROW")

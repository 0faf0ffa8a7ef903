"""Props in the sidebar and in the Add menu."""

import bpy

from blender_addon.core.scene import is_level, role_of
from blender_addon.core.ui.base import SelectionPanel, SidebarPanel
from blender_addon.core.ui.widgets import draw_optional
from blender_addon.ground.properties.roads import road_of
from blender_addon.ground.properties.terrain import has_terrain
from blender_addon.models.choice import selected_models
from blender_addon.models.level_collision import collides_by_meshes

from .operators import FIELDWALK_OT_add_repeat, FIELDWALK_OT_drop_to_ground
from .properties import REPEAT, bridge_model_of


def draw_grounding(layout: bpy.types.UILayout, obj: bpy.types.Object) -> None:
    scene = bpy.context.scene
    if collides_by_meshes(scene) and not (has_terrain(scene) or obj.fieldwalk_prop.on_ground):
        return
    draw_optional(
        layout, obj.fieldwalk_prop, "ground_offset", switch="on_ground", heading="Stay on Ground"
    )


class FIELDWALK_PT_prop(SelectionPanel):
    bl_label = "Prop"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        obj = context.object
        is_plain = obj and not role_of(obj) and obj.type in ("MESH", "EMPTY", "FONT")
        return bool(is_plain and super().poll(context))

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.settings_layout()
        layout.operator(FIELDWALK_OT_drop_to_ground.bl_idname, icon="TRIA_DOWN_BAR")
        draw_grounding(layout, context.object)


class FIELDWALK_PT_repeat(SelectionPanel):
    bl_label = "Repeat"
    roles = (REPEAT,)

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), context.object.fieldwalk_repeat
        settings.model.draw(layout, "Model")
        if context.object.type != "CURVE":
            layout.prop(settings, "along")
        spans = ("pivot", "stretch", "tilt") if settings.mode == "SPANS" else ()
        for names in (
            ("mode", "spacing", *spans),
            ("side_offset", "both_sides", "rotation"),
            ("height_offset", "on_ground"),
        ):
            column = layout.column()
            for name in names:
                column.prop(settings, name)


class FIELDWALK_PT_bridge_model(SidebarPanel):
    bl_label = "Model"
    bl_parent_id = "FIELDWALK_PT_road_bridges"
    bl_options = {"HIDE_HEADER"}

    def draw(self, context: bpy.types.Context) -> None:
        if road_of(context.object).bridge_style != "BUILT":
            bridge_model_of(context.object).draw(self.settings_layout(), "Model")


def draw_add_menu(layout: bpy.types.UILayout) -> None:
    layout.separator()
    row = layout.row()
    row.enabled = bool(selected_models(bpy.context))
    row.operator(FIELDWALK_OT_add_repeat.bl_idname, icon="MOD_ARRAY")


def draw_object_menu(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    if FIELDWALK_PT_prop.poll(context) or is_level(context.scene):
        menu.layout.separator()
        menu.layout.operator(FIELDWALK_OT_drop_to_ground.bl_idname)

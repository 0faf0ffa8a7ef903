"""The Play and Player panels."""

import bpy

from blender_addon.core.preferences import ADDON_ID, preferences
from blender_addon.core.ui.base import SidebarPanel
from blender_addon.core.ui.widgets import draw_optional
from blender_addon.exchange.properties import export_of
from blender_addon.models.level_collision import collides_by_meshes, level_collision_of


class FIELDWALK_PT_play(SidebarPanel):
    bl_label = "Play"
    bl_order = 0

    def draw(self, context: bpy.types.Context) -> None:
        col = self.layout.column(align=True)
        row = col.row(align=True)
        row.scale_y = 1.5
        row.operator("fieldwalk.play", icon="PLAY")
        row.operator("fieldwalk.export_level", text="Export", icon="EXPORT")
        row = col.row(align=True)
        row.operator("fieldwalk.play", text="From View", icon="HIDE_OFF").start = "VIEW"
        row.operator("fieldwalk.play", text="Record", icon="REC").record = True
        if not collides_by_meshes(context.scene):
            self.layout.operator("fieldwalk.use_mesh_collision", icon="MESH_ICOSPHERE")
        elif export_of(context.scene).target == "jgengine":
            self.layout.label(text="Plays by jgengine's boxes", icon="INFO")


class FIELDWALK_PT_player(SidebarPanel):
    bl_label = "Player"
    bl_parent_id = "FIELDWALK_PT_play"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, player = self.settings_layout(), context.scene.fieldwalk_player
        for names in (
            ("walk_speed", "run_multiplier", "crouch_multiplier", "backpedal_mult"),
            ("jump_velocity", "gravity", "step_height"),
            ("ground_acceleration", "air_acceleration", "ground_friction"),
        ):
            col = layout.column(align=True)
            for name in names:
                col.prop(player, name)
        if collides_by_meshes(context.scene):
            layout.prop(level_collision_of(context.scene), "slope_limit")
        for name in ("swim", "slope_slide", "max_climb_grade", "turn_speed"):
            draw_optional(layout, player, name)
        layout.row(heading="Props").prop(player, "collide_objects", text="Collide")


class FIELDWALK_PT_play_options(SidebarPanel):
    bl_label = "Options"
    bl_parent_id = "FIELDWALK_PT_play"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), context.scene.fieldwalk_play
        if stored := preferences():
            layout.prop(stored.play, "quality")
        layout.prop(settings, "seed")
        layout.prop(settings, "folder")
        col = layout.column(align=True)
        col.operator("fieldwalk.load_save", text="Load Save…", icon="FILE_FOLDER")
        col.operator("fieldwalk.watch_script", text="Watch Script…", icon="TEXT")
        if stored:
            button = layout.operator(
                "preferences.addon_show", text="Keys and Mouse…", icon="PREFERENCES"
            )
            button.module = ADDON_ID

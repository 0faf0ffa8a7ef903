"""The Export panel and its menu entry."""

from typing import Any

import bpy

from blender_addon.core.jobs import draw_job_button
from blender_addon.core.ui.base import SidebarPanel
from blender_addon.exchange.problems.findings import ICONS, findings_of
from blender_addon.exchange.properties import chosen_target, export_of

from .operators import FIELDWALK_OT_export_level


class FIELDWALK_PT_export_level(SidebarPanel):
    bl_label = "Export"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 90

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        if (findings := findings_of(context.scene)) and findings.rows:
            self.layout.label(text=f"{len(findings.rows)}", icon=ICONS[findings.rows[0].severity])

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), export_of(context.scene)
        for name in ("target", "directory", "max_texture_size", "on_save"):
            layout.prop(settings, name)
        draw_job_button(layout, FIELDWALK_OT_export_level, icon="EXPORT")
        if settings.directory.startswith("//") and not bpy.data.filepath:
            layout.label(text="Save the file first", icon="INFO")


class FIELDWALK_PT_export_gltf(SidebarPanel):
    bl_label = "glTF Options"
    bl_parent_id = "FIELDWALK_PT_export_level"
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 1

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return chosen_target(context.scene).takes_gltf_options

    def draw(self, context: bpy.types.Context) -> None:
        col, settings = self.settings_layout().column(), export_of(context.scene)
        for name in ("compress", "instancing", "lods", "collision", "terrain_tiles"):
            col.prop(settings, name)
        if settings.terrain_tiles:
            col.prop(settings, "terrain_error")


def draw_menu_entry(menu: Any, _context: bpy.types.Context) -> None:
    menu.layout.operator(FIELDWALK_OT_export_level.bl_idname, text="Fieldwalk Level (folder)")

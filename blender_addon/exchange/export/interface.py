"""The Export operator, its panel and its menu entry."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from blender_addon.core.jobs import JobOperator, Steps, draw_job_button, in_thread
from blender_addon.core.ui.base import SidebarPanel
from blender_addon.exchange.preparing import baked_level
from blender_addon.exchange.problems.checking import chosen_target, session_tools
from blender_addon.exchange.problems.findings import show_problems
from blender_addon.exchange.problems.interface import TARGET_ITEMS
from engine_runtime.errors import InputError
from exporters.checks import tally
from exporters.export import ExportRefused, export_level
from exporters.registry import TARGETS

from .properties import chosen_options, level_folder


class FIELDWALK_OT_export_level(JobOperator):
    """Write the level folder. Only what has changed is baked and written again"""

    bl_idname = "fieldwalk.export_level"
    bl_label = "Export Level"
    needs_level = False

    directory: StringProperty(
        name="Folder",
        description="Leave unset for the scene's",
        subtype="DIR_PATH",
        options={"SKIP_SAVE", "PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    target: EnumProperty(
        name="Target",
        description="Leave unset for the scene's",
        items=TARGET_ITEMS,
        options={"SKIP_SAVE"},
    )

    def steps(self, context: bpy.types.Context) -> Steps[tuple[str, str]]:
        scene, is_given = context.scene, self.properties.is_property_set
        folder = level_folder(self.directory or scene.fieldwalk_export.directory)
        target = TARGETS[self.target] if is_given("target") else chosen_target(scene)
        uid, options, tools = scene.session_uid, chosen_options(scene, target), session_tools()
        loaded = yield from baked_level(scene)
        try:
            report = yield from in_thread(
                "Checking",
                lambda progress: export_level(
                    loaded, folder, target, options=options, tools=tools, progress=progress
                ),
            )
        except ExportRefused as refusal:
            show_problems(uid, refusal.problems, f"for {target.label}")
            first = next(problem for problem in refusal.problems if problem.severity == "error")
            rest = f"Nothing was exported: Problems lists {tally(refusal.problems)}"
            raise InputError("", f"{first}\n{rest}", "") from None
        show_problems(uid, report.warnings, f"for {target.label}")
        if report.warnings:
            return "WARNING", f"{report.summary}. Problems lists {tally(report.warnings)}"
        return "INFO", report.summary


class FIELDWALK_PT_export(SidebarPanel):
    bl_label = "Export"
    needs_level = False
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 90

    def draw_header_preset(self, _context: bpy.types.Context) -> None:
        operator = FIELDWALK_OT_export_level.bl_idname
        self.layout.operator(operator, text="", icon="EXPORT", emboss=False)

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), context.scene.fieldwalk_export
        for name in ("target", "directory", "on_save"):
            layout.prop(settings, name)
        draw_job_button(layout, FIELDWALK_OT_export_level, icon="EXPORT")
        if settings.directory.startswith("//") and not bpy.data.filepath:
            layout.label(text="Save the file first", icon="INFO")


class FIELDWALK_PT_export_gltf(SidebarPanel):
    bl_label = "glTF Options"
    bl_parent_id = "FIELDWALK_PT_export"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return chosen_target(context.scene).takes_gltf_options

    def draw(self, context: bpy.types.Context) -> None:
        col, settings = self.settings_layout().column(), context.scene.fieldwalk_export
        for name in ("compress", "instancing", "lods", "terrain_tiles"):
            col.prop(settings, name)
        sub = col.column()
        sub.active = settings.terrain_tiles
        sub.prop(settings, "terrain_error")


def draw_menu_entry(menu: Any, _context: bpy.types.Context) -> None:
    menu.layout.operator(FIELDWALK_OT_export_level.bl_idname, text="Fieldwalk Level (folder)")

"""Export Level."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from blender_addon.core.jobs import JobOperator
from blender_addon.exchange import background
from blender_addon.exchange.preparing import baked_level
from blender_addon.exchange.problems.findings import show_problems
from blender_addon.exchange.properties import (
    TARGET_ITEMS,
    chosen_options,
    chosen_target,
    export_of,
    level_folder,
)
from engine_runtime.errors import InputError
from engine_runtime.progress import Steps
from exporters.checks import tally
from exporters.export import ExportRefused
from exporters.registry import TARGETS


class FIELDWALK_OT_export_level(JobOperator):
    """Write the level folder. Only what has changed is baked and written again"""

    bl_idname = "fieldwalk.export_level"
    bl_label = "Export Level"
    makes_level = False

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

    @classmethod
    def description(cls, context: bpy.types.Context, _properties: Any) -> str:
        target, folder = chosen_target(context.scene), export_of(context.scene).directory
        return f"Export for {target.label} to {folder}. Only what has changed is written again"

    def steps(self, context: bpy.types.Context) -> Steps[tuple[str, str]]:
        scene, is_given = context.scene, self.properties.is_property_set
        folder = level_folder(self.directory or export_of(scene).directory)
        target = TARGETS[self.target] if is_given("target") else chosen_target(scene)
        uid, options = scene.session_uid, chosen_options(scene, target)
        loaded = yield from baked_level(scene)
        try:
            report = yield from background.export(loaded, target, folder, options)
        except ExportRefused as refusal:
            show_problems(uid, refusal.problems, f"for {target.label}")
            first = next(problem for problem in refusal.problems if problem.severity == "error")
            rest = f"Nothing was exported: Export > Problems lists {tally(refusal.problems)}"
            raise InputError("", f"{first}\n{rest}", "") from None
        show_problems(uid, report.warnings, f"for {target.label}")
        if report.warnings:
            return "WARNING", f"{report.summary}. Export > Problems lists {tally(report.warnings)}"
        return "INFO", report.summary

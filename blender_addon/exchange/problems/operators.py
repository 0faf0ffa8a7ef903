"""Check, going to a problem's object, and curing it."""

from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty

from blender_addon.core.ids import object_ids
from blender_addon.core.jobs import JobOperator
from blender_addon.core.scene import select_only
from blender_addon.core.ui.base import LevelOperator
from blender_addon.exchange.properties import TARGET_ITEMS, chosen_target
from engine_runtime.errors import InputError, Problem
from engine_runtime.level.level import source_id
from engine_runtime.progress import Steps
from exporters.checks import tally
from exporters.registry import TARGETS

from .checks import check_scene
from .findings import FindingProperties, dismiss, findings_of, show_problems
from .remedies import remedy_for


class FIELDWALK_OT_check_level(JobOperator):
    """List what is wrong with the level, and what the target cannot represent"""

    bl_idname = "fieldwalk.check_level"
    bl_label = "Check Level"
    makes_level = False

    target: EnumProperty(name="Target", items=TARGET_ITEMS, options={"SKIP_SAVE"})

    def steps(self, context: bpy.types.Context) -> Steps[tuple[str, str]]:
        uid, is_given = context.scene.session_uid, self.properties.is_property_set("target")
        target = TARGETS[self.target] if is_given else chosen_target(context.scene)
        problems = yield from check_scene(context.scene, target)
        show_problems(uid, problems, f"for {target.label}")
        return "WARNING" if problems else "INFO", f"{tally(problems)} for {target.label}"


class _ProblemOperator(LevelOperator):
    bl_options = {"UNDO", "INTERNAL"}
    makes_level = False

    index: IntProperty(name="Index", min=0)

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "" if findings_of(context.scene) else "Check the level first"

    def row(self, context: bpy.types.Context) -> FindingProperties:
        rows = context.window_manager.fieldwalk_problems.rows
        if self.index >= len(rows):
            raise InputError("", "There is no such problem", "Check the level again")
        return rows[self.index]


class FIELDWALK_OT_cure_problem(_ProblemOperator):
    """Do as this problem advises, for every object that it names"""

    bl_idname = "fieldwalk.cure_problem"
    bl_label = "Cure Problem"

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return super().unavailable(context) or LevelOperator.unavailable(context)

    def run(self, context: bpy.types.Context) -> None:
        scene, row = context.scene, self.row(context)
        if not (remedy := remedy_for(row.cure)):
            raise InputError(row.place, "This problem has no button", row.cure)
        named = _object_of(scene, row), *map(scene.objects.get, row.others.splitlines())
        remedy.apply(scene, [obj for obj in named if obj])
        dismiss(self.index)


class FIELDWALK_OT_select_problem(_ProblemOperator):
    """Show this problem, and select its object"""

    bl_idname = "fieldwalk.select_problem"
    bl_label = "Select Problem"

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        findings = findings_of(context.scene)
        if not findings or properties.index >= len(findings.rows):
            return ""
        row = findings.rows[properties.index]
        return str(Problem(row.severity, row.place, row.cause, row.cure)).removesuffix(".")

    def run(self, context: bpy.types.Context) -> None:
        row = self.row(context)
        context.window_manager.fieldwalk_problems.active = self.index
        if not (obj := _object_of(context.scene, row)):
            return
        if context.mode != "OBJECT":
            self.report({"WARNING"}, f"Switch to Object Mode to select {obj.name}")
            return
        select_only(context, obj)
        if not obj.visible_get() or not obj.select_get():
            self.report({"WARNING"}, f"{obj.name} is hidden or locked. Find it in the Outliner")


def _object_of(scene: bpy.types.Scene, row: FindingProperties) -> bpy.types.Object | None:
    if not row.subject:
        return scene.objects.get(row.place)
    ids, wanted = object_ids(scene), source_id(row.subject)
    return next((obj for obj in scene.objects if ids.get(obj.session_uid) == wanted), None)

"""The Problems panel, Check, and going to a problem's object."""

import textwrap
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty

from blender_addon.core.ids import object_ids
from blender_addon.core.jobs import JobOperator, Steps, draw_job_button
from blender_addon.core.scene import select_only
from blender_addon.core.ui.base import LevelOperator, SidebarPanel
from engine_runtime.errors import InputError, Problem
from engine_runtime.level.level import source_id
from exporters.checks import tally
from exporters.registry import TARGETS

from . import budgets
from .checking import check_scene, chosen_target
from .findings import MAX_SHOWN, Finding, findings_of, show_problems

TARGET_ITEMS = [(target.name, target.label, target.description) for target in TARGETS.values()]
_ICONS = {"error": "CANCEL", "warning": "ERROR"}


class FIELDWALK_OT_check_level(JobOperator):
    """List what is wrong with the level, and what the target cannot represent"""

    bl_idname = "fieldwalk.check_level"
    bl_label = "Check Level"
    needs_level = False

    target: EnumProperty(name="Target", items=TARGET_ITEMS, options={"SKIP_SAVE"})

    def steps(self, context: bpy.types.Context) -> Steps[tuple[str, str]]:
        uid, is_given = context.scene.session_uid, self.properties.is_property_set("target")
        target = TARGETS[self.target] if is_given else chosen_target(context.scene)
        problems = yield from check_scene(context.scene, target)
        show_problems(uid, problems, f"for {target.label}")
        return "WARNING" if problems else "INFO", f"{tally(problems)} for {target.label}"


class FIELDWALK_OT_select_problem(LevelOperator):
    """Show this problem, and select its object"""

    bl_idname = "fieldwalk.select_problem"
    bl_label = "Select Problem"
    needs_level = False
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(name="Index", min=0)

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "" if findings_of(context.scene) else "Check the level first"

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        findings = findings_of(context.scene)
        if not findings or properties.index >= len(findings.rows):
            return ""
        row = findings.rows[properties.index]
        return str(Problem(row.severity, row.place, row.cause, row.cure)).removesuffix(".")

    def run(self, context: bpy.types.Context) -> None:
        findings = context.window_manager.fieldwalk_problems
        if self.index >= len(findings.rows):
            raise InputError("", "There is no such problem", "Check the level again")
        findings.active = self.index
        if not (obj := _object_of(context.scene, findings.rows[self.index])):
            return
        if context.mode != "OBJECT":
            self.report({"WARNING"}, f"Switch to Object Mode to select {obj.name}")
            return
        select_only(context, obj)
        if not obj.visible_get() or not obj.select_get():
            self.report({"WARNING"}, f"{obj.name} is hidden or locked. Find it in the Outliner")


def _object_of(scene: bpy.types.Scene, row: Finding) -> bpy.types.Object | None:
    if not row.subject:
        return scene.objects.get(row.place)
    ids, wanted = object_ids(scene), source_id(row.subject)
    return next((obj for obj in scene.objects if ids.get(obj.session_uid) == wanted), None)


class FIELDWALK_UL_problems(bpy.types.UIList):
    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _findings: Any,
        row: Finding,
        _icon: int,
        _active_data: Any,
        _active_property: str,
        index: int,
    ) -> None:
        layout.alignment, columns = "LEFT", _columns(context) - 3
        layout.operator(
            FIELDWALK_OT_select_problem.bl_idname,
            text=row.name[:columns] + "…" * (len(row.name) > columns),  # Blender cuts the middle.
            icon=_ICONS[row.severity],
            emboss=False,
            translate=False,
        ).index = index


class FIELDWALK_PT_problems(SidebarPanel):
    bl_label = "Problems"
    needs_level = False
    bl_options = {"DEFAULT_CLOSED"}
    bl_order = 80

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        if (findings := findings_of(context.scene)) and findings.rows:
            self.layout.label(text=f"{len(findings.rows)}", icon=_ICONS[findings.rows[0].severity])

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.settings_layout()
        layout.prop(context.scene.fieldwalk_export, "target")
        draw_job_button(layout, FIELDWALK_OT_check_level, icon="VIEWZOOM")
        if not (findings := findings_of(context.scene)):
            return
        col = layout.column(align=True)
        col.label(text=findings.summary, icon="NONE" if findings.rows else "CHECKMARK")
        if len(findings.rows) == MAX_SHOWN:
            col.label(text=f"The first {MAX_SHOWN} are listed", icon="INFO")
        if findings.is_outdated:
            col.label(text="The level has changed since", icon="INFO")
        if findings.rows:
            rows = min(len(findings.rows), 6)
            kind = FIELDWALK_UL_problems.__name__
            layout.template_list(kind, "", findings, "rows", findings, "active", rows=rows)
            _draw_details(layout.box(), findings.rows[findings.active], context)


def _columns(context: bpy.types.Context) -> int:
    """About how many letters fit across a box."""
    return max(12, int((context.region.width / context.preferences.system.ui_scale - 70) / 5.8))


def _draw_details(layout: bpy.types.UILayout, row: Finding, context: bpy.types.Context) -> None:
    for text in (f"{row.place}: {row.cause}", row.cure):
        col = layout.column(align=True)
        col.scale_y = 0.8
        for line in textwrap.wrap(f"{text.rstrip('.')}.", _columns(context)):
            col.label(text=line, translate=False)


class FIELDWALK_PT_budgets(SidebarPanel):
    bl_label = "Budgets"
    needs_level = False
    bl_parent_id = "FIELDWALK_PT_problems"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        col = self.settings_layout().column()
        for name in budgets.NAMES:
            col.prop(context.scene.fieldwalk_budgets, name)

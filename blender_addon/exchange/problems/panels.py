"""The Problems and Budgets panels."""

import textwrap
from typing import Any

import bpy

from blender_addon.core.jobs import draw_job_button
from blender_addon.core.ui.base import SidebarPanel
from blender_addon.exchange.properties import export_of

from .findings import MAX_SHOWN, FindingProperties, findings_of
from .operators import FIELDWALK_OT_check_level, FIELDWALK_OT_select_problem
from .properties import BUDGETS

_ICONS = {"error": "CANCEL", "warning": "ERROR"}


class FIELDWALK_UL_problems(bpy.types.UIList):
    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _findings: Any,
        row: FindingProperties,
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
        layout.prop(export_of(context.scene), "target")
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


def _draw_details(
    layout: bpy.types.UILayout, row: FindingProperties, context: bpy.types.Context
) -> None:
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
        for name in BUDGETS:
            col.prop(context.scene.fieldwalk_budgets, name)

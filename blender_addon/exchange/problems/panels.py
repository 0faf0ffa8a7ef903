"""The Problems and Budgets panels."""

from typing import Any

import bpy

from blender_addon.core.jobs import draw_job_button
from blender_addon.core.ui.base import OPTIMISE, SidebarPanel
from blender_addon.core.ui.widgets import draw_note, letters_across

from .findings import ICONS, MAX_SHOWN, FindingProperties, findings_of
from .operators import (
    FIELDWALK_OT_check_level,
    FIELDWALK_OT_cure_problem,
    FIELDWALK_OT_select_problem,
)
from .properties import BUDGETS
from .remedies import remedy_for


class FIELDWALK_UL_problems(bpy.types.UIList):
    def draw_item(
        self,
        _context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _findings: Any,
        row: FindingProperties,
        _icon: int,
        _active_data: Any,
        _active_property: str,
        index: int,
    ) -> None:
        layout.alignment, columns = "LEFT", letters_across() - 2
        layout.operator(
            FIELDWALK_OT_select_problem.bl_idname,
            text=row.name[:columns] + "…" * (len(row.name) > columns),  # Blender cuts the middle.
            icon=ICONS[row.severity],
            emboss=False,
            translate=False,
        ).index = index


class FIELDWALK_PT_problems(SidebarPanel):
    bl_label = "Problems"
    bl_parent_id = "FIELDWALK_PT_export_level"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        draw_job_button(layout, FIELDWALK_OT_check_level, icon="VIEWZOOM")
        if not (findings := findings_of(context.scene)):
            return
        col = layout.column(align=True)
        is_clean = not (findings.rows or findings.is_outdated)
        col.label(text=findings.summary, icon="CHECKMARK" if is_clean else "NONE")
        if len(findings.rows) == MAX_SHOWN:
            col.label(text=f"The first {MAX_SHOWN} are listed", icon="INFO")
        if findings.is_outdated:
            draw_note(col, "The level has changed, so check it again")
        if findings.rows:
            rows = min(len(findings.rows), 6)
            kind = FIELDWALK_UL_problems.__name__
            layout.template_list(kind, "", findings, "rows", findings, "active", rows=rows)
            _draw_details(layout.box(), findings.rows[findings.active], findings.active)


def _draw_details(layout: bpy.types.UILayout, row: FindingProperties, index: int) -> None:
    for text in (f"{row.place}: {row.cause}", row.cure):
        draw_note(layout, f"{text.rstrip('.')}.", "NONE")
    if remedy := remedy_for(row.cure):
        cure = FIELDWALK_OT_cure_problem.bl_idname
        layout.operator(cure, text=remedy.label, icon="CHECKMARK").index = index


class FIELDWALK_PT_budgets(SidebarPanel):
    bl_label = "Budgets"
    bl_parent_id = OPTIMISE
    bl_order = 1
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        col = self.settings_layout().column()
        for name in BUDGETS:
            col.prop(context.scene.fieldwalk_budgets, name)

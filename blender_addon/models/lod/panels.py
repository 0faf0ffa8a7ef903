"""The active model's lods."""

from typing import Any

import bpy

from blender_addon.core.jobs import draw_job_button
from blender_addon.core.space import Space
from blender_addon.core.ui.widgets import draw_note
from blender_addon.models.panels import ModelSubpanel

from . import status
from .generating import FIELDWALK_OT_generate_lods
from .operators import (
    FIELDWALK_OT_add_lod_level,
    FIELDWALK_OT_bake_lods,
    FIELDWALK_OT_fit_lod_distances,
    FIELDWALK_OT_remove_lod_level,
)
from .preview import FIELDWALK_OT_hide_lods, FIELDWALK_OT_show_lod
from .status import LodStatus


class FIELDWALK_UL_levels(bpy.types.UIList):
    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _settings: Any,
        lod: Any,
        _icon: int,
        _active: Any,
        _active_name: str,
        index: int,
    ) -> None:
        model = status.of_active(context)
        found = _lod_status(model, index)
        split = layout.split(factor=0.62)
        counted = "" if found.triangles is None else f"{found.triangles:,} tris"
        if found.triangles is None and lod.kind == "SIMPLIFIED" and model.triangles:
            counted = f"{round(lod.ratio * model.triangles):,} tris"
        icon = "FILE_REFRESH" if found.is_stale else "ERROR" if found.missed else "CHECKMARK"
        split.active = not found.is_stale
        split.label(text=f"{index + 1}:  {counted}", icon=icon)
        seen = found.seen_from(Space.of(context.scene).metres(lod.distance) / model.scale)
        split.label(text=f"{seen[0]:,.0f} px" if seen else "Not baked" * (found.triangles is None))


def _lod_status(found: status.Status, index: int) -> LodStatus:
    return found.lods[index] if index < len(found.lods) else LodStatus(is_stale=True)


def _length(metres: float) -> str:
    unit, factor = ("m", 1) if metres >= 1 else ("cm", 100) if metres >= 0.01 else ("mm", 1000)
    return f"{metres * factor:.{0 if metres * factor >= 10 else 1}f} {unit}"


class FIELDWALK_PT_levels(ModelSubpanel):
    bl_label = "Levels of Detail"

    def draw(self, context: bpy.types.Context) -> None:
        (layout, settings), found = self.model_layout(context), status.of_active(context)
        if found.triangles:
            split = layout.split(factor=0.56)
            split.label(text=f"Full: {found.triangles:,} tris")
            split.label(text="On Screen" if settings.levels else "")
        if settings.levels:
            self._draw_lods(layout, settings, found)
        else:
            if found.is_adopted:
                layout.label(text=f"Hand-made levels, by name: {len(found.lods)}", icon="INFO")
            row = layout.row(align=True)
            draw_job_button(row, FIELDWALK_OT_generate_lods, icon="MOD_DECIM")
            row.operator(FIELDWALK_OT_add_lod_level.bl_idname, text="", icon="ADD")
        if found.fault:
            draw_note(layout, found.fault, "ERROR")
        if count := len(settings.levels) or len(found.lods):
            _draw_show_buttons(layout, count)
        if any(lod.is_stale for lod in found.lods):
            draw_job_button(layout, FIELDWALK_OT_bake_lods, icon="FILE_REFRESH")

    def _draw_lods(self, layout: bpy.types.UILayout, settings: Any, found: status.Status) -> None:
        row = layout.row()
        row.template_list(
            "FIELDWALK_UL_levels", "", settings, "levels", settings, "active_level", rows=3
        )
        buttons = row.column(align=True)
        buttons.operator(FIELDWALK_OT_add_lod_level.bl_idname, text="", icon="ADD")
        buttons.operator(FIELDWALK_OT_remove_lod_level.bl_idname, text="", icon="REMOVE")
        buttons.separator()
        buttons.operator(FIELDWALK_OT_fit_lod_distances.bl_idname, text="", icon="DRIVER_DISTANCE")
        if settings.active_level >= len(settings.levels):
            return
        lod, column = settings.levels[settings.active_level], layout.column()
        column.prop(lod, "kind")
        if lod.kind != "BILLBOARD":
            column.prop(lod, "object" if lod.kind == "OBJECT" else "ratio")
        column.prop(lod, "distance")
        active = _lod_status(found, settings.active_level)
        _draw_figures(
            layout, active, Space.of(bpy.context.scene).metres(lod.distance) / found.scale
        )
        if active.missed:
            draw_note(layout, active.missed)


def _draw_figures(layout: bpy.types.UILayout, lod: LodStatus, distance: float) -> None:
    if not lod.baked:
        return
    seen, baked = lod.seen_from(distance), lod.baked
    figures = {
        "Image Error": seen and f"{seen[1]:.0f} of 255",
        "Surface Error": not baked.atlas and _length(baked.max_error),
        "Draws": baked.draws,
        "File Size": f"{baked.bytes / 1000:,.0f} kB",
        "Atlas": baked.atlas and baked.atlas.replace("x", " × "),
        "Overdraw": baked.overdraw and f"{baked.overdraw:.1f} layers",
    }
    column = layout.column(align=True)
    column.active = not lod.is_stale
    for name, value in figures.items():
        if value:
            split = column.split(factor=0.5)
            split.label(text=name)
            split.label(text=str(value))


def _draw_show_buttons(layout: bpy.types.UILayout, count: int) -> None:
    row = layout.row(align=True)
    row.label(text="Show")
    for lod in range(1, count + 1):
        row.operator(FIELDWALK_OT_show_lod.bl_idname, text=str(lod)).level = lod
    row.operator(FIELDWALK_OT_show_lod.bl_idname, text="All").side_by_side = True
    row.operator(FIELDWALK_OT_hide_lods.bl_idname, text="", icon="X")


class FIELDWALK_PT_level_options(ModelSubpanel):
    bl_label = "Options"
    bl_parent_id = "FIELDWALK_PT_levels"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.model_layout(context)
        column = layout.column()
        column.prop(settings, "pixel_error")
        column.prop(settings, "hysteresis")
        column.prop(settings, "quality")
        column.prop_search(
            settings, "protect", context.object, "vertex_groups", results_are_suggestions=True
        )
        column.prop(settings, "lock_borders")
        column.prop(settings, "foliage")
        column.prop(settings, "atlas")

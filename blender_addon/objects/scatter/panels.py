"""A scatter's panels."""

from typing import Any

import bpy

from blender_addon.core.ui.base import SidebarPanel
from blender_addon.core.ui.widgets import draw_optional
from engine_runtime.instances.scatter import MAX_DRAWN

from .counts import scatter_counts
from .operators import (
    FIELDWALK_OT_add_scatter,
    FIELDWALK_OT_add_species,
    FIELDWALK_OT_remove_species,
)
from .properties import ROLE


class FIELDWALK_UL_species(bpy.types.UIList):
    def draw_item(
        self,
        _context: Any,
        layout: Any,
        _settings: Any,
        item: Any,
        _icon: int,
        _active: Any,
        _name: str,
    ) -> None:
        source, split = item.model.source, layout.split(factor=0.68)
        name = source.name if source else item.model.id if item.model.kind == "ID" else ""
        split.label(text=name or "None", icon="OBJECT_DATA" if name else "ERROR", translate=False)
        split.prop(item, "weight", text="", emboss=False)


class FIELDWALK_PT_scatter(SidebarPanel):
    bl_label = "Scatter"
    bl_order = 5
    roles = (ROLE,)

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), context.object.fieldwalk_scatter
        row = layout.row()
        row.template_list(
            "FIELDWALK_UL_species", "", settings, "species", settings, "active_species", rows=2
        )
        buttons = row.column(align=True)
        buttons.operator(FIELDWALK_OT_add_species.bl_idname, text="", icon="ADD")
        buttons.operator(FIELDWALK_OT_remove_species.bl_idname, text="", icon="REMOVE")
        if settings.active_species < len(settings.species):
            settings.species[settings.active_species].model.draw(layout)
        _draw_column(layout, settings, "density", "min_spacing", "jitter", "seed")

        shown, key = scatter_counts.of(context.scene), context.object.fieldwalk.id
        layout.label(text=f"{shown.placed[key]:,} instances")
        if lost := shown.placed[key] - shown.drawn[key]:
            column = layout.column(align=True)
            column.alert = True
            column.label(text=f"{lost:,} are not drawn: a level", icon="ERROR")
            column.label(text=f"draws only its first {MAX_DRAWN:,}", icon="BLANK1")


class FIELDWALK_PT_scatter_variation(SidebarPanel):
    bl_label = "Variation"
    bl_parent_id = "FIELDWALK_PT_scatter"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), context.object.fieldwalk_scatter
        _draw_column(layout, settings, "min_scale", "max_scale")
        _draw_column(layout, settings, "min_yaw", "max_yaw")
        _draw_column(layout, settings, "vertical_offset", "align_to_normal")


class FIELDWALK_PT_scatter_limits(SidebarPanel):
    bl_label = "Where It Grows"
    bl_parent_id = "FIELDWALK_PT_scatter"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), context.object.fieldwalk_scatter
        _draw_column(layout, settings, "edge_falloff", "max_slope")
        for name in ("min_height", "max_height"):
            draw_optional(layout, settings, name)
        column = layout.column(heading="Keep Off", align=True)
        for name in ("auto_avoid", "avoid_roads", "avoid_rivers", "margin"):
            column.prop(settings, name)


def _draw_column(layout: bpy.types.UILayout, settings: Any, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        column.prop(settings, name)


def draw_add_menu(layout: bpy.types.UILayout) -> None:
    layout.operator(
        FIELDWALK_OT_add_scatter.bl_idname, text="Scatter", icon="OUTLINER_OB_POINTCLOUD"
    )

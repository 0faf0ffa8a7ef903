"""A scatter's panels."""

from typing import Any

import bpy

from blender_addon.core.ui.base import SelectionPanel, SidebarPanel
from blender_addon.core.ui.widgets import draw_note, draw_optional
from blender_addon.ground.properties.terrain import has_terrain
from blender_addon.models.choice import selected_models
from engine_runtime.instances.scatter import MAX_DRAWN

from .counts import scatter_counts
from .growing import why_bare
from .operators import (
    FIELDWALK_OT_add_scatter,
    FIELDWALK_OT_add_species,
    FIELDWALK_OT_remove_species,
)
from .preview import planting_of
from .properties import ROLE, has_own_rule
from .ready.mixes import MIXES
from .tools import (
    FIELDWALK_OT_paint_scatter,
    FIELDWALK_OT_pick_scatter_instance,
    FIELDWALK_OT_reset_scatter,
)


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
        source, split = item.model.source, layout.split(factor=0.6)
        name = source.name if source else item.model.id if item.model.kind == "ID" else ""
        split.label(text=name or "None", icon="NONE" if name else "ERROR", translate=False)
        split.prop(item, "weight", text="", emboss=False)


class FIELDWALK_PT_scatter(SelectionPanel):
    bl_label = "Scatter"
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
        is_own = settings.rule == "OWN"
        if settings.active_species < len(settings.species):
            settings.species[settings.active_species].model.draw(layout)
            if is_own:
                layout.prop(settings.species[settings.active_species], "draw_distance")
        _draw_column(layout, settings, *["area"] * is_own, "rule")
        if is_own and (name := {"MESH": "surface", "LAYER": "layer_name"}.get(settings.area)):
            layout.prop(settings, name)
        _draw_column(layout, settings, "density", "min_spacing", "jitter", "seed")
        (_draw_own_count if is_own else _draw_engine_count)(layout, context)


def _draw_own_count(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    planting, key = planting_of(context.scene), context.object.fieldwalk.id
    if fault := planting.faults.get(key):
        draw_note(layout, fault, "ERROR")
    elif overview := planting.overviews.get(key):
        count, is_exact = overview.count
        rounded = count if is_exact else int(float(f"{count:.2g}"))
        layout.label(text=f"{'' if is_exact else 'About '}{rounded:,} instances")
        if is_exact and not count:
            draw_note(layout, why_bare(overview.grower)[0], "ERROR")
        elif overview.is_thinned:
            layout.label(text="Go closer to see them all", icon="INFO")
            if planting.is_held_back(overview):
                layout.label(text="Baked levels would show more", icon="BLANK1")


def _draw_engine_count(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    shown, key = scatter_counts.of(context.scene), context.object.fieldwalk.id
    layout.label(text=f"{shown.placed[key]:,} instances")
    if lost := shown.placed[key] - shown.drawn[key]:
        draw_note(
            layout, f"{lost:,} are not drawn: this rule draws {MAX_DRAWN:,} in a level", "ERROR"
        )


class FIELDWALK_PT_scatter_brush(SidebarPanel):
    bl_label = "Brush"
    bl_parent_id = "FIELDWALK_PT_scatter"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return has_own_rule(context.object)

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), context.object.fieldwalk_scatter
        paint, pick = (
            FIELDWALK_OT_paint_scatter.bl_idname,
            FIELDWALK_OT_pick_scatter_instance.bl_idname,
        )
        row = layout.row(align=True)
        row.operator(paint, text="Paint", icon="BRUSH_DATA")
        row.operator(paint, text="Erase", icon="X").erase = True
        _draw_column(layout, settings, "brush_radius", "brush_density", "brush_strength")
        layout.prop(settings, "painted_only")
        row = layout.row(align=True)
        row.operator(pick, text="Remove One")
        row.operator(pick, text="Make Prop").action = "PROP"
        reset = FIELDWALK_OT_reset_scatter.bl_idname
        if settings.dabs:
            layout.operator(reset, text="Clear Paint").what = "PAINT"
        if count := len(settings.removed):
            layout.operator(reset, text=f"Restore {count:,} Removed").what = "REMOVED"


class FIELDWALK_PT_scatter_variation(SidebarPanel):
    bl_label = "Variation"
    bl_parent_id = "FIELDWALK_PT_scatter"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), context.object.fieldwalk_scatter
        _draw_column(layout, settings, "min_scale", "max_scale")
        _draw_column(layout, settings, "min_yaw", "max_yaw")
        if settings.rule == "OWN":
            _draw_column(layout, settings, "clumping", "clump_size")
            _draw_column(layout, settings, "align", "vertical_offset", "sink")
        else:
            _draw_column(layout, settings, "vertical_offset", "align_to_normal")


class FIELDWALK_PT_scatter_limits(SidebarPanel):
    bl_label = "Where It Grows"
    bl_parent_id = "FIELDWALK_PT_scatter"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.settings_layout(), context.object.fieldwalk_scatter
        is_own = settings.rule == "OWN"
        for name, shown in (("layer", "layer_name"), ("region", "region")) if is_own else ():
            row = layout.row(align=True)
            row.prop(settings, shown)
            row.prop(settings, f"invert_{name}", text="", icon="ARROW_LEFTRIGHT")
        if settings.area == "CURVE" or not is_own:
            layout.prop(settings, "edge_falloff")
        _draw_column(layout, settings, *["min_slope"] * is_own, "max_slope")
        for name in ("min_height", "max_height"):
            draw_optional(layout, settings, name)
        column = layout.column(heading="Keep Off", align=True)
        own = ("avoid_props", "avoid_scatters") * is_own
        for name in (*own, "auto_avoid", "avoid_roads", "avoid_rivers", "margin"):
            column.prop(settings, name)


def _draw_column(layout: bpy.types.UILayout, settings: Any, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        column.prop(settings, name)


class FIELDWALK_MT_add_scatter(bpy.types.Menu):
    """Fill an area with ready plants, or with copies of the selected meshes"""

    bl_label = "Scatter"

    def draw(self, context: bpy.types.Context) -> None:
        layout, add = self.layout, FIELDWALK_OT_add_scatter.bl_idname
        chosen, on_terrain = selected_models(context), has_terrain(context.scene)
        for key, mix in MIXES.items():
            row = layout.row()
            row.enabled = on_terrain or context.object in chosen
            text = mix.name if on_terrain else f"{mix.name} on Active Mesh"
            added = row.operator(add, text=text)
            added.mix, added.area = key, "CURVE" if on_terrain else "MESH"
        layout.separator()
        for area, text, fewest in (
            *[("CURVE", "Selected in a Ring", 1), ("TERRAIN", "Selected on Terrain", 1)]
            * on_terrain,
            ("MESH", "Selected on Active Mesh", 2),
        ):
            row = layout.row()
            row.enabled = len(chosen) >= fewest
            row.operator(add, text=text).area = area


def draw_add_menu(layout: bpy.types.UILayout) -> None:
    layout.menu(FIELDWALK_MT_add_scatter.__name__, icon="OUTLINER_OB_POINTCLOUD")

"""The model's Collision panel."""

from collections.abc import Iterator
from typing import Any

import bpy

from blender_addon.models.level_collision import collides_by_meshes
from blender_addon.models.panels import ModelSubpanel
from blender_addon.models.properties import MESH_MODES, ModelProperties, active_block
from blender_addon.models.scene.collision_names import is_collision_only

from .conversion.reading import SolidSummary, findings
from .operators import (
    FIELDWALK_OT_add_collision_box,
    FIELDWALK_OT_find_collision,
    FIELDWALK_OT_remove_collision_box,
    FIELDWALK_OT_use_mesh_collision,
)


class FIELDWALK_PT_collision(ModelSubpanel):
    bl_label = "Collision"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.model_layout(context)
        grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
        grid.use_property_split = False
        for mode in ("AUTO", "MESH", "CONVEX", "NONE", "BOUNDS", "BOXES"):
            grid.prop_enum(settings, "collision", mode)
        if settings.collision == "BOXES":
            draw_box_list(layout, settings)
        if settings.collision not in MESH_MODES:
            return
        column = layout.column(align=True)
        for line in summary(context):
            column.label(text=line, translate=False)
        if collides_by_meshes(context.scene):
            layout.operator(FIELDWALK_OT_find_collision.bl_idname, icon="FILE_REFRESH")
        else:
            layout.operator(FIELDWALK_OT_use_mesh_collision.bl_idname)


def summary(context: bpy.types.Context) -> Iterator[str]:
    """Of the active model, in lines that fit the sidebar."""
    if not collides_by_meshes(context.scene):
        yield from ("This level collides with boxes,", "so the model's box is used")
        return
    if is_collision_only(context.object):
        yield "Only for collision: not drawn"
    block = active_block(context)
    if finding := block and findings.get(block.session_uid):
        yield from _in_words(finding)


def _in_words(found: SolidSummary) -> Iterator[str]:
    yield from found.reasons[:3]
    if len(found.reasons) > 3:
        yield f"and {len(found.reasons) - 3} more"
    if found.is_strewn:
        yield from ("Not solid: many small copies,", "as of grass or pebbles")
    else:
        yield f"{found.triangles:,} solid triangles" if found.triangles else "Nothing is solid"
    if found.leaves:
        yield f"{found.leaves:,} leaf triangles are not"
    if found.passable_width:
        yield from (f"Instances under {found.passable_width:.2g} m", "are walked through")


class FIELDWALK_UL_boxes(bpy.types.UIList):
    def draw_item(
        self,
        _context: Any,
        layout: Any,
        _data: Any,
        item: Any,
        _icon: int,
        _active: Any,
        _name: str,
    ) -> None:
        layout.label(text="{:.3g} × {:.3g} × {:.3g}".format(*item.size), icon="CUBE")


def draw_box_list(layout: bpy.types.UILayout, settings: ModelProperties) -> None:
    row = layout.row()
    row.template_list("FIELDWALK_UL_boxes", "", settings, "boxes", settings, "active_box", rows=2)
    buttons = row.column(align=True)
    buttons.operator(FIELDWALK_OT_add_collision_box.bl_idname, text="", icon="ADD")
    buttons.operator(FIELDWALK_OT_remove_collision_box.bl_idname, text="", icon="REMOVE")
    if settings.active_box < len(settings.boxes):
        for name in ("center", "size", "rotation"):
            layout.prop(settings.boxes[settings.active_box], name)

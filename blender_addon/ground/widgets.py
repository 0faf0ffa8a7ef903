"""Pieces of the ground's panels."""

import bpy

from blender_addon.core.ui.base import BUILD, SidebarPanel
from blender_addon.core.ui.widgets import draw_note, draw_optional

from .current import tracker_of
from .properties.style import COLOURS, StyleProperties
from .properties.terrain import has_terrain

_ROWS = 7


class GroundPanel(SidebarPanel):
    """A part of Build that needs terrain."""

    bl_parent_id = BUILD
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and has_terrain(context.scene)


def draw_order(layout: bpy.types.UILayout, context: bpy.types.Context, role: str) -> None:
    """The objects of one role, from first applied to last, around the active one."""
    listed = tracker_of(context.scene).objects(role)
    if not listed:
        return
    active = listed.index(context.object) if context.object in listed else 0
    first = max(0, min(active - _ROWS // 2, len(listed) - _ROWS))
    row = layout.row()
    column = row.box().column(align=True)
    for number, obj in enumerate(listed[first : first + _ROWS], first + 1):
        is_active = obj == context.object
        column.operator(
            "fieldwalk.select_listed",
            text=f"{number}  {obj.name}",
            translate=False,
            emboss=is_active,
            depress=is_active,
        ).name = obj.name
    if len(listed) > _ROWS:
        column.label(text=f"{len(listed)} in all")
    buttons = row.column(align=True)
    buttons.enabled = context.object in listed
    for direction in ("UP", "DOWN"):
        move = buttons.operator("fieldwalk.move_in_order", text="", icon=f"TRIA_{direction}")
        move.direction = direction


def draw_object_problems(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    for problem in tracker_of(context.scene).problems():
        if problem.place == context.object.name:
            draw_note(layout, f"{problem.cause}. {problem.cure}", "ERROR")


def draw_style(layout: bpy.types.UILayout, style: StyleProperties) -> None:
    layout.prop(style, "material")
    column = layout.column(align=True)
    for name in COLOURS:
        draw_optional(column, style, name)

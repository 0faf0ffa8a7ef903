"""Pieces of panels: folding sections, optional values, and lists that can grow and shrink."""

import textwrap
from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty

from blender_addon.core.properties.mirror import scale_defaults
from blender_addon.core.space import Space

from .base import LevelOperator

_OWNER = "fieldwalk_rows_owner"


def section(
    layout: bpy.types.UILayout, key: str, label: str, *, switch: tuple[Any, str] | None = None
) -> bpy.types.UILayout | None:
    """None while it is folded, as it is at first."""
    header, body = layout.panel(f"fieldwalk_{key}", default_closed=True)
    header.use_property_split = False
    if switch:
        header.prop(*switch, text="")
    header.label(text=label)
    if body and switch:
        body.active = getattr(*switch)
    return body


def letters_across() -> int:
    """About how many fit in a row of the sidebar, beside an icon."""
    context = bpy.context
    return max(16, int(context.region.width / context.preferences.system.ui_scale - 80) // 6)


def button_grid(layout: bpy.types.UILayout) -> bpy.types.UILayout:
    """Three across, or two where their names would be cut off."""
    columns = 3 if letters_across() >= 31 else 2
    return layout.grid_flow(row_major=True, columns=columns, even_columns=True, align=True)


def draw_note(layout: bpy.types.UILayout, text: str, icon: str = "INFO") -> None:
    """Wrapped to the sidebar's width."""
    column, indent = layout.column(align=True), "NONE" if icon == "NONE" else "BLANK1"
    column.scale_y, column.alert = 0.8, icon == "ERROR"
    for index, line in enumerate(textwrap.wrap(text, letters_across())):
        column.label(text=line, icon=indent if index else icon, translate=False)


def draw_properties(layout: bpy.types.UILayout, group: Any, *names: str) -> None:
    """The named ones, or else all the group's own plain values."""
    properties, column = group.bl_rna.properties, layout.column()
    plain = (key for key in type(group).__annotations__ if properties[key].type != "POINTER")
    for name in names or plain:
        column.prop(group, name)


def draw_optional(
    layout: bpy.types.UILayout, group: Any, name: str, *, switch: str = "", heading: str = ""
) -> None:
    """A value with its checkbox before it. That is `use_<name>`, unless `switch` names another."""
    switch = switch or f"use_{name}"
    row = layout.row(heading=heading or group.bl_rna.properties[name].name, align=True)
    row.prop(group, switch, text="")
    sub = row.row()
    sub.active = getattr(group, switch)
    sub.prop(group, name, text="")


def draw_add_row(layout: bpy.types.UILayout, owner: Any, rows: str, text: str = "") -> None:
    layout.context_pointer_set(_OWNER, owner)
    layout.operator(FIELDWALK_OT_add_row.bl_idname, text=text, icon="ADD").rows = rows


def draw_remove_row(
    layout: bpy.types.UILayout, owner: Any, rows: str, index: int, icon: str = "X"
) -> None:
    layout.context_pointer_set(_OWNER, owner)
    button = layout.operator(FIELDWALK_OT_remove_row.bl_idname, text="", icon=icon)
    button.rows, button.index = rows, index


def draw_rows(
    layout: bpy.types.UILayout, owner: Any, rows: str, *names: str, add: str = "Add"
) -> None:
    """A short list, with these properties of each row side by side."""
    column = layout.column(align=True)
    column.use_property_split = False
    for index, item in enumerate(getattr(owner, rows)):
        row = column.row(align=True)
        for name in names:
            is_number = item.bl_rna.properties[name].type == "FLOAT"
            row.prop(item, name, **{} if is_number else {"text": ""})
        draw_remove_row(row, owner, rows, index)
    draw_add_row(column, owner, rows, add)


def draw_list(layout: bpy.types.UILayout, owner: Any, rows: str, presets: str = "") -> Any:
    """A list of named rows, whose place is in `active_<rows>`. Gives the active row, if any.

    `presets` is an operator with a `preset` to add by.
    """
    row, items, index = layout.row(), getattr(owner, rows), getattr(owner, f"active_{rows}")
    row.template_list(
        "UI_UL_list", f"fieldwalk_{rows}", owner, rows, owner, f"active_{rows}", rows=2
    )
    column = row.column(align=True)
    if presets:
        column.operator_menu_enum(presets, "preset", text="", icon="ADD")
    else:
        draw_add_row(column, owner, rows)
    sub = column.column(align=True)
    sub.enabled = index < len(items)
    draw_remove_row(sub, owner, rows, index, "REMOVE")
    return items[index] if sub.enabled else None


def add_row(scene: bpy.types.Scene, owner: Any, rows: str) -> Any:
    row = getattr(owner, rows).add()
    scale_defaults(row, Space.of(scene))
    if first_name := getattr(row, "first_name", ""):
        row.name = first_name
    _activate(owner, rows, len(getattr(owner, rows)) - 1)
    return row


def _activate(owner: Any, rows: str, index: int) -> None:
    if hasattr(owner, f"active_{rows}"):
        setattr(owner, f"active_{rows}", index)


class _RowOperator(LevelOperator):
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        owner = getattr(context, _OWNER, None)
        return "" if owner and owner.id_data.is_editable else "The list cannot be changed"


class FIELDWALK_OT_add_row(_RowOperator):
    """Add one to the list"""

    bl_idname = "fieldwalk.add_row"
    bl_label = "Add"

    rows: StringProperty()

    def run(self, context: bpy.types.Context) -> None:
        add_row(context.scene, getattr(context, _OWNER), self.rows)


class FIELDWALK_OT_remove_row(_RowOperator):
    """Remove this from the list"""

    bl_idname = "fieldwalk.remove_row"
    bl_label = "Remove"

    rows: StringProperty()
    index: IntProperty()

    def run(self, context: bpy.types.Context) -> None:
        owner = getattr(context, _OWNER)
        getattr(owner, self.rows).remove(self.index)
        _activate(owner, self.rows, min(self.index, len(getattr(owner, self.rows)) - 1))

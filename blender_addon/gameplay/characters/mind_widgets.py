"""Needs, activities and interrupts in a panel, for the level and for one character alike."""

from collections.abc import Iterator
from typing import Any

import bpy

from blender_addon.core.ui.widgets import draw_add_row, draw_properties, draw_remove_row, draw_rows

_CURVE_SETTINGS = {
    "LINEAR": ("from_", "to"),
    "QUADRATIC": ("from_", "to", "exponent"),
    "THRESHOLD": ("at", "value"),
    "LOGISTIC": ("from_", "to", "at", "steepness"),
    "EXPONENTIAL": ("from_", "to", "steepness"),
}


def draw_boxes(
    layout: bpy.types.UILayout, owner: Any, rows: str, title: str = "name", fold: str = ""
) -> Iterator[tuple[bpy.types.UILayout, Any]]:
    """A box for each row, headed by one of its properties. With a `fold` key, the open ones."""
    for index, item in enumerate(getattr(owner, rows)):
        box = layout.box()
        key = f"fieldwalk_{fold}_{rows}_{index}"
        header, body = box.panel(key, default_closed=True) if fold else (box, box)
        row = header.row(align=True)
        row.use_property_split = False
        row.prop(item, title, text="")
        draw_remove_row(row, owner, rows, index)
        if body:
            yield body, item


def draw_refills(layout: bpy.types.UILayout, owner: Any, add: str) -> None:
    draw_rows(layout, owner, "refills", "name", "value", add=add)


def draw_mind(layout: bpy.types.UILayout, mind: Any, key: str) -> None:
    layout.label(text="Needs")
    for box, need in draw_boxes(layout, mind, "needs", fold=key):
        draw_properties(box, need, "rate", "start", "max", "min", "mood_weight")
    draw_add_row(layout, mind, "needs", "Add Need")
    layout.label(text="Activities")
    for box, option in draw_boxes(layout, mind, "options", fold=key):
        box.prop(option, "base")
        for inner, term in draw_boxes(box, option, "terms", "need"):
            draw_properties(inner, term, "weight", "curve", *_CURVE_SETTINGS[term.curve], "invert")
        draw_add_row(box, option, "terms", "Add Need to Score")
    draw_add_row(layout, mind, "options", "Add Activity")
    for box, interrupt in draw_boxes(layout, mind, "interrupts", "need"):
        draw_properties(box, interrupt, "when", "at", "option")
    draw_add_row(layout, mind, "interrupts", "Add Interrupt")
    draw_properties(layout, mind, "fallback", "reach")

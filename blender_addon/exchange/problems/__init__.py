"""Checking a level: the Problems panel and the budgets."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.exchange import background

from . import conversion, findings, operators, panels, properties


def _stop() -> None:
    findings.forget()
    background.forget()


FEATURE = Feature(
    classes=classes_in(properties, findings, operators, panels),
    properties=(
        (bpy.types.Scene, "fieldwalk_budgets", PointerProperty(type=properties.BudgetProperties)),
        (
            bpy.types.WindowManager,
            "fieldwalk_problems",
            PointerProperty(type=findings.FindingsProperties),
        ),
    ),
    on_edit=findings.note_edits,
    read=conversion.read,
    restore=conversion.restore,
    stop=_stop,
)

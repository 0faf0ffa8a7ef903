"""Roads, trails, rivers and ramps. The terrain feature reads and restores them with the ground."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import drawing, operators, panels, properties


def _draw_add_menu(layout: bpy.types.UILayout) -> None:
    for preset, name, _, icon, _ in properties.PRESET_ITEMS:
        layout.operator("fieldwalk.add_road", text=name, icon=icon).preset = preset


FEATURE = Feature(
    classes=classes_in(properties, operators, drawing, panels),
    properties=(
        (bpy.types.Object, "fieldwalk_road", PointerProperty(type=properties.RoadProperties)),
    ),
    add_menu=_draw_add_menu,
)

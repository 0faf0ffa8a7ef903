"""Closed curves filled with instances by the engine's rule."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import conversion, operators, panels, properties

FEATURE = Feature(
    classes=classes_in(properties, operators, panels),
    properties=(
        (bpy.types.Object, "fieldwalk_scatter", PointerProperty(type=properties.ScatterProperties)),
    ),
    add_menu=panels.draw_add_menu,
    read=conversion.read,
    restore=conversion.restore,
)

"""The level as a whole: New Level and the Add menu."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import operators, panels, properties

FEATURE = Feature(
    classes=classes_in(properties, operators, panels),
    properties=(
        (bpy.types.Scene, "fieldwalk", PointerProperty(type=properties.LevelProperties)),
        (bpy.types.Object, "fieldwalk", PointerProperty(type=properties.ObjectProperties)),
    ),
    menus=(("VIEW3D_MT_add", panels.draw_add_menu),),
)

"""The level as a whole: New Level, the sun and the sky."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import conversion, operators, panels, properties

FEATURE = Feature(
    classes=classes_in(properties, operators, panels),
    properties=(
        (bpy.types.Scene, "fieldwalk", PointerProperty(type=properties.LevelProperties)),
        (bpy.types.Object, "fieldwalk", PointerProperty(type=properties.ObjectProperties)),
    ),
    menus=(("VIEW3D_MT_add", panels.draw_add_menu),),
    start_level=conversion.start,
    read=conversion.read,
    restore=conversion.restore,
)

"""File > Import: a level folder or the engine's JSON, as editable objects."""

import bpy
from bpy.props import StringProperty

from blender_addon.core.feature import Feature, classes_in

from . import operators, unknown_keys

FEATURE = Feature(
    classes=classes_in(operators),
    properties=((bpy.types.Scene, "fieldwalk_unknown_keys", StringProperty(options={"HIDDEN"})),),
    menus=(("TOPBAR_MT_file_import", operators.draw_menu_entry),),
    read=unknown_keys.read,
    restore=unknown_keys.restore,
)

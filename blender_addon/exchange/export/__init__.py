"""Writing the level folder from Blender."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.exchange import properties

from . import on_save, operators, panels

FEATURE = Feature(
    classes=classes_in(properties, operators, panels),
    properties=(
        (bpy.types.Scene, "fieldwalk_export", PointerProperty(type=properties.ExportProperties)),
    ),
    handlers=(("save_post", on_save.after_saving),),
    menus=(("TOPBAR_MT_file_export", panels.draw_menu_entry),),
)

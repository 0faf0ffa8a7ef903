"""Markers, trigger volumes, and the other items of the engine's scene document."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.terrain.paths import path_readers

from . import build, interface, overlay, properties, read

path_readers[properties.PATH] = read.read_paths

FEATURE = Feature(
    classes=classes_in(properties, interface),
    properties=(
        (bpy.types.Object, "fieldwalk_item", PointerProperty(type=properties.ItemSettings)),
    ),
    overlays=(overlay.draw,),
    add_menu=interface.draw_add_menu,
    read=read.read,
    restore=build.restore,
)

"""Markers, trigger volumes, and the other items of the engine's scene document."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import operators, overlay, panels, properties
from .conversion import reading, restoring

FEATURE = Feature(
    classes=classes_in(properties, operators, panels),
    properties=(
        (bpy.types.Object, "fieldwalk_item", PointerProperty(type=properties.ItemProperties)),
    ),
    overlays=(overlay.draw,),
    add_menu=panels.draw_add_menu,
    read=reading.read,
    read_paths=(properties.PATH, reading.read_paths),
    restore=restoring.restore,
)

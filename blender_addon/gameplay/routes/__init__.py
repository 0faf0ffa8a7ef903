"""Routes: curves that cars and characters follow, as they can a road."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import conversion, interface, overlay

FEATURE = Feature(
    classes=classes_in(interface),
    properties=(
        (bpy.types.Object, "fieldwalk_route", PointerProperty(type=interface.RouteSettings)),
    ),
    overlays=(overlay.draw_selected,),
    add_menu=interface.draw_add_menu,
    read=conversion.read,
    restore=conversion.restore,
)

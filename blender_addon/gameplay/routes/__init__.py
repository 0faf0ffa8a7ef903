"""Routes: curves that cars and characters follow, as they can a road."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import conversion, operators, overlay, panels, properties

FEATURE = Feature(
    classes=classes_in(properties, operators, panels),
    properties=(
        (bpy.types.Object, "fieldwalk_route", PointerProperty(type=properties.RouteProperties)),
    ),
    overlays=(overlay.draw_selected,),
    read=conversion.read,
    restore=conversion.restore,
)

"""Cars that drive roads and routes, and Test Drive."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import conversion, operators, panels, test_drive
from .properties import cars, tuning

FEATURE = Feature(
    classes=classes_in(tuning, cars, operators, test_drive, panels),
    properties=(
        (bpy.types.Object, "fieldwalk_car", PointerProperty(type=cars.CarProperties)),
        (bpy.types.Scene, "fieldwalk_traffic", PointerProperty(type=cars.TrafficProperties)),
    ),
    overlays=(test_drive.draw_overlay,),
    read=conversion.read,
    restore=conversion.restore,
)

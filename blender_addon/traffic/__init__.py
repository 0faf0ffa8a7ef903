"""Cars that drive roads and routes, and Test Drive."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature

from . import conversion, operators, panels, properties, trials, tuning

FEATURE = Feature(
    classes=(
        *tuning.CLASSES,
        *properties.CLASSES,
        *operators.CLASSES,
        *trials.CLASSES,
        *panels.CLASSES,
    ),
    properties=(
        (bpy.types.Object, "fieldwalk_car", PointerProperty(type=properties.CarSettings)),
        (bpy.types.Scene, "fieldwalk_traffic", PointerProperty(type=properties.TrafficSettings)),
    ),
    overlays=(trials.draw_overlay,),
    add_menu=operators.draw_add_menu,
    read=conversion.read,
    restore=conversion.restore,
    stop=trials.results.clear,
)

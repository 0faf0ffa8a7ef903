"""Cars that drive roads and routes, and Test Drive."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import conversion, operators, panels, properties, trials, tuning

FEATURE = Feature(
    classes=classes_in(tuning, properties, operators, trials, panels),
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

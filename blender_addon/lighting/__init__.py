"""Lamps, the World, haze and colour management."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import panels, properties, reading, restoring

FEATURE = Feature(
    classes=classes_in(properties, panels),
    properties=(
        (
            bpy.types.Scene,
            "fieldwalk_lighting",
            PointerProperty(type=properties.LightingProperties),
        ),
    ),
    upgrades=((2, properties.choose_sun_and_sky_unless_chosen),),
    start_level=restoring.start,
    read=reading.read,
    restore=restoring.restore,
)

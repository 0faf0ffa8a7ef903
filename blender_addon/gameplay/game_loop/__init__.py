"""The game loop: pickups, banks, hazards, changes, abilities and targets."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import conversion, operators
from .panels import objects, scene
from .properties import combat, shots
from .properties import objects as object_settings
from .properties import scene as scene_settings

_OF_OBJECTS = {
    "fieldwalk_pickup": object_settings.PickupProperties,
    "fieldwalk_target": object_settings.TargetProperties,
    "fieldwalk_loop_volume": object_settings.LoopVolumeProperties,
}

FEATURE = Feature(
    classes=classes_in(
        shots,
        combat,
        object_settings,
        scene_settings,
        operators,
        objects,
        scene,
    ),
    properties=(
        *(
            (bpy.types.Object, name, PointerProperty(type=kind))
            for name, kind in _OF_OBJECTS.items()
        ),
        (bpy.types.Scene, "fieldwalk_loop", PointerProperty(type=scene_settings.LoopProperties)),
    ),
    read=conversion.read,
    restore=conversion.restore,
)

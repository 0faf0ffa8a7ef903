"""Props: the scene's ordinary objects, dropping them to the ground, and repeats along curves."""

import bpy
from bpy.props import PointerProperty

from ..core.feature import Feature
from . import placing, properties, restore

FEATURE = Feature(
    classes=properties.CLASSES,
    properties=(
        (bpy.types.Object, "fieldwalk_prop", PointerProperty(type=properties.PropSettings)),
        (bpy.types.Object, "fieldwalk_repeat", PointerProperty(type=properties.RepeatSettings)),
    ),
    read=placing.read,
    restore=restore.restore,
)

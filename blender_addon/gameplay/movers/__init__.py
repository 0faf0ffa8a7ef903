"""Movers: objects whose keyframed transforms play."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.models import mover_settings

from . import panels, reading, restoring

FEATURE = Feature(
    classes=classes_in(mover_settings, panels),
    properties=(
        (bpy.types.Object, "fieldwalk_mover", PointerProperty(type=mover_settings.MoverProperties)),
    ),
    read=reading.read,
    restore=restoring.restore,
)

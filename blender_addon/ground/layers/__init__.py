"""The ground's layers."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.ground.properties import layers

from . import conversion, operators, painting, panels

FEATURE = Feature(
    classes=classes_in(layers, operators, painting, panels),
    properties=(
        (bpy.types.Scene, "fieldwalk_layers", PointerProperty(type=layers.LayersProperties)),
    ),
    handlers=(("save_pre", painting.pack_paint),),
    on_edit=painting.note_edits,
    on_reload=painting.timer.start,
    start_level=conversion.start,
    read=conversion.read,
    restore=conversion.restore,
)

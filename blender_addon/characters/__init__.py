"""Characters, their clips and needs, and the places that they go to."""

import bpy
from bpy.props import PointerProperty, StringProperty

from blender_addon.core.feature import Feature, classes_in

from . import adding, editing, mind_properties, overlay, panels, properties, reading, restoring

_GROUPS = (
    (bpy.types.Scene, "fieldwalk_characters", properties.CharactersForm),
    (bpy.types.Object, "fieldwalk_character", properties.CharacterForm),
    (bpy.types.Object, "fieldwalk_rig", properties.RigForm),
    (bpy.types.Object, "fieldwalk_place", mind_properties.PlaceForm),
)

FEATURE = Feature(
    classes=classes_in(mind_properties, properties, adding, editing, panels),
    properties=(
        *((owner, name, PointerProperty(type=kind)) for owner, name, kind in _GROUPS),
        (bpy.types.Action, "fieldwalk_clip", StringProperty(options={"HIDDEN"})),
    ),
    overlays=(overlay.draw_ranges,),
    add_menu=panels.draw_add_menu,
    read=reading.read,
    restore=restoring.restore,
)

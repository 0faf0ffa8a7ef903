"""Characters, their clips and needs, and the places that they go to."""

import bpy
from bpy.props import PointerProperty, StringProperty

from blender_addon.core.feature import Feature

from . import adding, editing, mind_properties, overlay, panels, properties, reading, restoring

_GROUPS = (
    (bpy.types.Scene, "fieldwalk_characters", properties.CharactersForm),
    (bpy.types.Object, "fieldwalk_character", properties.CharacterForm),
    (bpy.types.Object, "fieldwalk_rig", properties.RigForm),
    (bpy.types.Object, "fieldwalk_place", mind_properties.PlaceForm),
)

FEATURE = Feature(
    classes=(
        *mind_properties.CLASSES,
        *properties.CLASSES,
        *adding.CLASSES,
        *editing.CLASSES,
        *panels.CLASSES,
    ),
    properties=(
        *((owner, name, PointerProperty(type=kind)) for owner, name, kind in _GROUPS),
        (bpy.types.Action, "fieldwalk_clip", StringProperty(options={"HIDDEN"})),
    ),
    overlays=(overlay.draw_ranges,),
    add_menu=panels.draw_add_menu,
    read=reading.read,
    restore=restoring.restore,
)

"""Characters, their clips and needs, and the places that they go to."""

import bpy
from bpy.props import PointerProperty, StringProperty

from blender_addon.core.feature import Feature, classes_in

from . import overlay, panels
from .conversion import reading, restoring
from .operators import adding, editing
from .properties import characters, mind

_GROUPS = (
    (bpy.types.Scene, "fieldwalk_characters", characters.CharactersProperties),
    (bpy.types.Object, "fieldwalk_character", characters.CharacterProperties),
    (bpy.types.Object, "fieldwalk_rig", characters.RigProperties),
    (bpy.types.Object, "fieldwalk_place", mind.PlaceProperties),
)

FEATURE = Feature(
    classes=classes_in(mind, characters, adding, editing, panels),
    properties=(
        *((owner, name, PointerProperty(type=kind)) for owner, name, kind in _GROUPS),
        (bpy.types.Action, "fieldwalk_clip", StringProperty(options={"HIDDEN"})),
    ),
    overlays=(overlay.draw_ranges,),
    read=reading.read,
    restore=restoring.restore,
)

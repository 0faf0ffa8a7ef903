"""Authoring levels of detail: choosing them, baking them and looking at them."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import generating, level_settings, operators, panels, preview, status

FEATURE = Feature(
    classes=classes_in(level_settings, generating, operators, preview, panels),
    properties=(
        (
            bpy.types.Scene,
            "fieldwalk_lods",
            PointerProperty(type=level_settings.LevelLodProperties),
        ),
    ),
    handlers=(("save_pre", preview.clear_all),),
    on_edit=status.note_edits,
    upgrades=((2, level_settings.ignore_scale_unless_chosen),),
    read=level_settings.read,
    restore=level_settings.restore,
)

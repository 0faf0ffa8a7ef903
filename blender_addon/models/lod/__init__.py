"""Authoring levels of detail: choosing them, baking them and looking at them."""

from blender_addon.core.feature import Feature, classes_in

from . import operators, panels, preview, status

FEATURE = Feature(
    classes=classes_in(operators, preview, panels),
    handlers=(("save_pre", preview.clear_all),),
    on_edit=status.note_edits,
)

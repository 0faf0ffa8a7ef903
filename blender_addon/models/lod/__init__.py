"""Authoring levels of detail: choosing them, baking them and looking at them."""

from blender_addon.core.feature import Feature, classes_in

from . import operators, panels, preview, status

FEATURE = Feature(
    classes=classes_in(operators, preview, panels),
    handlers=(("depsgraph_update_post", status.on_update), ("save_pre", preview.clear_all)),
    stop=status.stop,
)

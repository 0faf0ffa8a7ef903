"""Authoring levels of detail: choosing them, baking them and looking at them."""

from blender_addon.core.feature import Feature

from . import baking, levels, panels, preview, status

FEATURE = Feature(
    classes=(*levels.CLASSES, *baking.CLASSES, *preview.CLASSES, *panels.CLASSES),
    handlers=(("depsgraph_update_post", status.on_update), ("save_pre", preview.clear_all)),
    stop=status.stop,
)

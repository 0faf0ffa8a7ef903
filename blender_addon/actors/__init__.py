"""What cars, pickups and targets share: a chosen model or a stand-in, in the scene and in play."""

from blender_addon.core.feature import Feature, classes_in

from . import layouts, placing

FEATURE = Feature(
    classes=classes_in(layouts), handlers=(("depsgraph_update_post", placing.refresh_changed),)
)

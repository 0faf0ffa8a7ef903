"""What cars, pickups and targets share: a chosen model or a stand-in, in the scene and in play."""

from blender_addon.core.feature import Feature, classes_in
from blender_addon.core.ui import widgets

from . import stand_in_objects

FEATURE = Feature(
    classes=classes_in(widgets),
    on_edit=stand_in_objects.refresh_edited,
)

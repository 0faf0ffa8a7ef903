"""Turns a scene into a level: terrain that buries nothing, and a spawn where there is room."""

from blender_addon.core.feature import Feature, classes_in

from . import operators, setting_up

FEATURE = Feature(
    classes=classes_in(operators),
    adopt_scene=setting_up.make_level,
    start_level=setting_up.start_level,
)

"""Turns a scene into a level: terrain that buries nothing, and a spawn where there is room."""

from blender_addon.core.feature import Feature

from . import operators, panels, setting_up

FEATURE = Feature(classes=(*operators.CLASSES, *panels.CLASSES), start_level=setting_up.start_level)

"""Markers, trigger volumes, and the other items of the engine's scene document."""

import bpy
from bpy.props import PointerProperty, StringProperty

from ..core.feature import Feature
from . import build, properties, read

FEATURE = Feature(
    classes=properties.CLASSES,
    properties=(
        (bpy.types.Object, "fieldwalk_item", PointerProperty(type=properties.ItemSettings)),
        # As JSON, the keys of an imported document that we do not know.
        (bpy.types.Scene, "fieldwalk_document_extra", StringProperty(options={"HIDDEN"})),
    ),
    start_level=build.start_level,
    read=read.read,
    restore=build.restore,
)

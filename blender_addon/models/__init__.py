"""Meshes and collections as models: their identity, their files and their settings."""

import bpy
from bpy.props import CollectionProperty, PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import boxes, catalog, choice, gizmos, panels, restore, settings

FEATURE = Feature(
    classes=classes_in(settings, choice, panels, boxes, gizmos),
    overlays=(boxes.draw_boxes,),
    properties=(
        *(
            (
                getattr(bpy.types, owner),
                "fieldwalk_model",
                PointerProperty(type=settings.ModelSettings),
            )
            for owner in settings.OWNERS
        ),
        (bpy.types.Scene, "fieldwalk_linked_models", CollectionProperty(type=settings.LinkedModel)),
    ),
    while_reading=catalog.keep_up_to_date,
    read=catalog.read,
    restore=restore.restore,
)

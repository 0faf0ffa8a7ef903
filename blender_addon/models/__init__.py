"""Meshes and collections as models: their identity, their files and their settings."""

import bpy
from bpy.props import CollectionProperty, PointerProperty

from blender_addon.core.feature import Feature

from . import boxes, catalog, choice, gizmos, panels, restore, settings

FEATURE = Feature(
    classes=(
        *settings.CLASSES,
        choice.ModelChoice,
        *panels.CLASSES,
        *boxes.CLASSES,
        *gizmos.CLASSES,
    ),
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
    read=catalog.read,
    restore=restore.restore,
)

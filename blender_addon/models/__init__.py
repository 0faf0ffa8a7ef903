"""Meshes and collections as models: their identity, their files and their settings."""

import bpy
from bpy.props import CollectionProperty, PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import choice, operators, panels, properties
from .conversion import reading, restoring
from .materials import panels as material_panels
from .materials import properties as materials

FEATURE = Feature(
    classes=classes_in(properties, materials, choice, operators, panels, material_panels),
    properties=(
        *(
            (
                getattr(bpy.types, owner),
                "fieldwalk_model",
                PointerProperty(type=properties.ModelProperties),
            )
            for owner in properties.OWNERS
        ),
        (
            bpy.types.Scene,
            "fieldwalk_linked_models",
            CollectionProperty(type=properties.LinkedModelProperties),
        ),
        (
            bpy.types.Scene,
            "fieldwalk_baking",
            PointerProperty(type=materials.LevelMaterialProperties),
        ),
        (
            bpy.types.Material,
            "fieldwalk_material",
            PointerProperty(type=materials.MaterialProperties),
        ),
    ),
    while_reading=reading.keep_up_to_date,
    read=reading.read,
    restore=restoring.restore,
)

"""The settings for baking materials: the level's, and each material's."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from blender_addon.models.tagging import reporting_changes

PANEL = "Materials"  # Ends the cures that name one of these settings.


@reporting_changes
class LevelMaterialProperties(bpy.types.PropertyGroup):
    bake: BoolProperty(
        name="Bake Materials",
        description="Bake into textures what glTF cannot say. If off, each gets its nearest look",
        default=True,
    )
    density: FloatProperty(
        name="Pixels per Metre",
        description="How fine the baked textures are. A model can have its own",
        default=128,
        min=1,
        max=8192,
        precision=0,
    )
    largest: EnumProperty(
        name="Largest",
        description="The most pixels along a side of a baked texture",
        items=[(str(1 << power), f"{1 << power} px", "") for power in range(8, 14)],
        default="2048",
    )


@reporting_changes
class MaterialProperties(bpy.types.PropertyGroup):
    bake: BoolProperty(
        name="Bake",
        description="Bake into textures what glTF cannot say. If off, it gets its nearest look",
        default=True,
    )


def level_materials_of(scene: bpy.types.Scene) -> LevelMaterialProperties:
    return scene.fieldwalk_baking


def material_settings_of(material: bpy.types.Material) -> MaterialProperties:
    return material.fieldwalk_material


def is_baked(scene: bpy.types.Scene, material: bpy.types.Material) -> bool:
    """If it needs to be."""
    return bool(scene.fieldwalk_baking.bake and material.fieldwalk_material.bake)

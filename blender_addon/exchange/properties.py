"""Where and how a scene is exported. Check and play follow its target too."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty

from engine_runtime.errors import InputError
from exporters.options import TERRAIN_ERROR, GltfOptions
from exporters.registry import TARGETS
from exporters.target import ExportTarget

TARGET_ITEMS = [(target.name, target.label, target.description) for target in TARGETS.values()]


class ExportProperties(bpy.types.PropertyGroup):
    directory: StringProperty(
        name="Folder",
        description="The level folder. Files in it that Fieldwalk did not write are left alone",
        default="//level/",
        subtype="DIR_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    target: EnumProperty(
        name="Target", description="The engine to check and export for", items=TARGET_ITEMS
    )
    on_save: BoolProperty(name="Export on Save", description="Export whenever the file is saved")
    max_texture_size: EnumProperty(
        name="Textures Up To",
        description="Halve each texture of the level until it is no wider",
        items=[("0", "Any Size", ""), *((f"{2**n}", f"{2**n} px", "") for n in range(7, 14))],
    )
    compress: BoolProperty(
        name="Compress",
        description="Make every GLB smaller. The reader must know EXT_meshopt_compression",
    )
    instancing: BoolProperty(
        name="GPU Instancing",
        description="Batch each model's placements. The reader must know EXT_mesh_gpu_instancing",
    )
    lods: BoolProperty(
        name="Levels of Detail",
        description="Put the lower levels into level.glb too, for readers that know MSFT_lod",
    )
    collision: BoolProperty(
        name="Collision Shapes",
        description="Put all that is solid into level.glb too, as a second scene",
    )
    terrain_tiles: BoolProperty(
        name="Terrain Tiles", description="Draw the terrain of level.glb as simplified tiles"
    )
    terrain_error: FloatProperty(
        name="Within (m)",
        description="How many metres the tiles may lie above or below the ground",
        default=TERRAIN_ERROR,
        min=0.001,
        max=1000,
        soft_max=1,
        step=1,
        precision=3,
    )


def export_of(scene: bpy.types.Scene) -> ExportProperties:
    return scene.fieldwalk_export


def chosen_target(scene: bpy.types.Scene) -> ExportTarget:
    return TARGETS[scene.fieldwalk_export.target]


def chosen_options(scene: bpy.types.Scene, target: ExportTarget) -> GltfOptions:
    settings = scene.fieldwalk_export
    largest = int(settings.max_texture_size) or None
    if not target.takes_gltf_options:
        return GltfOptions(max_texture_size=largest)
    error = round(settings.terrain_error, 6) if settings.terrain_tiles else None
    return GltfOptions(
        settings.compress, settings.instancing, settings.lods, error, largest, settings.collision
    )


def level_folder(directory: str) -> Path:
    """A relative folder lies beside the .blend, wherever Blender was started."""
    if not directory.strip():
        raise InputError("Export", "No folder is chosen", "Choose one in the Export panel")
    is_beside = directory.startswith("//")
    path = Path(directory[2:].replace("\\", "/") if is_beside else directory).expanduser()
    if path.is_absolute() and not is_beside:
        return path
    if not bpy.data.filepath:
        cause = f'The folder "{directory}" is relative to this file, which has not been saved'
        raise InputError("Export", cause, "Save the file first, or choose an absolute folder")
    return Path(bpy.data.filepath).parent / path.relative_to(path.anchor)

"""The scene's terrain, and the meshes that shape it."""

import math
from typing import Any

import bpy
from bpy import props

from blender_addon.core.properties.makers import (
    any_length,
    any_number,
    choice,
    count,
    hidden_text,
    on_change,
    switch,
    text,
)
from blender_addon.core.scene import is_level
from blender_addon.ground.current import settings_changed
from engine_runtime.authoring.plan import PlannedBand, TerrainSettings
from engine_runtime.checks.limits import MAX_OCTAVES

from .style import IMPORTED, StyleProperties

_DENSITIES = [
    ("CELL_SIZE", "Cell Size", "Cells keep their size when the terrain is resized"),
    ("SEGMENTS", "Segments", "The number of cells stays when the terrain is resized"),
]
DEFAULT_WHITE = 30
RAW_SETTINGS = ("width", "samples", "byte_order")


def raw_setting(name: str, **more: Any) -> Any:
    """The layout of a RAW heightmap, which both the terrain and Open Heightmap hold."""
    if name == "width":
        about = "Samples in each row of a RAW file. 0 is for a square"
        return props.IntProperty(name="Width", description=about, min=0, **more)
    if name == "samples":
        items = [
            ("AUTO", "Automatic", "By the file's suffix and length"),
            ("UINT8", "8-bit", "From Black to White"),
            ("UINT16", "16-bit", "From Black to White"),
            ("INT16", "16-bit Signed", "In metres"),
            ("FLOAT32", "32-bit Float", "From Black to White, or in metres"),
        ]
        about = "The kind of number in a RAW file"
        return props.EnumProperty(name="Samples", description=about, items=items, **more)
    items = [
        ("AUTO", "Automatic", "Little-endian, unless the other is far smoother"),
        ("LITTLE", "Little-endian", "Also called Windows or PC"),
        ("BIG", "Big-endian", "Also called Mac"),
    ]
    about = "The order of each sample's bytes in a RAW file"
    return props.EnumProperty(name="Byte Order", description=about, items=items, **more)


def _heightmap_changed(settings: Any, context: bpy.types.Context) -> None:
    settings.heightmap_whole_metres, settings.heightmap_span = True, (0, 1)
    settings_changed(settings, context)


@on_change(settings_changed)
class BandProperties(StyleProperties, bpy.types.PropertyGroup):
    mirrors = PlannedBand

    position: any_length("Position Y", "Where along Y the band is at its purest")
    fade: any_length("Fade", "The width of the blend into a neighbour", soft_min=0)


@on_change(settings_changed, but="overlay walk_angle show_outlines")
class TerrainProperties(StyleProperties, bpy.types.PropertyGroup):
    mirrors = TerrainSettings

    use_terrain: switch("Terrain", "Without it the ground is level and unseen")
    width: any_length("Size X", "From west to east", min=0.01)
    depth: any_length("Y", "From south to north", min=0.01)
    center_x: any_length("Center X", "Where the terrain's middle lies")
    center_y: any_length("Y", "Where the terrain's middle lies")
    density: choice("Density", "How the grid is given", _DENSITIES)
    cell_size: any_length("Cell Size", "The distance between vertices", min=0.001)
    segments_x: count("Segments X", "Cells along X", min=1, soft_max=4096)
    segments_y: count("Y", "Cells along Y", min=1, soft_max=4096)

    shape: props.EnumProperty(
        name="Shape",
        description="Where the ground's heights come from, before ground meshes, pads and roads",
        items=[
            ("NOISE", "Noise", "The engine's fractal noise"),
            ("HEIGHTMAP", "Heightmap", "A PNG, EXR, TIFF or RAW file, stretched over the terrain"),
        ],
    )
    height: any_length("Amplitude", "How far hills rise and valleys sink", soft_min=0)
    base_height: any_length("Base Height", "The height that the noise varies about")
    seed: text("Seed", "Any text. Each gives other hills")
    frequency: any_number(
        "Frequency", "Hills per metre", soft_min=0, soft_max=0.2, precision=4, step=0.1
    )
    octaves: any_number(
        "Octaves",
        "Layers of finer detail",
        min=0,
        max=MAX_OCTAVES,
        precision=0,
        step=100,
    )
    ridged: switch("Ridged", "Sharp crests in place of round hills")
    heightmap: props.PointerProperty(
        type=bpy.types.Image, name="Heightmap", update=_heightmap_changed
    )
    heightmap_width: raw_setting("width")
    heightmap_samples: raw_setting("samples")
    heightmap_byte_order: raw_setting("byte_order")
    heightmap_flip: props.BoolProperty(name="Flip Y", description="Put the file's first row at -Y")
    # Off for a heightmap chosen before signed samples meant metres, which so keeps its heights.
    heightmap_whole_metres: props.BoolProperty(options={"HIDDEN"})
    # The lowest and highest value of a file in metres, over which the ground's colours spread.
    heightmap_span: props.FloatVectorProperty(size=2, default=(0, 1), options={"HIDDEN"})
    heightmap_low: props.FloatProperty(
        name="Black", description="The height of value 0", subtype="DISTANCE"
    )
    heightmap_high: props.FloatProperty(
        name="White", description="The height of value 1", subtype="DISTANCE", default=DEFAULT_WHITE
    )
    sculpt_cell_size: any_length(
        "Sculpt Cell Size",
        "The grid on which hand-shaped ground is exported. Finer is truer, and larger",
        min=0.001,
    )
    imported_sculpt: hidden_text(IMPORTED)
    unknown_keys: hidden_text(IMPORTED)

    use_water: switch("Water", "Flood the terrain up to a level")
    water_level: any_length("Water", "The height of the water's surface")
    soft_shore: switch("Soft Shore", "Cut the water to its shore, and let it fade there")
    bands: props.CollectionProperty(type=BandProperties)

    overlay: props.EnumProperty(
        name="Overlay",
        description="What to colour the ground by in the viewport",
        items=[
            ("NONE", "None", "Show the ground as it is"),
            ("SLOPE", "Slope", "From green on level ground to red at 45 degrees"),
            ("WALKABLE", "Walkable", "Red where it is too steep to walk, blue under water"),
        ],
    )
    walk_angle: props.FloatProperty(
        name="Steepest",
        description="The steepest ground that the overlay counts as walkable",
        subtype="ANGLE",
        default=math.radians(50),
        min=0,
        max=math.pi / 2,
    )
    show_outlines: props.BoolProperty(
        name="All Outlines", description="Also outline unselected regions and pads", default=True
    )


def terrain_of(scene: bpy.types.Scene) -> TerrainProperties:
    return scene.fieldwalk_terrain


@on_change(settings_changed)
class GroundMeshProperties(bpy.types.PropertyGroup):
    order: props.IntProperty(name="Order")
    blend: props.EnumProperty(
        name="Blend",
        items=[
            ("REPLACE", "Replace", "The ground takes the mesh's height wherever the mesh is"),
            ("RAISE", "Raise", "Only where the mesh stands above the ground"),
        ],
    )


def has_terrain(scene: bpy.types.Scene) -> bool:
    return is_level(scene) and terrain_of(scene).use_terrain

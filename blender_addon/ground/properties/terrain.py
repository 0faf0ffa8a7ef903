"""The scene's terrain, and the meshes that shape it."""

import math
from typing import Any

import bpy
from bpy import props

from blender_addon.ground.current import settings_changed
from engine_runtime.authoring.plan import PlannedBand, TerrainSettings
from engine_runtime.checks.limits import MAX_OCTAVES

from .fields import Fields, StyleProperties, source_property

_band, _f = Fields(PlannedBand()), Fields(TerrainSettings())
_DENSITIES = [
    ("CELL_SIZE", "Cell Size", "Cells keep their size when the terrain is resized"),
    ("SEGMENTS", "Segments", "The number of cells stays when the terrain is resized"),
]
DEFAULT_WHITE = 30
RAW_SETTINGS = ("width", "samples", "byte_order")


def raw_setting(name: str, **more: Any) -> Any:
    """The layout of a RAW heightmap, which both the terrain and Open Heightmap hold."""
    if name == "width":
        text = "Samples in each row of a RAW file. 0 is for a square"
        return props.IntProperty(name="Width", description=text, min=0, **more)
    if name == "samples":
        items = [
            ("AUTO", "Automatic", "By the file's suffix and length"),
            ("UINT8", "8-bit", "From Black to White"),
            ("UINT16", "16-bit", "From Black to White"),
            ("INT16", "16-bit Signed", "In metres"),
            ("FLOAT32", "32-bit Float", "From Black to White, or in metres"),
        ]
        text = "The kind of number in a RAW file"
        return props.EnumProperty(name="Samples", description=text, items=items, **more)
    items = [
        ("AUTO", "Automatic", "Little-endian, unless the other is far smoother"),
        ("LITTLE", "Little-endian", "Also called Windows or PC"),
        ("BIG", "Big-endian", "Also called Mac"),
    ]
    text = "The order of each sample's bytes in a RAW file"
    return props.EnumProperty(name="Byte Order", description=text, items=items, **more)


def _heightmap_changed(settings: Any, context: bpy.types.Context) -> None:
    settings.heightmap_whole_metres, settings.heightmap_span = True, (0, 1)
    settings_changed(settings, context)


class BandProperties(StyleProperties, bpy.types.PropertyGroup):
    position: _band.length("position", "Position Y", "Where along Y the band is at its purest")
    fade: _band.length("fade", "Fade", "The width of the blend into a neighbour", soft_min=0)


class TerrainProperties(StyleProperties, bpy.types.PropertyGroup):
    use_terrain: _f.switch("use_terrain", "Terrain", "Without it the ground is level and unseen")
    width: _f.length("width", "Size X", "The terrain is centred on the origin", min=0.01)
    depth: _f.length("depth", "Y", "The terrain is centred on the origin", min=0.01)
    density: _f.choice("density", "Density", "How the grid is given", _DENSITIES)
    cell_size: _f.length("cell_size", "Cell Size", "The distance between vertices", min=0.001)
    segments_x: _f.count("segments_x", "Segments X", "Cells along X", min=1, soft_max=998)
    segments_y: _f.count("segments_y", "Y", "Cells along Y", min=1, soft_max=998)

    shape: props.EnumProperty(
        name="Shape",
        description="Where the ground's heights come from, before ground meshes, pads and roads",
        items=[
            ("NOISE", "Noise", "The engine's fractal noise"),
            ("HEIGHTMAP", "Heightmap", "A PNG, EXR, TIFF or RAW file, stretched over the terrain"),
        ],
        update=settings_changed,
    )
    height: _f.length("height", "Amplitude", "How far hills rise and valleys sink", soft_min=0)
    base_height: _f.length("base_height", "Base Height", "The height that the noise varies about")
    seed: _f.text("seed", "Seed", "Any text. Each gives other hills")
    frequency: _f.number(
        "frequency", "Frequency", "Hills per metre", soft_min=0, soft_max=0.2, precision=4, step=0.1
    )
    octaves: _f.number(
        "octaves",
        "Octaves",
        "Layers of finer detail",
        min=0,
        max=MAX_OCTAVES,
        precision=0,
        step=100,
    )
    ridged: _f.switch("ridged", "Ridged", "Sharp crests in place of round hills")
    heightmap: props.PointerProperty(
        type=bpy.types.Image, name="Heightmap", update=_heightmap_changed
    )
    heightmap_width: raw_setting("width", update=settings_changed)
    heightmap_samples: raw_setting("samples", update=settings_changed)
    heightmap_byte_order: raw_setting("byte_order", update=settings_changed)
    heightmap_flip: props.BoolProperty(
        name="Flip Y", description="Put the file's first row at -Y", update=settings_changed
    )
    # Off for a heightmap chosen before signed samples meant metres, which so keeps its heights.
    heightmap_whole_metres: props.BoolProperty(options={"HIDDEN"})
    # The lowest and highest value of a file in metres, over which the ground's colours spread.
    heightmap_span: props.FloatVectorProperty(size=2, default=(0, 1), options={"HIDDEN"})
    heightmap_low: props.FloatProperty(
        name="Black",
        description="The height of value 0",
        subtype="DISTANCE",
        update=settings_changed,
    )
    heightmap_high: props.FloatProperty(
        name="White",
        description="The height of value 1",
        subtype="DISTANCE",
        default=DEFAULT_WHITE,
        update=settings_changed,
    )
    sculpt_cell_size: _f.length(
        "sculpt_cell_size",
        "Sculpt Cell Size",
        "The grid on which hand-shaped ground is exported. Finer is truer, and larger",
        min=0.001,
    )
    imported_sculpt: source_property()
    unknown_keys: source_property()

    use_water: _f.switch("use_water", "Water", "Flood the terrain up to a level")
    water_level: _f.length("water_level", "Water", "The height of the water's surface")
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


class GroundMeshProperties(bpy.types.PropertyGroup):
    order: props.IntProperty(name="Order", update=settings_changed)
    blend: props.EnumProperty(
        name="Blend",
        items=[
            ("REPLACE", "Replace", "The ground takes the mesh's height wherever the mesh is"),
            ("RAISE", "Raise", "Only where the mesh stands above the ground"),
        ],
        update=settings_changed,
    )

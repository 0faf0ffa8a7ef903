"""The valley's ground, river, roads and regions."""

import bpy
import numpy as np

from blender_addon.core.columns import column, set_column
from blender_addon.ground.properties.layers import layers_of
from blender_addon.ground.properties.regions import region_of
from blender_addon.ground.properties.roads import road_of
from blender_addon.ground.properties.terrain import terrain_of
from engine_runtime.colour import hex_to_srgb
from engine_runtime.records import Floats

from .layout import LAKE, RING_ROAD, RIVER, SIZE, SQUARE, STREET, curve_points, on_ground
from .modelling import lumps


def shape_ground() -> None:
    terrain = terrain_of(bpy.context.scene)
    terrain.width = terrain.depth = SIZE
    terrain.cell_size, terrain.sculpt_cell_size = 1.25, 1.25
    terrain.height, terrain.base_height = 14, 10  # The range that the colours spread over.
    terrain.use_water, terrain.water_level = True, -3.6
    terrain.frequency = 0.009
    _paint(terrain, "#4f7f2f", "#9aa552")
    layers_of(bpy.context.scene).layers.clear()

    bpy.ops.fieldwalk.add_ground_mesh()
    mesh = bpy.context.object.data
    points = column(mesh.vertices, "co", 3, np.float64)
    points[:, 2] = _sculpted_heights(points * (1, 1, 0))
    set_column(mesh.vertices, "co", points)
    mesh.update()
    bpy.context.view_layer.update()


def _sculpted_heights(places: Floats) -> Floats:
    """A floor that falls gently to a lake, inside hills that rise to peaks in the north."""
    x, y, _ = places.T
    outward = np.hypot(x / 128, (y + 8) / 150) + 0.12 * lumps(places, 0.012, 3)
    rim = np.clip((outward - 0.55) / 0.55, 0, 1)
    rim = rim * rim * (3 - 2 * rim)
    ridges = sum((0.6 - np.abs(lumps(places, 0.014 * 2.1**n, n))) / 2.2**n for n in range(4))
    peaks = rim * (24 + 0.1 * y + ridges * (22 + 0.09 * y))
    floor = 0.022 * y + 1.5 * lumps(places, 0.022, 7)
    basin = 5 * np.exp(-(((x - LAKE[0]) / 32) ** 2) - ((y - LAKE[1]) / 26) ** 2)
    return floor + peaks - basin


def lay_roads() -> None:
    add_road = bpy.ops.fieldwalk.add_road
    add_road(name="River", preset="RIVER", points=curve_points(RIVER), width=10)
    road_of(bpy.context.object).smoothing = 40
    add_road(name="Ring Road", points=curve_points(RING_ROAD), cyclic=True, width=7)
    ring = road_of(bpy.context.object)
    ring.color, ring.marking_color = hex_to_srgb("#55565c"), hex_to_srgb("#ece6d2")
    add_road(name="Village Street", points=curve_points(STREET), width=5)
    street = road_of(bpy.context.object)
    street.color, street.use_markings = ring.color, False
    street.use_sidewalk, street.sidewalk_width = True, 1.5
    street.sidewalk_color = hex_to_srgb("#aaa294")


def paint_regions() -> None:
    add_region = bpy.ops.fieldwalk.add_region
    bpy.ops.fieldwalk.add_pad(name="Square Pad", location=on_ground(SQUARE), radius=14, falloff=12)
    add_region(name="Square", location=on_ground(SQUARE), material="sand", radius=9, falloff=3)
    _paint(region_of(bpy.context.object), "#a08c66", "#c4b088")
    add_region(
        name="Barley Field",
        shape="RECT",
        material="highland",
        location=on_ground((4, -64)),
        size=(22, 20),
        rotation=0.1,
        falloff=2,
    )
    _paint(region_of(bpy.context.object), "#b99a3e", "#e2c765")
    crest = ((-150, -20), (-146, 110), (-80, 152), (70, 152), (146, 110), (150, -20))
    add_region(
        name="Crags",
        shape="LINE",
        material="rock",
        points=curve_points(crest),
        width=44,
        falloff=22,
    )
    _paint(region_of(bpy.context.object), "#5b5f58", "#8f8e8c")


def _paint(style: bpy.types.PropertyGroup, low: str, high: str) -> None:
    style.use_low = style.use_high = True
    style.low, style.high = hex_to_srgb(low), hex_to_srgb(high)

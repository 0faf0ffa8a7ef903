"""The valley's ground, rivers, roads and layers."""

import math

import bpy
import numpy as np

from blender_addon.core.columns import column, set_column
from blender_addon.ground.properties.layers import layers_of
from blender_addon.ground.properties.roads import road_of
from blender_addon.ground.properties.terrain import terrain_of
from blender_addon.objects.scatter.ready.modelling import lumps
from engine_runtime.colour import hex_to_srgb
from engine_runtime.records import Floats

from .layout import (
    BROOK,
    INN,
    LAKE,
    LANE,
    LANE_Y,
    RING_ROAD,
    RIVER,
    SIZE,
    SPUR_X,
    SQUARE,
    START,
    STREET,
    TUNNEL,
    curve_points,
    on_ground,
)


def shape_ground() -> None:
    terrain = terrain_of(bpy.context.scene)
    terrain.width = terrain.depth = SIZE
    terrain.cell_size, terrain.sculpt_cell_size = 1.25, 1.25
    terrain.use_water, terrain.water_level = True, -3.6

    bpy.ops.fieldwalk.add_ground_mesh()
    mesh = bpy.context.object.data
    points = column(mesh.vertices, "co", 3, np.float64)
    points[:, 2] = _sculpted_heights(points * (1, 1, 0))
    set_column(mesh.vertices, "co", points)
    mesh.update()
    bpy.context.view_layer.update()
    plot = on_ground(((SQUARE[0] + INN[0]) / 2, INN[1]))
    bpy.ops.fieldwalk.add_pad(name="Square Pad", location=plot, radius=19, falloff=12)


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
    across, along = (x - SPUR_X) / 6.5, (y - LANE_Y + 2) / 22
    spur = np.exp(-(across**6) - along**2) * (9.5 + 3 * lumps(places, 0.12, 5))
    glade = np.exp(-(((x - START[0]) / 22) ** 4) - ((y - LANE_Y) / 20) ** 2)
    return floor + peaks * (1 - 0.75 * glade) + spur - basin


def lay_roads() -> None:
    operators = bpy.ops.fieldwalk
    for name, points, width in (("River", RIVER, 10), ("Brook", BROOK, 4.5)):
        course = curve_points(points)
        operators.add_road(name=name, preset="RIVER", points=course, width=width, use_layer=True)
        river = road_of(bpy.context.object)
        river.smoothing, river.depth = 4 * width, width / 5
        river.shoulder, river.paint_falloff = width / 2, width / 6

    operators.add_road(name="Ring Road", points=curve_points(RING_ROAD), cyclic=True, width=7)
    operators.set_road_material(material="asphalt")
    road_of(bpy.context.object).marking_color = hex_to_srgb("#ece6d2")
    operators.add_road(name="Village Street", points=curve_points(STREET), width=5)
    operators.set_road_material(material="cobbles")
    road_of(bpy.context.object).smoothing = 16
    operators.add_road(name="Lane", points=curve_points(LANE), width=3.2)
    operators.set_road_material(material="cobbles")
    start, end = (x - LANE[0][0] for x in TUNNEL)
    operators.add_tunnel(start=start, end=end)
    lane = road_of(bpy.context.object)
    lane.tunnel_height, lane.shoulder, lane.corner_radius, lane.elevation = 3.8, 2, 2.5, 0.05


def paint_ground() -> None:
    operators = bpy.ops.fieldwalk
    layers_of(bpy.context.scene).layers["Rock"].min_slope = math.radians(40)
    operators.add_ground_layer(material="cobbles", everywhere=False)
    square = {"location": on_ground(SQUARE), "size": (16, 18), "falloff": 1.5}
    operators.add_region(name="Square", shape="RECT", layer="Cobbles", **square)

"""The valley's map, in Blender's X and Y. The river runs from north to south."""

from collections.abc import Sequence
from typing import Any

import bpy

from blender_addon.core.space import Space
from blender_addon.ground.current import current_ground
from engine_runtime.records import Point2, Point3

SIZE = 300
RIVER = (
    (-20, 74),
    (-22, 44),
    (-12, 14),
    (-14, -10),
    (-16, -28),
    (-12, -52),
    (-22, -74),
    (-31, -99),
)
BROOK = ((-62, 26), (-46, 21), (-32, 9), (-23, 6), (-12.5, 1))
LAKE = (-32, -100)
RING_ROAD = (
    *((-58, -46), (-12, -50), (32, -46), (70, -22), (70, 26)),
    *((32, 50), (-24, 52), (-70, 38), (-86, -8)),
)
STREET = ((22, -47), (25, -26), (28, -6), (29, 24), (26, 51))
# From the ring road through the spur, over the meadow and the river, to the street.
LANE_Y = -10
LANE = (
    *((-86, LANE_Y), (-72, LANE_Y), (-62, LANE_Y), (-42, LANE_Y), (-32, LANE_Y)),
    *((-14, LANE_Y), (4, -8.5), (27.6, -7)),
)
SPUR_X, TUNNEL = -52, (-59, -45)
SQUARE = (37, -6)
INN = (49, -6)  # Its door faces west, down the lane.
START = (-73, LANE_Y)


def on_ground(place: Point2, above: float = 0) -> Point3:
    x, z = Space().ground_point(place)
    return place[0], place[1], current_ground(bpy.context.scene).height(x, z) + above


def in_the_inn(x: float, y: float) -> Point2:
    """From the inn's own axes, in which its door faces -Y."""
    return INN[0] + y, INN[1] - x


def curve_points(places: Sequence[Point2]) -> list[dict[str, Any]]:
    """As the operators' `points` argument takes them."""
    return [{"name": "", "co": (*place, 0)} for place in places]

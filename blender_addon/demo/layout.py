"""The valley's map, in Blender's X and Y. The river runs from north to south."""

from collections.abc import Sequence
from typing import Any

import bpy

from blender_addon.core.space import Space
from blender_addon.ground.current import current_ground
from engine_runtime.records import Point2, Point3

SIZE = 300
RIVER = ((-26, 72), (-27, 44), (-12, 8), (-15, -22), (-12, -50), (-22, -72), (-31, -99))
LAKE = (-32, -100)
RING_ROAD = ((-48, -36), (-12, -44), (32, -44), (68, -18), (68, 26), (32, 50), (-26, 46), (-58, 8))
STREET = ((22, -45), (24, -22), (30, 2), (29, 26), (26, 51))
SQUARE = (41, 3)
WALK = (
    (-40, -37),
    (-26, -43),
    (-12, -46.2),
    (4, -46.6),
    (18.6, -43),
    (20.4, -24),
    (25, -12),
    (36, -1.5),
)


def on_ground(place: Point2, above: float = 0) -> Point3:
    x, z = Space().ground_point(place)
    return place[0], place[1], current_ground(bpy.context.scene).height(x, z) + above


def curve_points(places: Sequence[Point2]) -> list[dict[str, Any]]:
    """As the operators' `points` argument takes them."""
    return [{"name": "", "co": (*place, 0)} for place in places]

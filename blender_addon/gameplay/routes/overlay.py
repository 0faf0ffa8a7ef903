"""The selected routes on the ground, where their followers will be: both edges, and the way."""

import bpy
import numpy as np

from blender_addon.core.space import Space
from blender_addon.core.ui.overlay_shapes import draw_polylines
from blender_addon.ground.current import current_ground
from engine_runtime.errors import InputError
from engine_runtime.geometry.polyline import arc_lengths, points_at, sideways
from engine_runtime.ground.ground import Ground
from engine_runtime.level.gameplay.routes import Route
from engine_runtime.records import Floats

from .following import ROUTE, curve_routes

_COLOUR = (1.0, 0.85, 0.3, 0.9)
_SPACING, _MOST_STATIONS, _ARROW_EVERY = 1.5, 1500, 8
_LIFT = 0.25


def draw_selected(context: bpy.types.Context) -> None:
    space = Space.of(context.scene)
    for curve in (obj for obj in context.selected_objects if obj.fieldwalk.role == ROUTE):
        try:
            routes = curve_routes(curve, "", space)
        except InputError:
            continue  # Problems names it.
        ground = current_ground(context.scene)
        lines = [line for route in routes for line in outline(route, ground)]
        draw_polylines(map(space.locations, lines), _COLOUR)


def outline(route: Route, ground: Ground) -> list[Floats]:
    centre = np.array(route.points + route.points[: route.closed])[:, ::2]
    length = arc_lengths(centre)[-1]
    centre = points_at(
        centre, np.linspace(0, length, min(_MOST_STATIONS, int(length / _SPACING) + 3))
    )
    across = sideways(centre) * max(0.5, route.width / 2)
    flat = np.stack(
        [centre - across, centre + across, centre, centre - across / 3, centre + across / 3]
    )
    x, z = flat[..., 0], flat[..., 1]
    left, right, middle, *wings = np.stack([x, ground.heights(x, z) + _LIFT, z], axis=-1)
    tips = range(1, len(centre), _ARROW_EVERY)
    return [left, right, *(np.array([wings[0][n - 1], middle[n], wings[1][n - 1]]) for n in tips)]

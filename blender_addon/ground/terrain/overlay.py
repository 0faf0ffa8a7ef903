"""The slope and walkability overlays."""

import math
from typing import Any

import bpy
import numpy as np

from blender_addon.core.space import Space
from blender_addon.core.ui.overlay_shapes import coloured_batch, draw_coloured
from blender_addon.core.watching import PerFile
from blender_addon.ground.current import preview_of, tracker_of
from engine_runtime.geometry.surface import Surface
from engine_runtime.records import Floats

_LIFT = 0.25  # Over the drawn roads too.
_SLOPE_ANGLES = (0, 15, 30, 45)
_SLOPE_COLOURS = np.array([(0.1, 0.7, 0.2), (0.9, 0.85, 0.1), (1, 0.45, 0.05), (0.9, 0.05, 0.05)])
_FREE, _STEEP, _WET = (0.1, 0.8, 0.3, 0.25), (0.95, 0.1, 0.05, 0.65), (0.1, 0.4, 1.0, 0.5)

_batches = PerFile[tuple[object, ...], Any]()


def draw_slopes(context: bpy.types.Context) -> None:
    scene = context.scene
    settings, space, landscape = (
        scene.fieldwalk_terrain,
        Space.of(scene),
        tracker_of(scene).landscape,
    )
    shown: dict[tuple[object, ...], Any] = {}
    if settings.overlay != "NONE" and landscape:
        look = settings.overlay, settings.walk_angle, landscape.ground.water_level
        for tile in preview_of(scene).terrain_parts:
            key = (tile.stamp, space, *look)
            if key not in _batches:
                surface = tile.surface()
                locations = space.locations(np.add(surface.positions, (0, _LIFT, 0)))
                colours = overlay_colours(surface, *look)
                _batches[key] = coloured_batch(locations, colours, surface.triangles)
            shown[key] = _batches[key]
            draw_coloured(shown[key])
    _batches.clear()
    _batches.update(shown)


def overlay_colours(surface: Surface, mode: str, steepest: float, water: float | None) -> Floats:
    angles = np.arccos(np.asarray(surface.normals)[:, 1].clip(-1, 1))
    if mode == "SLOPE":
        channels = [np.interp(np.degrees(angles), _SLOPE_ANGLES, c) for c in _SLOPE_COLOURS.T]
        return np.stack([*channels, np.full(len(angles), 0.55)], axis=1)
    is_wet = surface.positions[:, 1:2] <= (-math.inf if water is None else water)
    return np.where(is_wet, _WET, np.where(angles[:, None] > steepest, _STEEP, _FREE))

"""The ground, coloured by what is heard at ear height."""

import functools
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import bpy
import numpy as np

from blender_addon.audio.zones import EAR_HEIGHT
from blender_addon.core.space import Space
from blender_addon.core.ui.overlay_shapes import coloured_batch, draw_coloured
from blender_addon.core.watching import edit_count
from blender_addon.ground.current import current_ground
from engine_runtime.audio.ambience import ZoneField
from engine_runtime.ground.ground import Ground
from engine_runtime.level.environment import Terrain
from engine_runtime.records import Floats

from .outlines import DrawnZone, drawn_zones

_SAMPLES = 40_000
_OPACITY = 0.6
_SNAP = 16.0  # The grid stays put, and its heights stay good, while a zone moves a little.
_LIFT = 0.3


def draw_mix_map(context: bpy.types.Context) -> None:
    if context.scene.fieldwalk_audio.show_map and (batch := _batch(context.scene, edit_count())):
        draw_coloured(batch)


def forget_mix_map() -> None:
    for cache in (_batch, _grid):
        cache.cache_clear()


def mix_colours(zones: Sequence[DrawnZone], ears: Floats) -> Floats:
    """RGBA for a (rows, columns, 3) grid: the sounds' colours blended, and clear where silent."""
    tints, loudness = np.zeros(ears.shape), np.zeros(ears.shape[:2])
    left, ranked = np.ones(ears.shape[:2]), sorted(zones, key=lambda it: -it.zones[0].priority)
    for _, alike in groupby(ranked, lambda it: it.zones[0].priority):
        sums = _weighed(alike, ears)
        sums /= np.maximum(sums[..., :1], 1)
        tints += left[..., None] * sums[..., 3:]
        loudness += left * sums[..., 2]
        left *= 1 - sums[..., 0] + sums[..., 1]
    # A silent point takes no colour of its own, which would darken the rim of its neighbours.
    hues = (tints + 1e-6) / (loudness[..., None] + 1e-6)
    return np.dstack([hues, _OPACITY * np.minimum(loudness, 1)])


def _weighed(zones: Iterable[DrawnZone], ears: Floats) -> Floats:
    """The sums of their raw weights: alone, and times what each lets in, its gain and its tint."""
    sums = np.zeros((*ears.shape[:2], 6))
    for zone in zones:
        for index, piece in enumerate(zone.zones):
            field = zone.field.subset(np.array([index]))
            low, high = field.bounds()
            columns = slice(*np.searchsorted(ears[0, :, 0], (low[0], high[0])))
            rows = slice(*np.searchsorted(ears[:, 0, 2], (low[2], high[2])))
            window, outside = (
                ears[rows, columns],
                piece.indoor_mix.outside if piece.indoor_mix else 0,
            )
            weight = field.raw_weights(field.distances(window)).reshape(*window.shape[:2], 1)
            sums[rows, columns] += weight * (1, outside, *piece.gain * np.array((1, *zone.colour)))
    return sums


@functools.lru_cache(1)
def _batch(scene: bpy.types.Scene, _edits: int) -> Any:
    zones, ground = list(drawn_zones(scene).values()), current_ground(scene)
    if not zones:
        return None
    bounds = (ground.environment.terrain or Terrain()).bounds
    low, high = (corner[::2] for corner in ZoneField.joined([z.field for z in zones]).bounds())
    low = np.maximum(np.floor(low / _SNAP) * _SNAP, bounds.box[:2])
    high = np.minimum(np.ceil(high / _SNAP) * _SNAP, bounds.box[2:])
    if (high <= low).any():
        return None
    floor = _grid(ground, *low.tolist(), *high.tolist())
    colours = mix_colours(zones, floor + np.array([0, EAR_HEIGHT, 0]))
    numbers = np.arange(floor.size // 3).reshape(floor.shape[:2])
    a, b, c, d = numbers[:-1, :-1], numbers[:-1, 1:], numbers[1:, :-1], numbers[1:, 1:]
    triangles = np.stack([a, c, b, b, c, d], axis=-1).reshape(-1, 3)
    locations = Space.of(scene).locations(floor.reshape(-1, 3) + np.array([0, _LIFT, 0]))
    return coloured_batch(locations, colours.reshape(-1, 4), triangles)


@functools.lru_cache(1)
def _grid(ground: Ground, left: float, back: float, right: float, front: float) -> Floats:
    cell = ((right - left) * (front - back) / _SAMPLES) ** 0.5
    x, z = np.meshgrid(
        np.linspace(left, right, round((right - left) / cell) + 2),
        np.linspace(back, front, round((front - back) / cell) + 2),
    )
    heights = ground.heights(x, z)
    if ground.water_level is not None:
        heights = np.maximum(heights, ground.water_level)
    return np.stack([x, heights, z], axis=-1)

"""The ready layers, as generated textures that repeat."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from engine_runtime.colour import hex_to_srgb
from engine_runtime.geometry.sampling import Values
from engine_runtime.level.environment import Material

from .pictures import Pixels, as_bytes, periodic_noise

_SIZE = 512


class _Drawn(NamedTuple):
    colours: Values  # sRGB.
    heights: Values  # From 0 to 1.
    roughness: Values


class Starter(NamedTuple):
    size: float  # Of one repeat, in metres.
    relief: float  # From its lowest to its highest, in metres.
    surface: Material
    draw: Callable[[], _Drawn]


@cache
def starter_pictures(name: str) -> tuple[Pixels, Pixels]:
    """The colour with the height, and the normal with the roughness."""
    starter = STARTERS[name]
    colours, heights, roughness = starter.draw()
    steep = starter.relief * _SIZE / starter.size / 2
    down, across = ((np.roll(heights, -1, it) - np.roll(heights, 1, it)) * steep for it in (0, 1))
    normals = np.dstack([-across, down, np.ones_like(heights)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    return as_bytes(np.dstack([colours, heights])), as_bytes(
        np.dstack([normals / 2 + 0.5, roughness])
    )


def _noise(seed: int, low: float, high: float, fall: float = 1.0) -> Values:
    return periodic_noise(seed, _SIZE, low, high, fall)


def _ramp(values: Values, colours: Sequence[str]) -> Values:
    stops, places = np.array(list(map(hex_to_srgb, colours))), np.linspace(0, 1, len(colours))
    return np.dstack([np.interp(values, places, channel) for channel in stops.T])


def _mixed(under: Values, over: Values, share: Values) -> Values:
    return under + (over - under) * share.clip(0, 1)[..., None]


def _stones(
    seed: int, columns: int, rows: int, jitter: float, warp: float
) -> tuple[Values, Values]:
    """Cells round scattered points: how far each pixel is from a joint, and its cell's number."""
    own = np.random.Generator(np.random.PCG64(seed)).random((3, rows, columns), np.float32)
    v, u = np.mgrid[:_SIZE, :_SIZE].astype(np.float32) / _SIZE
    u, v = (
        it * count + (_noise(seed + shift, 3, 6 * count, 1.4).astype(np.float32) - 0.5) * warp
        for it, count, shift in ((u, columns, 1), (v, rows, 2))
    )
    nearest, second, number = np.full((3, _SIZE, _SIZE), 9, np.float32)
    for down, across in np.ndindex(3, 3):
        row = np.floor(v).astype(np.int32) + down - 1
        column = np.floor(u - row % 2 / 2).astype(np.int32) + across - 1
        x, y, value = own[:, row % rows, column % columns]
        x, y = column + row % 2 / 2 + 0.5 + (x - 0.5) * jitter, row + 0.5 + (y - 0.5) * jitter
        distance = np.hypot(x - u, y - v)
        number = np.where(distance < nearest, value, number)
        nearest, second = np.minimum(nearest, distance), np.clip(distance, nearest, second)
    return second - nearest, number


def _dome(from_joint: Values, width: float) -> Values:
    return np.sqrt(1 - (1 - (from_joint / width).clip(0, 1)) ** 2)


def _blades(seed: int, count: int, length: int) -> tuple[Values, Values]:
    """Short strokes over one another: how high the top one is, and its own number."""
    random = np.random.Generator(np.random.PCG64(seed)).random
    (x, y, turn, number), along = random((4, count, 1)), np.linspace(0, 1, length)
    turn = turn * 2 * np.pi + along * (number - 0.5)
    column, row = (
        (start * _SIZE + way(turn) * along * length).astype(int) % _SIZE
        for start, way in ((x, np.cos), (y, np.sin))
    )
    heights, numbers = np.zeros((2, _SIZE, _SIZE))
    heights[row, column], numbers[row, column] = 0.3 + 0.7 * along, number
    return heights, numbers


def _grass() -> _Drawn:
    (blades, number), tufts = _blades(10, 50_000, 11), _noise(11, 6, 40)
    heights = 0.65 * blades + 0.35 * tufts
    fresh = _ramp(heights, ("#222e12", "#3f5a1f", "#5b7d2c", "#88a545"))
    dry = _ramp(heights, ("#2e2915", "#5d5a2a", "#8b8845", "#b3ab66"))
    return _Drawn(
        _mixed(fresh, dry, number**4 * 0.8 + _noise(12, 3, 20) * 0.25), heights, 0.95 - heights / 8
    )


def _dirt() -> _Drawn:
    (joints, number), grain = _stones(20, 48, 48, 0.9, 0.4), _noise(23, 40, 256, 0.5)
    pebbles = _dome(joints - 0.25, 0.3) * (number > 0.86)
    heights = 0.55 * _noise(24, 4, 60, 1.3) + 0.2 * grain + 0.25 * pebbles
    soil = _ramp(0.5 * heights + 0.5 * grain, ("#46331f", "#6b5236", "#8d7350"))
    return _Drawn(
        _mixed(soil, _ramp(number * 7 % 1, ("#6d6052", "#a39784")), pebbles),
        heights,
        0.98 - pebbles / 5,
    )


def _rock() -> _Drawn:
    (large, slab), (small, chip) = _stones(30, 4, 8, 1.0, 0.5), _stones(33, 13, 20, 1.0, 0.6)
    grain, wear = _noise(36, 20, 256, 0.9), _noise(37, 3, 30, 1.2)
    cracks = np.minimum(_dome(large, 0.05) + 0.4 * wear, _dome(small, 0.08) + 1.3 * wear).clip(0, 1)
    heights = 0.3 * slab + 0.15 * chip + 0.25 * wear + 0.1 * grain + 0.2 * cracks
    tone = 0.2 * slab + 0.15 * chip + 0.35 * grain + 0.3 * wear
    stone = _mixed(
        _ramp(tone, ("#4b4845", "#75716a", "#a09a8f")),
        _ramp(grain, ("#5e5140", "#8a7a5e")),
        _noise(38, 3, 60) * 1.6 - 0.9,
    )
    return _Drawn(stone * (0.5 + 0.5 * cracks)[..., None], heights, 0.8 + grain / 7)


def _sand() -> _Drawn:
    grain, rows = _noise(40, 80, 256, 0.2), np.arange(_SIZE)[:, None] / _SIZE
    ripples = (
        np.sin(2 * np.pi * (18 * rows + 1.3 * _noise(41, 2, 8, 1.5))) / 2 * _noise(42, 2, 6) + 0.5
    )
    heights = 0.6 * ripples + 0.34 * _noise(43, 2, 12) + 0.06 * grain
    return _Drawn(
        _ramp(0.5 * heights + 0.5 * grain, ("#a88f63", "#c6ae80", "#dcc79c")),
        heights,
        0.88 + grain / 10,
    )


def _snow() -> _Drawn:
    grain = _noise(50, 60, 256, 0.3)
    heights = 0.97 * _noise(51, 2, 50, 1.9) + 0.03 * grain
    return _Drawn(
        _ramp(0.6 * heights + 0.4 * grain, ("#d3dce8", "#f3f5f8")), heights, 0.45 + grain / 3
    )


def _gravel() -> _Drawn:
    (joints, number), grain = _stones(60, 40, 40, 1.0, 0.5), _noise(63, 60, 256, 0.4)
    heights = _dome(joints, 0.5) * (0.5 + 0.5 * (number * 13 % 1))
    stones = _ramp(0.8 * number + 0.2 * grain, ("#5c5a58", "#8b8479", "#85786a", "#b5afa5"))
    return _Drawn(
        _mixed(_ramp(grain, ("#3a332b", "#5b5144")), stones, heights * 2 - 0.3),
        heights,
        0.95 - heights / 5,
    )


def _asphalt() -> _Drawn:
    grain, wear = _noise(70, 90, 256, 0.0), _noise(71, 2, 40, 1.2)
    colours = _ramp(0.75 * grain**2 + 0.25 * wear, ("#333437", "#48494c", "#6d6d6e"))
    return _Drawn(colours, 0.7 * grain + 0.3 * wear, 0.75 + 0.15 * wear)


def _cobbles() -> _Drawn:
    (joints, number), grain = _stones(80, 12, 14, 0.45, 0.12), _noise(83, 20, 256, 0.8)
    dome = _dome(joints - 0.06, 0.4)
    stones = _ramp(0.7 * number + 0.3 * grain, ("#585654", "#7a746c", "#857a6b", "#a09a92"))
    heights = dome * (0.75 + 0.17 * (number * 11 % 1)) + 0.08 * grain
    return _Drawn(
        _mixed(_ramp(grain, ("#2c271f", "#4d4435")), stones, dome * 1.6), heights, 0.95 - dome * 0.3
    )


STARTERS = {
    "grass": Starter(3.0, 0.012, "grass", _grass),
    "dirt": Starter(3.0, 0.03, "ash", _dirt),
    "rock": Starter(8.0, 0.16, "rock", _rock),
    "sand": Starter(3.0, 0.03, "sand", _sand),
    "snow": Starter(5.0, 0.08, "snow", _snow),
    "gravel": Starter(2.0, 0.015, "slate", _gravel),
    "asphalt": Starter(3.0, 0.003, "rock", _asphalt),
    "cobbles": Starter(2.5, 0.03, "rock", _cobbles),
}

"""Turned boxes and curves as the engine's upright boxes and spheres.

Fades add, so pieces that merely touch are louder at their joints than a thin zone is anywhere.
The pieces are spaced for their sum to be even, which may leave gaps between them.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine_runtime.level.audio import BoxShape, MeshShape, SphereShape
from engine_runtime.records import Floats, Point3

from .ambience import ZoneField

MOST_PIECES = 64

_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 32, 40, 50, MOST_PIECES)
_GAPS = (0.0, 0.2, 0.4, 0.6, 0.8)  # As shares of the fade.
_COST_OF_A_PIECE = 0.006  # Against the root mean square error of the level.
_STRETCH = 0.1  # How far spheres may shrink or grow to fill a curve's length.


class ZonePiece(NamedTuple):
    shape: SphereShape | BoxShape | MeshShape
    crossfade: float
    gain: float = 1.0


def fit_box(centre: Point3, axes: ArrayLike, crossfade: float) -> list[ZonePiece]:
    """`axes` run from the centre to the middles of three faces."""
    rounded = tuple(np.round(np.asarray(axes, dtype=np.float64), 6).flat)
    slabs, gain = _fit_slabs(rounded, crossfade)
    corners = zip(slabs.low.T + centre, slabs.high.T + centre, strict=True)
    shapes = [BoxShape(min=_point(low), max=_point(high)) for low, high in corners]
    return [ZonePiece(shape, crossfade, gain) for shape in shapes]


def fit_path(points: Floats, radius: float, crossfade: float) -> tuple[Floats, float]:
    """The centres of a chain of spheres, and the factor for their radius and their fade.

    A path whose last point is its first is a ring.
    """
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    length, is_ring = along[-1], len(points) > 2 and np.allclose(points[0], points[-1])
    # At this spacing one sphere fades in as the last fades out. Half of it is as even, and
    # smooths the outline of spheres that would otherwise only touch.
    spacing = radius if radius > 2 * crossfade else radius + max(radius, crossfade)
    wanted = length / spacing
    if is_ring:
        steps = min(MOST_PIECES, max(3, round(wanted)))
        scale, places = max(wanted / steps, 1 - 3 * _STRETCH), np.arange(steps) * length / steps
    else:
        steps = min(MOST_PIECES - 1, round(wanted), math.floor(wanted / (1 - _STRETCH)))
        scale = wanted / steps if steps else 1.0
        if steps < MOST_PIECES - 1:
            scale = min(scale, 1 + _STRETCH)
        places = length / 2 + (np.arange(steps + 1) - steps / 2) * spacing * scale
    return np.column_stack([np.interp(places, along, column) for column in points.T]), scale


def sphere_piece(centre: ArrayLike, radius: float, crossfade: float) -> ZonePiece:
    return ZonePiece(
        SphereShape(center=_point(centre), radius=round(radius, 4)), round(crossfade, 4)
    )


def _point(values: ArrayLike) -> Point3:
    x, y, z = (np.asarray(values, dtype=np.float64).round(4) + 0.0).tolist()
    return x, y, z


@functools.lru_cache(4096)
def _fit_slabs(flat_axes: tuple[float, ...], crossfade: float) -> tuple[ZoneField, float]:
    """Try rows of slabs, and keep the one that sounds most like the box for the fewest pieces."""
    axes = np.reshape(flat_axes, (3, 3))
    half = np.abs(axes).max(axis=0)
    if (np.abs(axes).sum(axis=0) - half).max() <= 0.01 + 0.02 * crossfade:
        return _boxes(np.zeros((1, 3)), half[None], crossfade), 1.0
    box = _TurnedBox(axes, crossfade)
    # A long box is allowed as many pieces for each stretch as a square one is in all.
    stretches = (box.length + crossfade) / (box.width + max(box.width, crossfade))
    cost = _COST_OF_A_PIECE / max(1, stretches / 2)
    best: tuple[float, ZoneField, float] | None = None
    for count in _COUNTS:
        if best and (cost * count >= best[0] or count > 2 * len(best[1].radius) + stretches):
            break
        for gap, overhang in itertools.product(_GAPS if crossfade and count > 1 else [0], (0, 0.5)):
            if slabs := box.slabs(count, gap * crossfade, overhang):
                error, gain = box.compare(slabs)
                if best is None or error + cost * count < best[0]:
                    best = error + cost * count, slabs, gain
    assert best is not None
    return best[1], best[2]


def _boxes(centres: Floats, halves: Floats, crossfade: float) -> ZoneField:
    count = len(centres)
    return ZoneField(
        (centres - halves).T, (centres + halves).T, np.zeros(count), np.full(count, crossfade)
    )


class _TurnedBox:
    """A box about the origin, and its true level at points of its middle plane."""

    def __init__(self, axes: Floats, crossfade: float) -> None:
        sizes = np.linalg.norm(axes, axis=1)
        up = int(np.argmax(np.abs(axes[:, 1]) / sizes))
        across, along = sorted({0, 1, 2} - {up}, key=lambda axis: sizes[axis])
        self.length, self.width = sizes[along], sizes[across]
        self._crossfade = crossfade
        self._height = sizes[up] ** 2 / abs(axes[up, 1])
        # Slabs follow each other along x or z, whichever the box runs closer to.
        self._plan = [0, 2] if abs(axes[along, 0]) >= abs(axes[along, 2]) else [2, 0]
        self._edges = axes[[along, across]]
        self._to_local = np.linalg.pinv(self._edges[:, self._plan])

        # Evenly spread with no pattern that a row of slabs could line up with.
        spread = np.outer(np.arange(1, 257), (0.7548776662, 0.5698402910)) % 1 * 2 - 1
        around = spread * (np.array([self.length, self.width]) * 1.1 + 1.2 * crossfade)
        even = max(0.0, self.length - min(self.width, self._height) - crossfade / 2)
        middle = spread[:64] * (even, 0)
        local = np.concatenate([around, middle])
        self._points = local / (self.length, self.width) @ self._edges
        self._middle = slice(len(around), None)
        upright = _boxes(np.zeros((1, 3)), sizes[None, [along, across, up]], crossfade)
        self._levels = upright.weights(np.pad(local, ((0, 0), (0, 1))))[:, 0]

    def slabs(self, count: int, gap: float, overhang: float) -> ZoneField | None:
        """`overhang` is how far the row goes into the corners at the box's ends."""
        reach = np.abs(self._edges[:, self._plan[0]]) @ (1, overhang)
        thickness = (2 * reach - gap * (count - 1)) / count
        if thickness <= gap / 10:
            return None
        places = (np.arange(count) - (count - 1) / 2) * (thickness + gap)
        # Where the line across each slab's middle is between each pair of the box's sides.
        slopes = np.where(np.abs(self._to_local[1]) < 1e-12, 1e-12, self._to_local[1])
        middles = -np.outer(places, self._to_local[0]) / slopes
        low = (middles - 1 / np.abs(slopes)).max(axis=1)
        high = (middles + 1 / np.abs(slopes)).min(axis=1)
        centres = np.column_stack([places, (low + high) / 2]) @ self._to_local @ self._edges
        halves = np.full((count, 3), self._height)
        halves[:, self._plan[0]], halves[:, self._plan[1]] = thickness / 2, (high - low) / 2
        return _boxes(centres, np.abs(halves), self._crossfade)

    def compare(self, slabs: ZoneField) -> tuple[float, float]:
        """The error, and the gain that gives the middle line its true level."""
        levels, wanted = slabs.weights(self._points).sum(axis=1), self._levels
        ratio = wanted[self._middle].mean() / max(levels[self._middle].mean(), 1e-9)
        gain = round(min(1.0, float(ratio)), 3)
        errors = levels * gain - wanted
        unevenness = np.abs(errors[self._middle]).max()
        return math.sqrt((errors**2).mean()) + 0.5 * unevenness + 0.1 * (1 - gain), gain

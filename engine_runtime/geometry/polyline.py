"""One polyline on the ground: its nearest point, and places along it."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine_runtime.records import Floats, Point2

from .blending import length
from .ranges import ranges

# A segment's index, its start, its extent, and the extent's squared length (never zero).
type Segment = tuple[int, float, float, float, float, float]


class NearestPoint(NamedTuple):
    segment: int
    t: float
    distance: float
    point: Point2


def nearest(
    points: Sequence[Point2], x: float, z: float, limit: float = math.inf
) -> NearestPoint | None:
    """A tie goes to the lowest segment. For many queries use `PolylineSet`."""
    segments = []
    for index, ((ax, az), (bx, bz)) in enumerate(pairwise(points)):
        ex, ez = bx - ax, bz - az
        segments.append((index, ax, az, ex, ez, ex * ex + ez * ez or math.inf))
    distance, index, t, foot_x, foot_z = closest(segments, x, z)
    return (
        NearestPoint(index, t, distance, (foot_x, foot_z))
        if segments and distance <= limit
        else None
    )


def closest(
    segments: Iterable[Segment], x: float, z: float
) -> tuple[float, int, float, float, float]:
    """The distance, the segment's index, t, and the foot's x and z."""
    best = math.inf, 0, 0.0, 0.0, 0.0
    for index, ax, az, ex, ez, squared in segments:
        t = ((x - ax) * ex + (z - az) * ez) / squared
        t = 0.0 if t < 0.0 else 1.0 if t > 1.0 else t
        foot_x, foot_z = ax + ex * t, az + ez * t
        dx, dz = x - foot_x, z - foot_z
        distance = math.sqrt(dx * dx + dz * dz)
        if distance < best[0]:
            best = distance, index, t, foot_x, foot_z
    return best


def arc_lengths(points: ArrayLike) -> Floats:
    """The distance on the ground from the start to each point, [x, z] or [x, y, z]."""
    steps = np.diff(np.asarray(points, dtype=np.float64), axis=0)
    return np.concatenate([[0.0], np.cumsum(length(steps[:, 0], steps[:, -1]))])


def points_at(points: Floats, distances: ArrayLike) -> Floats:
    """The points at these distances from the start, which are held to the two ends."""
    along, wanted = arc_lengths(points), np.asarray(distances, dtype=np.float64)
    return np.stack([np.interp(wanted, along, column) for column in points.T], axis=-1)


def stretch(points: Floats, start: float, end: float) -> Floats:
    """The part between two distances from the start."""
    along = arc_lengths(points)
    first, last = points_at(points, [start, end])
    return np.vstack([first, points[(along > start + 1e-3) & (along < end - 1e-3)], last])


def subdivided(points: Floats, longest: float) -> Floats:
    """Each segment cut into equal parts. The original points stay."""
    steps = np.diff(points, axis=0)
    parts = np.maximum(1, np.ceil(length(steps[:, 0], steps[:, -1]) / longest)).astype(np.intp)
    segment, part = ranges(0, parts)
    t = part / parts[segment]
    return np.vstack([points[segment] + steps[segment] * t[:, None], points[-1:]])


def sideways_round(points: Floats) -> Floats:
    """As `sideways`, but a line that ends at its start has no ends."""
    if not np.array_equal(points[0], points[-1]):
        return sideways(points)
    return sideways(np.vstack([points[-2], points, points[1]]))[1:-1]


def sideways(points: Floats) -> Floats:
    """The unit [x, z] across the line at each point, on the side that the rules call +."""
    padded = np.vstack([points[:1], points, points[-1:]])
    dx, dz = (padded[2:, axis] - padded[:-2, axis] for axis in (0, -1))
    size = length(dx, dz)
    return np.stack([-dz, dx], axis=1) / np.where(size > 0, size, 1)[:, None]

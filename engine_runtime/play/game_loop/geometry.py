"""Where a line meets the ground, a prop or a target."""

import math
from typing import NamedTuple

import numpy as np

from engine_runtime.collision.solids import Solids
from engine_runtime.records import Point3

_STRIDE = 0.5  # Between samples of the ground.
_FURTHEST = 2000.0


def added(first: Point3, second: Point3) -> Point3:
    return first[0] + second[0], first[1] + second[1], first[2] + second[2]


def scaled(vector: Point3, factor: float) -> Point3:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


def dot(first: Point3, second: Point3) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


def between(start: Point3, end: Point3) -> tuple[Point3, float]:
    """The direction, which is up if the points are the same, and the distance."""
    way = added(end, scaled(start, -1))
    length = math.hypot(*way)
    return (scaled(way, 1 / length) if length > 1e-12 else (0.0, 1.0, 0.0)), length


def turned_towards(heading: Point3, goal: Point3, angle: float) -> Point3:
    cosine = dot(heading, goal)
    if math.acos(max(-1, min(1, cosine))) <= angle:
        return goal
    across, _ = between(scaled(heading, cosine), goal)
    return added(scaled(heading, math.cos(angle)), scaled(across, math.sin(angle)))


class Cylinder(NamedTuple):
    id: str
    foot: Point3
    radius: float
    height: float

    @property
    def middle(self) -> Point3:
        return added(self.foot, (0, self.height / 2, 0))

    def distance_to(self, point: Point3) -> float:
        x, y, z = self.foot
        beside = max(0, math.hypot(point[0] - x, point[2] - z) - self.radius)
        return math.hypot(beside, max(0, y - point[1], point[1] - y - self.height))

    def entry(self, origin: Point3, heading: Point3, limit: float, margin: float) -> float | None:
        """How far along a line it is first touched, when grown by `margin`."""
        x, y, z = added(origin, scaled(self.foot, -1))
        (dx, dy, dz), enter, leave = heading, 0.0, limit
        flat, outside = dx * dx + dz * dz, x * x + z * z - (self.radius + margin) ** 2
        if flat > 1e-12:
            middle = -(x * dx + z * dz) / flat
            if (square := middle * middle - outside / flat) < 0:
                return None
            enter, leave = max(enter, middle - square**0.5), min(leave, middle + square**0.5)
        elif outside > 0:
            return None
        if abs(dy) > 1e-12:
            low, high = sorted(((-margin - y) / dy, (self.height + margin - y) / dy))
            enter, leave = max(enter, low), min(leave, high)
        elif not -margin <= y <= self.height + margin:
            return None
        return enter if enter <= leave else None


class Scenery:
    """What stops a shot: the ground and whatever is solid."""

    def __init__(self, solids: Solids) -> None:
        self.ground, self.solids = solids.ground, solids

    def cast(self, origin: Point3, heading: Point3, limit: float) -> tuple[float, Point3] | None:
        """The distance to the first surface, and its normal."""
        limit = min(limit, _FURTHEST)
        hit = self.solids.ray(origin, heading, limit)
        distance = self._ground_distance(origin, heading, hit.distance if hit else limit)
        if distance is None:
            return (hit.distance, hit.normal) if hit else None
        x, _, z = added(origin, scaled(heading, distance))
        return distance, self.ground.normal(x, z)

    def floor_under(self, point: Point3) -> Point3:
        x, y, z = point
        ground = self.ground.height_under(x, y, z)
        hit = self.solids.ray(point, (0, -1, 0), y - ground) if y > ground else None
        return hit.point if hit else (x, ground, z)

    def _ground_distance(self, origin: Point3, heading: Point3, limit: float) -> float | None:
        def is_buried(distance: float) -> bool:
            x, y, z = added(origin, scaled(heading, distance))
            return y < self.ground.height(x, z) and not self.ground.openings.holds(x, y, z)

        count = max(1, math.ceil(limit / _STRIDE))
        distances = [limit * (step + 1) / count for step in range(count)]
        if count > 8:
            x, y, z = (np.array(origin) + np.outer(distances, heading)).T
            distances = np.array(distances)[y < self.ground.heights(x, z)].tolist()
        below = next(filter(is_buried, distances), None)
        if below is None:
            return None
        above = below - limit / count
        for _ in range(8):
            middle = (above + below) / 2
            above, below = (above, middle) if is_buried(middle) else (middle, below)
        return max(0, above)

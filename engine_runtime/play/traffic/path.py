"""The point ahead on a path, which is what a driver steers for."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from engine_runtime.records import Point2

type PathPosition = tuple[int, float]  # A segment, and the fraction of it that lies behind.


class Path:
    """There is no closing segment: a circuit repeats its first point."""

    def __init__(self, points: Sequence[Sequence[float]], *, loop: bool) -> None:
        self.loop = loop
        self.segments = [
            (ax, az, bx - ax, bz - az, math.hypot(bx - ax, bz - az))
            for (ax, az), (bx, bz) in pairwise(points)
        ]
        self._end = (points[-1][0], points[-1][1]) if points else (0.0, 0.0)

    def closest(
        self, x: float, z: float, among: Iterable[int] | None = None
    ) -> PathPosition | None:
        """None for a path of fewer than two points. `among` limits the segments searched."""
        best, least = None, math.inf
        segments = self.segments
        for index in range(len(segments)) if among is None else among:
            ax, az, dx, dz, _ = segments[index]
            square = dx * dx + dz * dz
            t = ((x - ax) * dx + (z - az) * dz) / square if square else 0.0
            t = 0.0 if t < 0 else 1.0 if t > 1 else t
            off_x, off_z = x - (ax + dx * t), z - (az + dz * t)
            distance = off_x * off_x + off_z * off_z
            if distance < least:
                best, least = (index, t), distance
        return best

    def ahead(self, place: PathPosition, distance: float) -> Point2:
        index, t = place
        segments = self.segments
        for _ in range(2 * len(segments) + 3):
            ax, az, dx, dz, length = segments[index]
            if length == 0:
                return ax, az
            left = length * (1 - t)
            if distance <= left:
                t += distance / length
                return ax + dx * t, az + dz * t
            distance -= left
            index, t = index + 1, 0.0
            if index == len(segments):
                if not self.loop:
                    break
                index = 0
        return self._end

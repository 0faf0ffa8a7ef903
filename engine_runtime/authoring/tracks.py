"""One spline of a road as a polyline, with its radius and its bank at each point."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from engine_runtime.geometry.polyline import arc_lengths, stretch
from engine_runtime.geometry.splines import Spline, traced, values_at
from engine_runtime.records import Floats

LEAST_RADIUS, MOST_RADIUS, MOST_TILT = 0.05, 20.0, math.radians(45)


@dataclass(frozen=True, eq=False)
class Track:
    spline: int  # Its number in the curve.
    points: Floats
    places: Floats  # On the spline, as `traced` has them.
    radii: Floats
    banks: Floats  # The rise over the run to the right.
    passed: float  # The length of the splines before it.

    @cached_property
    def along(self) -> Floats:
        return arc_lengths(self.points)

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The least and the greatest [x, z]."""
        return self.points[:, ::2].min(axis=0), self.points[:, ::2].max(axis=0)

    @property
    def length(self) -> float:
        return float(self.along[-1])

    @property
    def is_loop(self) -> bool:
        return np.array_equal(self.points[0], self.points[-1])

    def at(self, values: Floats, distances: ArrayLike) -> Floats:
        return np.interp(np.asarray(distances, dtype=np.float64), self.along, values)

    def point_at(self, place: float) -> Floats:
        return np.array([np.interp(place, self.places, it) for it in self.points.T])

    def with_points(self, points: Floats, start: float = 0.0) -> "Track":
        """Other points on the same line, of which the first is `start` along it."""
        along = start + arc_lengths(points)
        places, radii, banks = (self.at(it, along) for it in (self.places, self.radii, self.banks))
        passed = self.passed + start
        return replace(self, points=points, places=places, radii=radii, banks=banks, passed=passed)

    def part(self, start: float, end: float) -> "Track":
        return self.with_points(stretch(self.points, start, end).round(4), start)


def tracks_of(splines: tuple[Spline, ...], tolerance: float) -> list[Track]:
    """Of those that have a length on the ground."""
    tracks, passed = [], 0.0
    for number, spline in enumerate(splines):
        points, places = traced(spline, max(tolerance, 0.001))
        if (points[1:, ::2] != points[:1, ::2]).any():
            radii, tilts = (
                values_at(spline, values, places) if values else np.full(len(places), otherwise)
                for values, otherwise in ((spline.radii, 1.0), (spline.tilts, 0.0))
            )
            banks = 0.0 - np.tan(tilts.clip(-MOST_TILT, MOST_TILT))
            radii = radii.clip(LEAST_RADIUS, MOST_RADIUS)
            tracks.append(Track(number, points, places, radii, banks, passed))
            passed += tracks[-1].length
    return tracks

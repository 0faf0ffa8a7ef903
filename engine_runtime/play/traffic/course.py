"""The line that a car drives: one lane of a route, as evenly spaced stations."""

import math
from typing import NamedTuple

import numpy as np

from engine_runtime.geometry.polyline import arc_lengths, points_at, sideways
from engine_runtime.level.gameplay.routes import Route
from engine_runtime.records import Floats, Point2

from .footing import STEP, CarFooting
from .path import Path, PathPosition

_SPACING = 2.0
_TURN_RADIUS = 2.8  # About the tightest that the default car manages.
_TURN_SPEED = 3.5
_GENTLE_BRAKING = 3.0
_TWO_LANES = 5.0  # The width from which cars keep to one side.


def lane_offset(route: Route, keep: str) -> float:
    return route.width / 4 * (route.width >= _TWO_LANES) * (1 if keep == "right" else -1)


class Lane(NamedTuple):
    route: Route
    offset: float  # To the right of the way it is driven.
    reverse: bool
    turns_back: bool


class DrivingLine:
    """Each list has an item for each station, which is where a segment of `path` starts."""

    def __init__(self, lane: Lane, footing: CarFooting) -> None:
        route = lane.route
        self.half_width = route.width / 2
        self.loop = route.closed or lane.turns_back
        centre = np.array(route.points + route.points[:1] * route.closed)
        centre = _evenly(centre[::-1] if lane.reverse else centre)
        if route.closed or not lane.turns_back:
            rows = _beside(centre, np.full(len(centre), lane.offset), closed=route.closed)
        else:
            rows = _there_and_back(centre, lane.offset)
        rows = _evenly(rows)
        self._points = rows[:-1, ::4]
        self.path = Path(rows[:, ::4].tolist(), loop=self.loop)
        self.stations = len(self._points)
        self.length = sum(segment[4] for segment in self.path.segments)
        self.spacing = self.length / self.stations
        self.offsets: list[float] = rows[:-1, 2].tolist()
        self.heights = self._heights(footing, float(rows[0, 1]))
        # Each station's x, y and z, and its direction's x and z.
        self.frames = [
            (x, y, z, *self.direction(station))
            for station, ((x, z), y) in enumerate(
                zip(self._points.tolist(), self.heights, strict=True)
            )
        ]
        turning = rows[:-1, 3] > 0
        self.limits = self._limits(turning)
        near_turn = [np.roll(turning, shift) for shift in range(-2, 5)]
        self.is_turning_back: list[bool] = np.any(near_turn, axis=0).tolist()

    def nearest(self, x: float, z: float) -> int:
        return int(np.square(self._points - (x, z)).sum(axis=1).argmin())

    def follow(self, station: int, x: float, z: float) -> PathPosition:
        """Looks only beside the last station, so that a crossing leads nobody astray."""
        if self.loop:
            among = [(station + step) % self.stations for step in (1, 0, -1)]
        else:
            among = [index for index in (station + 1, station, station - 1) if self.holds(index)]
        return self.path.closest(x, z, among) or (station, 0.0)

    def holds(self, station: int) -> bool:
        return self.loop or 0 <= station < self.stations

    def direction(self, station: int) -> Point2:
        _, _, dx, dz, length = self.path.segments[station % self.stations]
        return (dx / length, dz / length) if length else (0.0, 1.0)

    def off_centre(self, station: int, x: float, z: float) -> float:
        """How far a point is to the right of the route's centre line."""
        (ax, az, *_), (dx, dz) = self.path.segments[station], self.direction(station)
        return self.offsets[station] + (z - az) * dx - (x - ax) * dz

    def between(self, behind: float, ahead: float) -> float:
        """The distance from one distance along to another, the short way round a circuit."""
        return math.remainder(ahead - behind, self.length) if self.loop else ahead - behind

    def _heights(self, footing: CarFooting, y: float) -> list[float]:
        ground = footing.ground.heights(self._points[:, 0], self._points[:, 1]).tolist()
        heights = list(ground)
        # A circuit may start in the middle of a bridge, which the second lap then arrives on.
        for _ in range(2 if self.loop else 1):
            for index, (x, z, *_) in enumerate(self.path.segments):
                tunnel = footing.ground.openings.tunnel_floor(x, y + STEP, z)
                lowest = ground[index] if tunnel is None else tunnel
                y = heights[index] = footing.deck(x, z, lowest, max(y, lowest) + 2 * STEP)
        return heights

    def _limits(self, turning: np.ndarray) -> list[float]:
        """The speed from which a car can still slow down for a U-turn or the end."""
        slow = np.flatnonzero(turning) if self.loop else np.array([self.stations])
        if not len(slow):
            return [math.inf] * self.stations
        slow, stations = np.append(slow, slow[0] + self.stations), np.arange(self.stations)
        left = (slow[np.searchsorted(slow, stations)] - stations) * self.spacing
        return np.sqrt(_TURN_SPEED**2 + 2 * _GENTLE_BRAKING * left).tolist()


def _evenly(points: Floats, trim: float = 0.0) -> Floats:
    """Sampled again at an even spacing. The first column is x and the last z."""
    end = arc_lengths(points)[-1] - trim
    return points_at(points, np.linspace(trim, end, max(4, round((end - trim) / _SPACING)) + 1))


def _beside(centre: Floats, offsets: Floats, *, closed: bool = False) -> Floats:
    """Rows of x, y, the offset, 0 for not being in a U-turn, and z."""
    right = (
        sideways(np.vstack([centre[-2], centre, centre[1]]))[1:-1] if closed else sideways(centre)
    )
    x, z = (centre[:, ::2] + right * offsets[:, None]).T
    return np.column_stack([x, centre[:, 1], offsets, np.zeros(len(centre)), z])


def _there_and_back(centre: Floats, offset: float) -> Floats:
    """Both lanes, swinging out before each end to join in a half circle that is still on it."""
    swing = math.copysign(max(abs(offset), _TURN_RADIUS), offset)
    centre = _evenly(centre, trim=min(abs(swing) + 1.5, arc_lengths(centre)[-1] / 3))
    along = arc_lengths(centre)
    offsets = np.interp(np.minimum(along, along[-1] - along), (2, 12), (swing, offset))
    angles = np.linspace(0, math.pi, 9)[1:-1, None]
    parts = []
    for line in (centre, centre[::-1]):
        lane = _beside(line, offsets)
        out = lane[-1, ::4] - line[-1, ::2]
        onward = np.array([out[1], -out[0]]) * math.copysign(1, swing)
        bend = np.tile((0, line[-1, 1], swing, 1, 0), (len(angles), 1))
        bend[:, ::4] = line[-1, ::2] + out * np.cos(angles) + onward * np.sin(angles)
        parts += [lane, bend]
    return np.concatenate([*parts, parts[0][:1]])

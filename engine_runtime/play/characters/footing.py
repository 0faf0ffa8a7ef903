"""Where a character can put its feet."""

import math

import numpy as np

from ...collision.solids import HEIGHT, RADIUS
from ...level.routes import Route
from ...records import Point3
from ...rng import Draw
from ..state import State

STRIDE = 1.0
_CLIMB = 0.5  # The highest step that a stride can end on.
_WADING_DEPTH = 0.3
_MOST_WAYPOINTS = 100_000


class Footing:
    def __init__(self, state: State) -> None:
        self._ground, self._solids = state.ground, state.solids
        self._is_outside = state.world.is_outside
        self.has_water = state.ground.water_level is not None or bool(state.ground.rivers)

    def floor(self, x: float, y: float, z: float) -> float:
        """What one stands on at (x, z), coming from the height `y`."""
        ground = self._ground.height(x, z)
        highest = max(y, ground) + _CLIMB
        return self._solids.floor(x, z, lowest=ground, highest=highest, radius=RADIUS)

    def has_wall(self, x: float, y: float, z: float, reach: float = 0.0) -> bool:
        return bool(self._solids.within(x, z, reach + RADIUS, y + _CLIMB, y + HEIGHT))

    def reachable(self, start: Point3, x: float, z: float) -> float | None:
        """The floor at the end of a straight step, unless a wall or deep water is in the way."""
        floor = self._solids.sweep(start, x, z, _CLIMB)
        if floor is None or (self._is_deep(x, floor, z) and not self._is_deep(*start)):
            return None
        return floor

    def spot(self, centre: Point3, radius: float, draw: Draw) -> Point3:
        """Somewhere to stand within a circle, clear of walls and water if a few tries find it."""
        for _ in range(12 if radius else 1):
            angle, distance = draw() * math.tau, radius * math.sqrt(draw())
            x, z = centre[0] + math.sin(angle) * distance, centre[2] + math.cos(angle) * distance
            y = self.floor(x, centre[1], z)
            if not (self._is_deep(x, y, z) or self._is_outside(x, y, z) or self.has_wall(x, y, z)):
                break
        return self.spot(centre, 0, draw) if radius and self._is_outside(x, y, z) else (x, y, z)

    def _is_deep(self, x: float, y: float, z: float) -> bool:
        water = self._ground.water_height(x, z) if self.has_water else None
        return water is not None and y < water - _WADING_DEPTH


class Trail:
    """A route as waypoints about a stride apart, each with the way to its side."""

    def __init__(self, route: Route) -> None:
        self.closed, self.width = route.closed, route.width
        corners = np.array(route.points + route.points[: route.closed])
        along = np.append(0, np.cumsum(np.hypot(*np.diff(corners[:, ::2], axis=0).T)))
        count = max(math.ceil(min(along[-1] / STRIDE, _MOST_WAYPOINTS)), 3)
        marks = np.linspace(0, along[-1], count + (not route.closed), endpoint=not route.closed)
        points = np.stack([np.interp(marks, along, axis) for axis in corners.T], axis=1)
        # Looking half a width either way keeps the inner lanes from doubling back at a corner.
        span, rows = max(1, math.ceil(min(route.width, 20) / 2)), np.arange(len(points))
        ahead, behind = (
            points.take(rows + by, axis=0, mode="wrap" if route.closed else "clip")[:, ::2]
            for by in (span, -span)
        )
        sides = (ahead - behind)[:, ::-1] * (-1, 1)
        sides /= np.maximum(np.hypot(*sides.T), 1e-9)[:, None]
        self._points: list[list[float]] = np.hstack([points, sides]).tolist()

    def __len__(self) -> int:
        return len(self._points)

    def point(self, index: int, lane: float) -> Point3:
        """`lane` is from -1 at the left edge to 1 at the right."""
        x, y, z, side_x, side_z = self._points[index]
        offset = lane * max(min(self.width, 100) / 2 - RADIUS, 0)
        return x + side_x * offset, y, z + side_z * offset

    def nearest(self, x: float, z: float) -> int:
        points = np.array(self._points)
        return int(np.argmin(np.hypot(points[:, 0] - x, points[:, 2] - z)))

"""Where a character can put its feet."""

import math

import numpy as np

from engine_runtime.collision.solids import HEIGHT, RADIUS
from engine_runtime.level.gameplay.routes import Route
from engine_runtime.play.state import State
from engine_runtime.records import Point3
from engine_runtime.rng import Draw

STRIDE = 1.0
_CLIMB = 0.5  # The highest step that a stride can end on.
_TREAD = 0.2  # A stride this short misses no stair.
_STRAY = 1.5  # One who is no further below their route steps back up to it.
_WADING_DEPTH = 0.3
_MOST_WAYPOINTS = 100_000


class CharacterFooting:
    def __init__(self, state: State) -> None:
        # Boxes that were fitted for a target are the player's. Feet look right on what is drawn.
        self._ground, self._solids = state.ground, state.world.standing.solids
        self.has_storeys = state.level.mesh_collision is not None
        self._is_outside = state.world.is_outside
        self.has_water = state.ground.water_level is not None or bool(state.ground.rivers)

    def floor(self, x: float, y: float, z: float) -> float:
        """What one stands on at (x, z), coming from the height `y`."""
        ground = self._ground.height_under(x, y, z)
        highest = max(y, ground) + _CLIMB
        return self._solids.floor(x, z, lowest=ground, highest=highest, radius=RADIUS)

    def stride_along(self, start: Point3, goal: Point3) -> Point3:
        """Where the next stride on a route ends. It keeps to the line, whatever stands there."""
        x, y, z = start
        east, north = goal[0] - x, goal[2] - z
        distance = math.hypot(east, north) or 1.0
        share = min(1.0, (_TREAD if self.has_storeys else 1.5 * STRIDE) / distance)
        x, z = x + east * share, z + north * share
        if not self.has_storeys:
            return x, self.floor(x, y, z), z
        rise = (goal[1] - y) * share if 0 < goal[1] - y < _STRAY else 0.0
        for ahead in (0.0, _TREAD / 2 / distance, _TREAD / distance):  # Over a gap between treads.
            floor = self.floor(x + east * ahead, y + rise, z + north * ahead)
            if floor > y - _CLIMB:
                return x, floor, z
        floor = self.floor(x, y, z)
        return x, y if self._is_outside(x, floor, z) else floor, z

    def is_level_with(self, feet: Point3, place: Point3) -> bool:
        """Whether they are on one storey. The terrain is one, however it slopes."""
        if not self.has_storeys:
            return True
        floor, height = self.floor(*place), self._ground.height
        is_on_terrain = max(floor - height(*place[::2]), feet[1] - height(*feet[::2])) < _CLIMB
        return is_on_terrain or abs(feet[1] - floor) < HEIGHT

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

    def __init__(self, route: Route, footing: CharacterFooting) -> None:
        self._footing = footing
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
        if footing.has_storeys:
            self._lay_on_floors()

    def __len__(self) -> int:
        return len(self._points)

    def point(self, index: int, lane: float) -> Point3:
        """`lane` is from -1 at the left edge to 1 at the right."""
        x, y, z, side_x, side_z = self._points[index]
        offset = lane * max(min(self.width, 100) / 2 - RADIUS, 0)
        aside, footing = (x + side_x * offset, y, z + side_z * offset), self._footing
        # Stairs and galleries may be narrower than the route.
        is_off = footing.has_storeys and offset and abs(footing.floor(*aside) - y) > _CLIMB
        return (x, y, z) if is_off else aside

    def nearest(self, x: float, y: float, z: float) -> int:
        points = np.array(self._points)
        apart = np.hypot(points[:, 0] - x, points[:, 2] - z)
        if self._footing.has_storeys:
            apart = np.hypot(apart, points[:, 1] - y)
        return int(np.argmin(apart))

    def _lay_on_floors(self) -> None:
        """Give each waypoint the height that a walk from the first one reaches it at."""
        x, y, z = self._points[0][:3]
        for point in self._points:
            for _ in range(round(2 * STRIDE / _TREAD)):
                x, y, z = self._footing.stride_along((x, y, z), (point[0], y, point[2]))
                if math.hypot(point[0] - x, point[2] - z) < 1e-6:
                    break
            x, point[1], z = point[0], y, point[2]

"""What a driver sees along its lane. Looking along the lane keeps bends free of false alarms."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from .body import CarBody, Other
from .course import DrivingLine
from .footing import CarFooting

_CLEARANCE = 0.25


class Sighting(NamedTuple):
    distance: float  # From the bumper.
    kind: Literal["wall", "car", "person"]


class LaneAhead:
    """One look round, from a car that is `along` metres into its course."""

    def __init__(
        self,
        body: CarBody,
        course: DrivingLine,
        footing: CarFooting,
        along: float,
        reach: float,
        others: Sequence[Other],
    ) -> None:
        self._body, self._course, self._footing = body, course, footing
        self._along, self._reach = along, reach
        x, _, z, _, _ = course.frames[min(int(along / course.spacing), course.stations - 1)]
        near = reach + body.length
        self._others = [
            other
            for other in others
            if -near < other[0] - x < near and -near < other[2] - z < near and other[4] is not body
        ]

    def ahead(self, swerve: float) -> Sighting | None:
        return self._first(swerve, 0.0)

    def is_clear(self, swerve: float, distance: float) -> bool:
        """Whether a car could move over to this line, with nothing beside it either."""
        seen = self._first(swerve, -self._body.length * 0.75)
        return seen is None or seen.distance > distance

    def _first(self, swerve: float, start: float) -> Sighting | None:
        body, course, spacing = self._body, self._course, self._course.spacing
        width, nose = body.radius + _CLEARANCE, body.length / 2
        walls = self._footing.remembered_walls
        first = math.floor((self._along + start) / spacing)
        stations = range(first, first + min(100, int((self._reach - start) / spacing) + 2))
        for station in filter(course.holds, stations):
            passed = station * spacing - self._along
            x, y, z, dx, dz = course.frames[station % course.stations]
            x, z = x - dz * swerve, z + dx * swerve
            seen = []
            for other_x, other_y, other_z, radius, owner in self._others:
                onward = (other_x - x) * dx + (other_z - z) * dz
                if (
                    -0.5 <= onward <= spacing + 0.5
                    and abs((other_z - z) * dx - (other_x - x) * dz) < width + radius
                    and abs(other_y - y) < 2
                    and passed + onward > start
                ):
                    distance = passed + onward - radius - nose
                    seen.append(Sighting(distance, "car" if owner else "person"))
            if passed > start and walls(x, y, z, body.radius, body.height):
                seen.append(Sighting(passed - nose, "wall"))
            if seen:
                return min(seen)
        return None

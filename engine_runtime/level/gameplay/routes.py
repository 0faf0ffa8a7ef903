"""Lines for cars and characters to follow. They are not drawn in play."""

import math
from itertools import pairwise

from engine_runtime.errors import InputError
from engine_runtime.records import Point3, Record
from engine_runtime.records.validation import require_in_world, require_range

LONGEST_ROUTE = 100_000.0


class Route(Record):
    """A route curve, or the centre line of a road that something follows.

    The id is the object's, or `<that>/<n>` for its later splines. Followers keep to the ground, so
    the heights only tell a bridge from what passes under it. A closed route joins its last point
    to its first without repeating it.
    """

    id: str
    points: tuple[Point3, ...]
    closed: bool = False
    width: float = 4.0

    def __post_init__(self) -> None:
        require_in_world("points", *self.points)
        require_range(self, 0, 1000, "width")
        length = sum(math.dist(start[::2], end[::2]) for start, end in pairwise(self.points))
        if length < 0.01:
            cause = "A route needs two points that are apart on the ground"
            raise InputError("points", cause, "Add a point")
        if length > LONGEST_ROUTE:
            raise InputError("points", "The route is over 100 km long", "Shorten it")

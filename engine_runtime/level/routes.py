"""Lines for cars and characters to follow. They are not drawn in play."""

from ..errors import InputError
from ..records import Point3, Record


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
        if len({(x, z) for x, _, z in self.points}) < 2:
            cause = "A route needs two points that are apart on the ground"
            raise InputError("points", cause, "Add a point")

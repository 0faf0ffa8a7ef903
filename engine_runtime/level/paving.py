"""What is drawn of a road beyond the engine's own fields, and what cuts into the ground for it."""

from engine_runtime.errors import InputError
from engine_runtime.records import Point2, Point3, Record


class Layout(Record):
    """How a material lies on a road. Its U is 0.5 on the centre line, and its V runs along."""

    size: float = 6.0  # Of one repeat.
    start: float = 0.0  # How far V has come at the first point, in metres.
    backwards: bool | None = None

    def __post_init__(self) -> None:
        if not self.size >= 0.001:
            raise InputError("size", "The texture's size is too small", "Write 0.001 or more")


class Corner(Record):
    """The edge of a junction follows an arc about `center`, from one road's edge to the other's."""

    center: Point2
    first: Point2
    last: Point2


class Paving(Record):
    """Its materials are keys of the level's `roadLooks`."""

    path: tuple[Point2, ...]
    width: float
    widths: tuple[float, ...] = ()  # One for each point, in place of `width`.
    surface: str | None = None
    kerb: str | None = None
    sidewalk: str | None = None
    layout: Layout = Layout()
    sidewalk_size: float = 2.0  # Of one repeat on kerbs and sidewalks.
    corners: tuple[Corner, ...] = ()
    rank: int = 0  # The lower runs through a junction unbroken.

    def __post_init__(self) -> None:
        check_line(self.path, self.widths, "path")
        if not self.sidewalk_size >= 0.001:
            raise InputError("sidewalkSize", "The size is too small", "Write 0.001 or more")


class Deck(Record):
    """A road's material on a bridge or in a tunnel."""

    points: tuple[Point3, ...]
    width: float
    surface: str
    layout: Layout = Layout()

    def __post_init__(self) -> None:
        check_line(self.points)


class Bore(Record):
    """The room that a tunnel takes from the ground, above a line along its floor."""

    points: tuple[Point3, ...]
    width: float
    height: float

    def __post_init__(self) -> None:
        check_line(self.points)


def check_line(
    points: tuple[object, ...], widths: tuple[float, ...] = (), key: str = "points"
) -> None:
    if len(points) < 2:
        raise InputError(key, "A line needs at least two points", "Add a point")
    check_widths(points, widths)


def check_widths(points: tuple[object, ...], widths: tuple[float, ...]) -> None:
    if widths and (len(widths) != len(points) or min(widths) < 0):
        cure = "Give a width of zero or more for each point, or none"
        raise InputError("widths", "The widths do not suit the points", cure)

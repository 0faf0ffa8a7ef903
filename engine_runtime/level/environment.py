"""Terrain, sculpt, clearings and roads, in the engine's own shapes."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from engine_runtime.errors import InputError
from engine_runtime.records import Colour, Floats, Json, Point2, Point3, Record

from .paving import Bore, Deck, Paving, check_widths

type Material = Literal["grass", "sand", "snow", "rock", "ash", "highland", "slate"]

MAX_GRID_NODES = 4097 * 4097
LARGE_GRID = (
    1_100_000  # One with more nodes is built as it is needed, and drawn by levels of detail.
)


class Line(NamedTuple):
    """A record's points as an array, which it keeps since records outlive many edits."""

    points: Floats
    along: Floats  # From the start to each point; [0] for a line with none.

    @classmethod
    def of(cls, points: Sequence[Point2]) -> "Line":
        array = np.array(points, dtype=np.float64).reshape(-1, 2)
        dx, dz = np.diff(array, axis=0).T
        return cls(array, np.concatenate([[0.0], np.cumsum(np.sqrt(dx * dx + dz * dz))]))


class Colors(Record):
    """Replaces single colours of a material's palette."""

    low: Colour | None = None
    high: Colour | None = None
    waterline: Colour | None = None


class Bounds(Record):
    w: float = 512.0
    d: float = 512.0
    center: Point2 | None = None  # Of a terrain. The engine's lies on the origin.

    @property
    def middle(self) -> Point2:
        return self.center or (0.0, 0.0)

    @property
    def box(self) -> tuple[float, float, float, float]:
        """The least x and z, then the greatest."""
        x, z = self.middle
        return x - self.w / 2, z - self.d / 2, x + self.w / 2, z + self.d / 2

    def holds(self, x: Any, z: Any) -> Any:
        return (abs(x - self.middle[0]) <= self.w / 2) & (abs(z - self.middle[1]) <= self.d / 2)


class FlattenPad(Record):
    center: Point2
    radius: float
    height: float | None = None
    falloff: float | None = None

    @property
    def ring(self) -> float:
        return self.radius / 2 if self.falloff is None else self.falloff


class SampledHeight(Record):
    kind: Literal["sample"] = "sample"


class FixedHeight(Record):
    kind: Literal["fixed"] = "fixed"
    height: float


class GradedHeight(Record):
    kind: Literal["grade"] = "grade"
    start: float
    end: float


class Retaining(Record):
    wall_height: float = 0.0
    threshold: float | None = None
    taper: float | None = None


class PathProfile(Record):
    points: tuple[Point2, ...]
    width: float
    shoulder: float | None = None
    height: SampledHeight | FixedHeight | GradedHeight | None = None
    depth: float | None = None
    max_cut: float | None = None
    max_fill: float | None = None
    retaining: Retaining | None = None

    @cached_property
    def line(self) -> Line:
        return Line.of(self.points)


class BiomeBand(Record):
    z: float
    fade: float = 64.0
    material: Material = "grass"
    colors: Colors | None = None


class CircleRegion(Record):
    shape: Literal["circle"] = "circle"
    center: Point2
    radius: float
    falloff: float | None = None
    material: Material = "grass"
    colors: Colors | None = None
    ground_layer: str | None = None

    @cached_property
    def line(self) -> Line:
        return Line.of([self.center] * 2)


class RectRegion(Record):
    shape: Literal["rect"] = "rect"
    center: Point2
    half_extents: Point2
    rotation_y: float = 0.0
    falloff: float | None = None
    material: Material = "grass"
    colors: Colors | None = None
    ground_layer: str | None = None

    @cached_property
    def line(self) -> Line:
        return Line.of([self.center] * 2)


class PolylineRegion(Record):
    shape: Literal["polyline"] = "polyline"
    points: tuple[Point2, ...]
    width: float
    falloff: float | None = None
    material: Material = "grass"
    colors: Colors | None = None
    ground_layer: str | None = None

    @cached_property
    def line(self) -> Line:
        return Line.of(self.points)


type Region = CircleRegion | RectRegion | PolylineRegion


class Terrain(Record):
    kind: Literal["terrain"] = "terrain"
    bounds: Bounds = Bounds()
    height: float = 0.0
    base_height: float = 0.0
    seed: str | float | None = None
    frequency: float = 0.03
    octaves: float = 4.0
    ridged: bool = False
    segments: float | tuple[float, float] | None = None
    cell_size: float | None = None
    water_level: float | None = None
    material: Material = "grass"
    colors: Colors | None = None
    flatten: tuple[FlattenPad, ...] = ()
    path_profiles: tuple[PathProfile, ...] = ()
    biome_bands: tuple[BiomeBand, ...] = ()
    material_regions: tuple[Region, ...] = ()
    detail: Json = None


class SculptBounds(Record):
    min_x: float
    min_z: float
    max_x: float
    max_z: float


class Sculpt(Record):
    """Height offsets on a grid, added after the path profiles."""

    bounds: SculptBounds
    cell_size: float
    cols: int
    rows: int
    offsets: Floats
    surfaces: tuple[str | None, ...] = ()
    url: str | None = None  # In level.json, a file that holds the offsets. Loading reads it.

    def __post_init__(self) -> None:
        nodes = (self.cols + 1) * (self.rows + 1)
        if min(self.cols, self.rows) < 0 or nodes > MAX_GRID_NODES:
            cure = f"Use counts from 0 up that make at most {MAX_GRID_NODES:,} nodes"
            raise InputError("cols", f"The grid is {self.cols} by {self.rows} cells", cure)
        if not min(self.spans) > 0:
            raise InputError("cellSize", "The sculpt has no extent", "Write a size above zero")

    @cached_property
    def spans(self) -> Point2:
        box = self.bounds
        return max(box.max_x - box.min_x, self.cell_size), max(
            box.max_z - box.min_z, self.cell_size
        )

    @cached_property
    def grid(self) -> Floats:
        """The offsets by row and column, with zeros for those that are missing."""
        nodes = (self.cols + 1) * (self.rows + 1)
        given = self.offsets[:nodes]
        whole = given if len(given) == nodes else np.pad(given, (0, nodes - len(given)))
        return whole.reshape(self.rows + 1, self.cols + 1)


class Clearing(Record):
    x: float
    z: float
    radius: float
    feather: float = 0.0


class Sidewalk(Record):
    width: float = 2.6
    color: Colour = "#a7adb8"


class Road(Record):
    kind: Literal["road"] = "road"
    path: tuple[Point2, ...]
    width: float = 8.0
    color: Colour = "#3b3e47"
    markings: bool = True
    marking_color: Colour = "#e8c74a"
    elevation: float = 0.08
    sidewalk: Sidewalk | Literal[False] = Sidewalk()
    paving: Paving | None = None  # Fieldwalk draws this in its place.
    is_step: bool | None = None  # A further step in the width of an earlier road's paving.

    def __post_init__(self) -> None:
        if len(self.path) < 2:
            raise InputError("path", "A road needs at least two points", "Add a point", "path")

    @cached_property
    def line(self) -> Line:
        return Line.of(self.path)


class Environment(Record):
    kind: Literal["environment"] = "environment"
    terrain: Terrain | None = None
    sculpt: Sculpt | None = None
    clearings: tuple[Clearing, ...] = ()
    roads: tuple[Road, ...] = ()
    # The engine has none of the rest.
    decks: tuple[Deck, ...] = ()
    holes: tuple[Region, ...] = ()
    bores: tuple[Bore, ...] = ()
    soft_shore: bool | None = None  # The terrain's water is cut to its shore, and fades there.


class River(Record):
    """A water surface along a bed. The engine has no such thing; targets draw it as a mesh."""

    id: str
    points: tuple[Point3, ...]
    width: float
    widths: tuple[float, ...] = ()  # One for each point. None is more than `width`.
    # A stream and a lake are cut to their shores, and merge. A lake's points are its outline.
    form: Literal["stream", "lake"] | None = None

    def __post_init__(self) -> None:
        check_widths(self.points, self.widths)
        if self.form and len(self.points) < 2:
            raise InputError("points", "The water needs at least two points", "Add a point")

    @cached_property
    def line(self) -> Line:
        return Line.of([(x, z) for x, _, z in self.points])

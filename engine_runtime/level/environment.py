"""Terrain, sculpt, clearings and roads, in the engine's own shapes."""

from typing import Literal

from ..errors import InputError
from ..records import Colour, Floats, Json, Point2, Point3, Record

type Material = Literal["grass", "sand", "snow", "rock", "ash", "highland", "slate"]


class Colors(Record):
    """Replaces single colours of a material's palette."""

    low: Colour | None = None
    high: Colour | None = None
    waterline: Colour | None = None


class Bounds(Record):
    w: float = 512.0
    d: float = 512.0


class FlattenPad(Record):
    center: Point2
    radius: float
    height: float | None = None
    falloff: float | None = None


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


class RectRegion(Record):
    shape: Literal["rect"] = "rect"
    center: Point2
    half_extents: Point2
    rotation_y: float = 0.0
    falloff: float | None = None
    material: Material = "grass"
    colors: Colors | None = None


class PolylineRegion(Record):
    shape: Literal["polyline"] = "polyline"
    points: tuple[Point2, ...]
    width: float
    falloff: float | None = None
    material: Material = "grass"
    colors: Colors | None = None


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

    def __post_init__(self) -> None:
        if len(self.path) < 2:
            raise InputError("path", "A road needs at least two points", "Add a point", "path")


class Environment(Record):
    kind: Literal["environment"] = "environment"
    terrain: Terrain | None = None
    sculpt: Sculpt | None = None
    clearings: tuple[Clearing, ...] = ()
    roads: tuple[Road, ...] = ()


class River(Record):
    """A water surface along a bed. The engine has no such thing; targets draw it as a mesh."""

    id: str
    points: tuple[Point3, ...]
    width: float

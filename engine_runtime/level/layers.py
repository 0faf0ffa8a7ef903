"""The ground's layers: tiling textures, and the masks that say where each shows."""

from engine_runtime.errors import InputError
from engine_runtime.records import Colour, Point2, Record

from .environment import Bounds, Material

MAX_LAYERS = 12


class Picture(Record):
    """A PNG file."""

    url: str


class Look(Record):
    """A material as one square that repeats. Without textures it is plain."""

    color: Colour = "#808080"  # The mean, as is the roughness.
    roughness: float = 0.9
    color_height: Picture | None = None  # sRGB, with the height in alpha.
    normal_roughness: Picture | None = None  # As glTF's normals, with the roughness in alpha.


class Between(Record):
    """A mask that is open between two values. Each edge fades evenly over `fade`."""

    low: float | None = None
    high: float | None = None
    fade: float = 0.0


class Patches(Record):
    size: float = 20.0
    share: float = 0.5


class Overlay(Record):
    """A PNG that lies about its `center`, or else the origin, with its first row at -z."""

    url: str
    width: float
    depth: float
    center: Point2 | None = None

    @property
    def bounds(self) -> Bounds:
        return Bounds(w=self.width, d=self.depth, center=self.center)

    def __post_init__(self) -> None:
        if not min(self.width, self.depth) > 0:
            raise InputError("width", "The picture has no extent", "Write a size above zero")


class GroundLayer(Record):
    """Its masks multiply, and its paint then overrules them."""

    id: str
    look: Look = Look()
    size: float = 4.0  # Of one repeat.
    surface: Material = "grass"  # For footsteps.
    everywhere: bool = True  # Otherwise only paint and regions show it.
    slope: Between | None = None  # In radians.
    height: Between | None = None
    noise: Patches | None = None
    image: Overlay | None = None  # Its red is the mask.
    paint: Overlay | None = None  # Its red replaces the masks, as far as its alpha says.

    def __post_init__(self) -> None:
        if not min(self.size, self.noise.size if self.noise else 1) >= 0.001:
            raise InputError("size", "The layer's size is too small", "Write 0.001 or more")


class GroundLayers(Record):
    """From the bottom up. What they leave uncovered has the engine's own colours."""

    layers: tuple[GroundLayer, ...]
    # For engines: the outcome of all masks and regions, with three layers in each picture.
    weights: tuple[Overlay, ...] = ()

    def __post_init__(self) -> None:
        if not 0 < len(self.layers) <= MAX_LAYERS:
            cause = f"There are {len(self.layers)} layers"
            raise InputError("layers", cause, f"Use from 1 to {MAX_LAYERS}")

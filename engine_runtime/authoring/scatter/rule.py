"""What a designer has asked of a scatter. Angles are in radians."""

import math
from dataclasses import field
from typing import Literal

from engine_runtime.geometry.splines import Spline
from engine_runtime.records import Json, Point3, Record
from engine_runtime.records.validation import require_positive, require_range

MAX_DABS = 100_000

# Where, the radius, the density to paint towards, and how far it goes towards that.
type Dab = tuple[float, float, float, float, float, float]


class RuleSpecies(Record):
    model: str
    weight: float = 1.0
    draw_distance: float = 0.0  # Zero suits it to the model's size.


class ScatterRule(Record):
    species: tuple[RuleSpecies, ...]
    area: Literal["curve", "terrain", "layer", "mesh"] = "curve"
    splines: tuple[Spline, ...] = ()
    surface_id: str | None = None

    density: float = 0.15
    min_spacing: float = 1.5
    jitter: float = 1.0
    seed: str = ""
    clumping: float = 0.0
    clump_size: float = 15.0

    min_scale: float = 0.8
    max_scale: float = 1.3
    min_yaw: float = 0.0
    max_yaw: float = math.tau
    vertical_offset: float = 0.0
    align: float = 0.0
    sink: bool = True

    edge_falloff: float = 0.0
    min_slope: float = 0.0
    max_slope: float = 0.0  # Zero for no limit.
    min_height: float | None = None
    max_height: float | None = None
    layer: str = ""
    invert_layer: bool = False
    region_id: str | None = None
    invert_region: bool = False

    auto_avoid: bool = True
    avoid_roads: bool = True
    avoid_rivers: bool = True
    avoid_props: bool = True
    avoid_scatters: bool = True
    margin: float = 1.0

    painted_only: bool = False
    dabs: tuple[Dab, ...] = ()
    removed: tuple[Point3, ...] = ()
    meta: dict[str, Json] = field(default_factory=dict)  # Its "avoid" lists further clearings.

    def __post_init__(self) -> None:
        require_range(self, 0, 10_000, "density", "min_spacing", "margin", "edge_falloff")
        require_range(self, -10_000, 10_000, "min_scale", "max_scale", "vertical_offset")
        require_positive(self, "clump_size")

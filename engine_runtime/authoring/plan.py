"""What the designer authored on the ground. The settings' names are the add-on's properties'."""

from dataclasses import field
from functools import cached_property
from typing import Literal

from engine_runtime.geometry.splines import Spline, polyline
from engine_runtime.level.environment import Colors, Material, Sculpt, Terrain
from engine_runtime.records import Colour, Floats, Json, Point2, Point3, Record

type HeightMode = Literal["GROUND", "FIXED", "GRADE", "CURVE", "DOWNHILL"]
type AreaRole = Literal["region", "pad", "clearing"]

LINE_TOLERANCE = 0.05


class Span(Record):
    """A bridge, by distance along a road's splines, one after another."""

    start: float = 0.0
    end: float = 10.0


class RoadSettings(Record):
    order: int = 0
    width: float = 6.0
    tolerance: float = 0.02
    max_grade: float = 20.0  # Per cent.

    use_carve: bool = True
    bed_width: float = 0.0  # Zero: the road with its sidewalks.
    shoulder: float = 4.0
    height_mode: HeightMode = "GROUND"
    smoothing: float = 0.0
    level: float = 0.0
    use_ground_ends: bool = True
    start_height: float = 0.0
    end_height: float = 0.0
    depth: float = 0.0
    use_max_cut: bool = False
    max_cut: float = 3.0
    use_max_fill: bool = False
    max_fill: float = 3.0
    wall_height: float = 0.0
    wall_threshold: float = 1.0
    wall_taper: float = 1.0

    use_surface: bool = True
    color: Colour = "#3b3e47"
    elevation: float = 0.08
    use_markings: bool = True
    marking_color: Colour = "#e8c74a"
    use_sidewalk: bool = False
    sidewalk_width: float = 2.6
    sidewalk_color: Colour = "#a7adb8"

    use_paint: bool = False
    material: Material = "sand"
    paint_falloff: float = 1.5
    ground_layer: str | None = None

    use_water: bool = False
    water_fill: float = 0.8

    use_river_bridges: bool = True
    bridges: tuple[Span, ...] = ()

    source: str = ""  # The JSON that it was imported from.

    @property
    def paved_width(self) -> float:
        return self.width + 2 * self.sidewalk_width * (self.use_surface and self.use_sidewalk)

    @property
    def core_width(self) -> float:
        return self.bed_width or self.paved_width


PRESETS = {
    "ROAD": RoadSettings(),
    "TRAIL": RoadSettings(
        width=3.0, shoulder=2.5, max_grade=45.0, use_surface=False, use_paint=True
    ),
    "RIVER": RoadSettings(
        width=9.0,
        shoulder=6.0,
        height_mode="DOWNHILL",
        smoothing=16.0,
        depth=2.0,
        use_surface=False,
        use_paint=True,
        paint_falloff=3.0,
        use_water=True,
        use_river_bridges=False,
    ),
    "RAMP": RoadSettings(
        width=5.0,
        shoulder=3.0,
        height_mode="GRADE",
        max_grade=45.0,
        use_surface=False,
        use_paint=True,
        material="rock",
    ),
}


class Course(Record):
    """A road, trail, river or ramp."""

    id: str
    settings: RoadSettings
    splines: tuple[Spline, ...]

    @cached_property
    def lines(self) -> list[Floats]:
        """The polylines that have a length on the ground."""
        return ground_lines(self.splines, self.settings.tolerance)


class Style(Record):
    material: Material = "grass"
    use_low: bool = False
    low: Colour = "#30402c"
    use_high: bool = False
    high: Colour = "#7f8b50"
    use_waterline: bool = False
    waterline: Colour = "#1d4c6e"
    source: str = ""

    @property
    def colors(self) -> Colors | None:
        own = Colors(
            low=self.low if self.use_low else None,
            high=self.high if self.use_high else None,
            waterline=self.waterline if self.use_waterline else None,
        )
        return None if own == Colors() else own


class AreaSettings(Style):
    order: int = 0
    shape: Literal["CIRCLE", "RECT", "LINE"] = "CIRCLE"
    width: float = 6.0
    use_falloff: bool = False
    falloff: float = 4.0
    use_height: bool = False
    ground_layer: str | None = None


class Area(Record):
    """A material region, a flatten pad or a clearing."""

    id: str
    role: AreaRole
    settings: AreaSettings
    position: Point3 = (0.0, 0.0, 0.0)
    half_extents: Point2 = (1.0, 1.0)
    yaw: float = 0.0
    splines: tuple[Spline, ...] = ()


class PlannedBand(Style):
    position: float = 0.0  # Along Blender's Y.
    fade: float = 64.0


class TerrainSettings(Style):
    use_terrain: bool = True
    width: float = 256.0
    depth: float = 256.0
    density: Literal["CELL_SIZE", "SEGMENTS"] = "CELL_SIZE"
    cell_size: float = 1.0
    segments_x: int = 96
    segments_y: int = 96
    height: float = 9.0
    base_height: float = 0.0
    seed: str = "fieldwalk"
    frequency: float = 0.009
    octaves: float = 4.0
    ridged: bool = False
    use_water: bool = False
    water_level: float = -3.0
    sculpt_cell_size: float = 1.0
    bands: tuple[PlannedBand, ...] = ()


class GroundPlan(Record):
    terrain: Terrain | None = None  # Without pads, profiles and regions.
    sculpt_cell_size: float = 1.0
    relief: Sculpt | None = None  # The designer's own ground, less the noise. Roads carve it.
    sculpt: Sculpt | None = None  # From elsewhere: added last, as the engine adds it.
    areas: tuple[Area, ...] = ()
    courses: tuple[Course, ...] = ()
    unknown: dict[str, Json] = field(default_factory=dict)  # Keys of an imported environment.


def ground_lines(splines: tuple[Spline, ...], tolerance: float) -> list[Floats]:
    lines = (polyline(spline, max(tolerance, 0.001)) for spline in splines)
    return [line for line in lines if (line[1:, ::2] != line[:1, ::2]).any()]

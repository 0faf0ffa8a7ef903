"""What the designer authored on the ground. The settings' names are the add-on's properties'."""

from dataclasses import field, replace
from functools import cached_property
from typing import Any, Literal

from engine_runtime.geometry.splines import Spline
from engine_runtime.level.environment import Colors, Material, Sculpt, Terrain
from engine_runtime.records import Colour, Floats, Json, Point2, Point3, Record

from .tracks import Track, tracks_of

type HeightMode = Literal["GROUND", "FIXED", "GRADE", "CURVE", "DOWNHILL"]
type AreaRole = Literal["region", "pad", "clearing"]

LINE_TOLERANCE = 0.05
_WALKABLE_GRADE = 100.0  # Per cent: 45°, the steepest that the player climbs.


class Span(Record):
    """A bridge or a tunnel, by distance along a road's splines, one after another."""

    start: float = 0.0
    end: float = 10.0

    def holds(self, distance: float) -> bool:
        return min(self.start, self.end) < distance < max(self.start, self.end)


class RoadSettings(Record):
    order: int = 0
    width: float = 6.0
    tolerance: float = 0.02
    max_grade: float = 20.0  # Per cent.

    use_curve: bool = False  # Its materials, and its points' radius and tilt.
    use_joins: bool = False
    corner_radius: float = 4.0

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
    texture_size: float = 0.0  # Zero: its width.
    sidewalk_texture_size: float = 2.0

    use_paint: bool = False
    material: Material = "sand"
    paint_falloff: float = 1.5
    ground_layer: str | None = None

    use_water: bool = False
    water_fill: float = 0.8
    use_lake: bool = False  # Of its closed splines.

    use_river_bridges: bool = True
    bridges: tuple[Span, ...] = ()
    bridge_style: Literal["BUILT", "REPEAT", "STRETCH"] = "BUILT"  # The others place a model.
    tunnels: tuple[Span, ...] = ()
    tunnel_height: float = 5.0

    source: str = ""  # The JSON that it was imported from.

    @property
    def paved_width(self) -> float:
        return self.width + 2 * self.sidewalk_width * (self.use_surface and self.use_sidewalk)

    @property
    def core_width(self) -> float:
        return self.bed_width or self.paved_width

    def core_widths(self, radii: Any) -> Floats:
        return self.bed_width * radii if self.bed_width else self.paved_widths(radii)

    def paved_widths(self, radii: Any) -> Floats:
        return self.paved_width + self.width * (radii - 1)


_PLAIN_PRESETS = {
    "ROAD": RoadSettings(),
    "TRAIL": RoadSettings(width=3.0, shoulder=2.5, use_surface=False, use_paint=True),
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
        use_lake=True,
        use_river_bridges=False,
    ),
    "RAMP": RoadSettings(
        width=5.0,
        shoulder=3.0,
        height_mode="GRADE",
        use_surface=False,
        use_paint=True,
        material="rock",
    ),
}
PRESETS = {
    key: replace(it, use_curve=True, use_joins=True, max_grade=_WALKABLE_GRADE)
    for key, it in _PLAIN_PRESETS.items()
}
PRESETS["LAKE"] = replace(PRESETS["RIVER"], width=6.0, shoulder=8.0, depth=3.0)


class Join(Record):
    """An end of a road, which lies at a place on another."""

    spline: int = 0
    is_end: bool = False  # Or else it is the start.
    road: str = ""
    road_spline: int = 0
    place: float = 0.0  # As `traced` has them.
    count: int = 0  # Of that spline's points. With more or fewer, the place means nothing.
    along: float | None = None  # For a crossing in place of an end: how far along its own spline.


class Course(Record):
    """A road, trail, river, lake or ramp."""

    id: str
    settings: RoadSettings
    splines: tuple[Spline, ...]
    materials: tuple[str, ...] = ()  # The names of those of its surface, kerbs and sidewalks.
    joins: tuple[Join, ...] = ()  # Those that it remembers.

    @cached_property
    def tracks(self) -> list[Track]:
        return tracks_of(self.splines, self.settings.tolerance)

    @property
    def lines(self) -> list[Floats]:
        return [track.points for track in self.tracks]

    def track(self, spline: int) -> Track | None:
        return next((track for track in self.tracks if track.spline == spline), None)

    def is_lake(self, track: Track) -> bool:
        return self.settings.use_water and self.settings.use_lake and track.is_loop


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
    is_hole: bool = False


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
    center_x: float = 0.0
    center_y: float = 0.0  # Along Blender's Y.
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
    soft_shore: bool = False
    sculpt_cell_size: float = 1.0
    bands: tuple[PlannedBand, ...] = ()


class GroundPlan(Record):
    terrain: Terrain | None = None  # Without pads, profiles and regions.
    sculpt_cell_size: float = 1.0  # Zero for the terrain's own grid, however fine that is.
    soft_shore: bool | None = None
    relief: Sculpt | None = None  # The designer's own ground, less the noise. Roads carve it.
    sculpt: Sculpt | None = None  # From elsewhere: added last, as the engine adds it.
    areas: tuple[Area, ...] = ()
    courses: tuple[Course, ...] = ()
    unknown: dict[str, Json] = field(default_factory=dict)  # Keys of an imported environment.


def ground_lines(splines: tuple[Spline, ...], tolerance: float) -> list[Floats]:
    return [track.points for track in tracks_of(splines, tolerance)]

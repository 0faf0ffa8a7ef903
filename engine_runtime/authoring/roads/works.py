"""What a course is compiled from, apart from itself, and what it is compiled to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from engine_runtime.authoring.plan import Course, Join
from engine_runtime.authoring.tracks import Track
from engine_runtime.ground.profiles import HeightField
from engine_runtime.level.environment import PathProfile, PolylineRegion, River, Road
from engine_runtime.level.paving import Layout
from engine_runtime.records import Floats


class Spanned(NamedTuple):
    """The part of a road that a bridge or a tunnel carries."""

    track: Track  # A tunnel's has the heights of its floor.
    layout: Layout
    is_tunnel: bool


@dataclass(eq=False)
class Works:
    profiles: list[PathProfile] = field(default_factory=list)
    roads: list[Road] = field(default_factory=list)
    paint: list[PolylineRegion] = field(default_factory=list)
    rivers: list[River] = field(default_factory=list)
    spans: list[Spanned] = field(default_factory=list)
    # For the roads that join it, and for the checks. Each is by the number of its spline.
    tracks: dict[int, Track] = field(default_factory=dict)
    layouts: dict[int, Layout] = field(default_factory=dict)
    surveys: dict[int, Floats] = field(default_factory=dict)  # Only those that it needed.
    own_stations: dict[int, slice] = field(default_factory=dict)  # Of a river that joins another.
    rank: int = 0  # How many joins it is from a road that joins none.


class Tie(NamedTuple):
    join: Join
    road: Course
    works: Works

    @property
    def track(self) -> Track:
        return self.works.tracks[self.join.road_spline]


class Neighbours(NamedTuple):
    ties: Sequence[Tie] = ()
    continued: frozenset[tuple[int, bool]] = frozenset()  # By spline: the ends that others join.
    lakes: Sequence[River] = ()
    rivers: Sequence[Course] = ()  # Those that it may have to bridge.


@dataclass(frozen=True)
class Site:
    ground: HeightField  # Before any road carves it.
    water_level: float | None
    margin: float  # What a sculpted road needs beside its core, so that no cell straddles its edge.
    is_on_relief: bool = False
    is_hurried: bool = False  # The corners of crossings can wait.
    neighbours: Neighbours = Neighbours()  # noqa: RUF009  It is a tuple.

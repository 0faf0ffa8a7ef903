"""Path profiles: the cores, shoulders and retaining walls that roads and rivers carve."""

import math
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine_runtime.geometry.blending import ease, mix, ratio, sat
from engine_runtime.geometry.polyline_set import Hits, PolylineSet
from engine_runtime.level.environment import FixedHeight, GradedHeight, PathProfile, Retaining
from engine_runtime.records import Floats

type HeightField = Callable[[Floats, Floats], Floats]


class WantedProfile(PathProfile):
    """What a designer may ask for beyond the engine's profile. It is compiled, never stored."""

    heights: tuple[float, ...] = ()  # One for each point, in place of `height`.
    margin: float = 0.0  # Level ground between the core and the shoulder.

    def plain(self) -> PathProfile:
        return PathProfile(**{item.name: getattr(self, item.name) for item in fields(PathProfile)})


class Section(NamedTuple):
    """A profile's cross-section and heights, with the defaults filled in."""

    half: float
    level: float  # Where the shoulder starts.
    shoulder: float
    depth: float
    max_cut: float
    max_fill: float
    wall: float
    threshold: float
    taper: float
    start: float  # NaN where the height is sampled.
    end: float
    total: float

    @property
    def reach(self) -> float:
        return self.level + self.shoulder


def section(profile: PathProfile) -> Section:
    def given(value: float | None, default: float) -> float:
        return max(0.0, default if value is None else value)

    half, wall, height = profile.width / 2, profile.retaining or Retaining(), profile.height
    threshold = given(wall.threshold, 0)
    start = end = math.nan
    if isinstance(height, FixedHeight):
        start = end = height.height
    elif isinstance(height, GradedHeight):
        start, end = height.start, height.end
    return Section(
        half=half,
        level=half + (profile.margin if isinstance(profile, WantedProfile) else 0),
        shoulder=given(profile.shoulder, half),
        depth=given(profile.depth, 0),
        max_cut=given(profile.max_cut, math.inf),
        max_fill=given(profile.max_fill, math.inf),
        wall=given(wall.wall_height, 0),
        threshold=threshold,
        taper=given(wall.taper, threshold),
        start=start,
        end=end,
        total=float(profile.line.along[-1]),
    )


class Profiles:
    def __init__(self, profiles: Sequence[PathProfile]) -> None:
        self._used = [item for item in profiles if item.width > 0 and item.line.along[-1] > 0]
        self.sections = [section(item) for item in self._used]
        reaches = [item.reach for item in self.sections]
        self.lines = PolylineSet([item.line.points for item in self._used], reaches)
        self._columns = np.array(self.sections).reshape(-1, len(Section._fields)).T.copy()

    @cached_property
    def distances(self) -> tuple[Floats, Floats]:
        """For each segment, the length of its line before it, and its own."""
        along = np.concatenate([np.empty(0), *(item.line.along for item in self._used)])
        lines = self.lines
        return along[lines.first_point], np.sqrt(lines.dx * lines.dx + lines.dz * lines.dz)

    def carve(self, x: Floats, z: Floats, ground: Floats, sampled: HeightField) -> None:
        """Change `ground`, the heights at these points, in place."""
        hits = self.lines.hits(x, z)
        if len(hits.point):
            wanted = self._wanted(hits, sampled)
            for rows in hits.layers():
                at, columns = hits.point[rows], self._columns[:9, hits.line[rows]]
                ground[at] = _carved(ground[at], wanted[rows], hits.distance[rows], columns)

    def _wanted(self, hits: Hits, sampled: HeightField) -> Floats:
        start, end, total = self._columns[9:, hits.line]
        before, own = self.distances
        wanted = mix(start, end, sat((before[hits.segment] + hits.t * own[hits.segment]) / total))
        if (heights := self._point_heights) is not None:
            first = self.lines.first_point[hits.segment]
            given = mix(heights[first], heights[first + 1], hits.t)
            wanted = np.where(np.isnan(given), wanted, given)
        follows = np.flatnonzero(np.isnan(wanted))
        if len(follows):
            wanted[follows] = sampled(*self.lines.feet(hits.take(follows)))
        return wanted

    @cached_property
    def _point_heights(self) -> Floats | None:
        given = [item.heights if isinstance(item, WantedProfile) else () for item in self._used]
        if not any(given):
            return None
        pairs = zip(given, self._used, strict=True)
        return np.concatenate([own or np.full(len(item.points), np.nan) for own, item in pairs])


def _carved(ground: Floats, wanted: Floats, distance: Floats, columns: Floats) -> Floats:
    half, level, shoulder, depth, max_cut, max_fill, wall, threshold, taper = columns
    lowest, highest = ground - max_cut, ground + max_fill
    target = np.minimum(np.maximum(wanted, lowest), highest)
    across = distance / half
    core = np.minimum(np.maximum(target - depth * (1 - across * across), lowest), highest)
    outward = sat(ratio(distance - level, shoulder))
    bank = mix(target, ground, ease(outward))

    change = np.abs(target - ground)
    at = np.flatnonzero((wall > 0) & (change >= threshold) & (distance > level))
    if len(at):
        strength = ease(ratio(change[at] - threshold[at], taper[at], 1.0))
        foot, crest, twice = target[at], target[at] + wall[at], 2 * outward[at]
        rising, falling = mix(foot, crest, ease(twice)), mix(crest, ground[at], ease(twice - 1))
        bank[at] = mix(bank[at], np.where(twice <= 1, rising, falling), strength)
    return np.where(distance <= half, core, bank)

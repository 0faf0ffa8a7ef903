"""Path profiles: the cores, shoulders and retaining walls that roads and rivers carve."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine_runtime.geometry.blending import ease, mix, ratio, sat
from engine_runtime.geometry.polygons import signed_distances
from engine_runtime.geometry.polyline_set import Hits, Indices, PolylineSet
from engine_runtime.level.environment import FixedHeight, GradedHeight, PathProfile, Retaining
from engine_runtime.records import Floats

type HeightField = Callable[[Floats, Floats], Floats]

BY_POINT = "heights", "widths", "banks"
PORTAL_CLIFF = 1.5  # How far it leans back.
_FREEBOARD = 0.4


class WantedProfile(PathProfile):
    """What a designer may ask for beyond the engine's profile. It is compiled, never stored."""

    heights: tuple[float, ...] = ()  # One for each point, in place of `height`.
    margin: float = 0.0  # Level ground between the core and the shoulder.
    widths: tuple[float, ...] = ()  # One for each point. None is more than `width`.
    banks: tuple[float, ...] = ()  # The rise over the run to the right, at each point.
    # Whether another road goes on from its start, and from its end. The cap there gives way.
    continued: tuple[bool, bool] = (False, False)
    portals: tuple[bool, bool] = (False, False)  # It ends there in a cliff, and has no cap.
    merges: bool = False  # Its banks leave the beds of lakes, and of others that merge, open.

    @property
    def is_plain(self) -> bool:
        flags = *self.continued, *self.portals, self.merges
        return not (self.heights or self.widths or self.banks or any(flags))

    def plain(self) -> PathProfile:
        return PathProfile(**{item.name: getattr(self, item.name) for item in fields(PathProfile)})


class Basin(WantedProfile):
    """A lake's bed, inside its points. Its width is that of its rim. It is carved first."""

    level: float = 0.0

    def carve(self, x: Floats, z: Floats, ground: Floats, beds: Floats) -> None:
        shape = section(self)
        outside = signed_distances(self.line.points, x, z, shape.reach)
        at = np.flatnonzero(outside < shape.reach)
        outside, natural = outside[at], ground[at]
        inward = sat(-outside / max(shape.shoulder, 0.5))
        bed = self.level - shape.depth * (0.6 * inward + 0.4 * ease(inward))
        bed = mix(bed, np.minimum(bed, natural), ease(inward))
        rim = self.level + _FREEBOARD * sat(outside / shape.half)
        bank = mix(rim, natural, ease((outside - shape.level) / max(shape.shoulder, 1e-6)))
        ground[at] = np.where(outside <= 0, bed, bank)
        beds[at] = np.minimum(beds[at], np.where(outside <= shape.half, ground[at], np.inf))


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
    """It is kept with the profile, as its `line` is."""
    return vars(profile).get("section") or vars(profile).setdefault("section", _section(profile))


def _section(profile: PathProfile) -> Section:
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
        used = [item for item in profiles if item.width > 0 and item.line.along[-1] > 0]
        self._basins = [item for item in used if isinstance(item, Basin)]
        self._used = [item for item in used if not isinstance(item, Basin)]
        self._wanted_ones = [it if isinstance(it, WantedProfile) else None for it in self._used]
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
        beds = np.full(len(x), np.inf)
        for basin in self._basins:
            basin.carve(x, z, ground, beds)
        hits = self.lines.hits(x, z)
        if not len(hits.point):
            return
        wanted, columns = self._wanted(hits, sampled), self._columns[:9, hits.line]
        if (widths := self._at_feet(hits, "widths")) is not None:
            columns[:2] += np.nan_to_num(np.maximum(widths / 2, 1e-3) - columns[0])
        if (banks := self._at_feet(hits, "banks")) is not None:
            across = self.lines.across(hits, x, z).clip(-columns[1], columns[1])
            wanted += np.nan_to_num(banks) * across
        merges = np.array([bool(it and it.merges) for it in self._wanted_ones])[hits.line]
        spared = self._spared(hits, x, z)
        for rows in self._in_order(hits):
            at = hits.point[rows]
            carved = _carved(ground[at], wanted[rows], hits.distance[rows], columns[:, rows])
            ground[at] = carved if spared is None else mix(carved, ground[at], spared[rows])
            if len(rows := rows[merges[rows]]):
                at, is_bed = hits.point[rows], hits.distance[rows] <= columns[0, rows]
                ground[at] = np.minimum(ground[at], beds[at])
                beds[at[is_bed]] = ground[at[is_bed]]

    def _in_order(self, hits: Hits) -> Iterator[Indices]:
        """Rows, of which no two at a time are of one point. The caps that give way come first."""
        if (gives_way := self._in_caps(hits, "continued")) is None:
            yield from hits.layers()
            return
        for rows in (np.flatnonzero(gives_way), np.flatnonzero(~gives_way)):
            yield from (rows[layer] for layer in hits.take(rows).layers())

    def _spared(self, hits: Hits, x: Floats, z: Floats) -> Floats | None:
        """How much of the ground is left as it was, behind a tunnel's mouth."""
        if (is_behind := self._in_caps(hits, "portals")) is None:
            return None
        beyond = np.sqrt(np.maximum(hits.distance**2 - self.lines.across(hits, x, z) ** 2, 0))
        margins = self._columns[1, hits.line] - self._columns[0, hits.line]
        return ease((beyond - margins) / PORTAL_CLIFF) * is_behind

    def _in_caps(self, hits: Hits, name: str) -> np.typing.NDArray[np.bool_] | None:
        """Whether each lies beyond an end that has this flag. None if no end has."""
        flags = np.array([getattr(it, name) if it else (False, False) for it in self._wanted_ones])
        if not flags.any():
            return None
        lines = np.concatenate([[-1], self.lines.line, [-1]])
        before = (hits.t == 0) & (lines[hits.segment] != hits.line) & flags[hits.line, 0]
        after = (hits.t == 1) & (lines[hits.segment + 2] != hits.line) & flags[hits.line, 1]
        return before | after

    def _wanted(self, hits: Hits, sampled: HeightField) -> Floats:
        start, end, total = self._columns[9:, hits.line]
        before, own = self.distances
        wanted = mix(start, end, sat((before[hits.segment] + hits.t * own[hits.segment]) / total))
        if (given := self._at_feet(hits, "heights")) is not None:
            wanted = np.where(np.isnan(given), wanted, given)
        follows = np.flatnonzero(np.isnan(wanted))
        if len(follows):
            wanted[follows] = sampled(*self.lines.feet(hits.take(follows)))
        return wanted

    def _at_feet(self, hits: Hits, name: str) -> Floats | None:
        """NaN on a profile that has no such values for its points, and None if none has."""
        values = self._by_point.get(name)
        return None if values is None else self.lines.at_feet(hits, values)

    @cached_property
    def _by_point(self) -> dict[str, Floats]:
        return {
            name: np.concatenate(
                [getattr(it, name, ()) or np.full(len(it.points), np.nan) for it in self._used]
            )
            for name in BY_POINT
            if any(getattr(it, name) for it in self._wanted_ones if it)
        }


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

"""Where two versions of a level differ on the ground, as rectangles to rebuild."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from engine_runtime.geometry.polyline import subdivided
from engine_runtime.geometry.ranges import runs
from engine_runtime.ground.grid import Grid
from engine_runtime.ground.palette import reach_of
from engine_runtime.ground.profiles import BY_POINT, Basin, section
from engine_runtime.level.environment import (
    Environment,
    GradedHeight,
    PathProfile,
    Road,
    Sculpt,
    Terrain,
)
from engine_runtime.records import Floats

from .strips import Strip

_PIECE = 24.0  # A line is covered by a rectangle for about each of these lengths.
_APART = 128  # Vertices. Windows further from each other are not worth trying to merge.
_VERTICES_PER_CALL = 1500  # What one more window costs, in vertices.
_LISTS = ("flatten", "path_profiles", "material_regions")


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: np.typing.ArrayLike, reach: float = 0) -> "Rect":
        array = np.asarray(points, dtype=np.float64)
        (left, top), (right, bottom) = array.min(axis=0), array.max(axis=0)
        return cls(float(left), float(top), float(right), float(bottom)).grown(reach)

    def grown(self, by: float) -> "Rect":
        by = max(by, 0) + 1e-6
        return Rect(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def touches(self, other: "Rect") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.top <= other.bottom and other.top <= self.bottom


EVERYWHERE = Rect(-math.inf, -math.inf, math.inf, math.inf)


@dataclass(frozen=True)
class GroundChanges:
    heights: list[Rect]
    colours: list[Rect]


def ground_changes(before: Environment, after: Environment) -> GroundChanges:
    """Outside the rectangles, both have the same heights and palette to the last bit."""
    old, new = before.terrain or Terrain(), after.terrain or Terrain()
    if (before.terrain is None) != (after.terrain is None) or not _alike(old, new, _LISTS):
        return GroundChanges([EVERYWHERE], [])

    pads = _all_differing(old.flatten, new.flatten)
    heights = [Rect.around([pad.center], pad.radius + max(pad.ring, 0)) for pad in pads]
    if heights:  # A profile carries the height under its centre line out to its shoulders.
        widest = max((section(item).reach for item in new.path_profiles), default=0)
        heights = [rect.grown(widest) for rect in heights]
    heights += _lines(old.path_profiles, new.path_profiles, _profile_reach, _same_section)
    heights += [
        Rect.around(item.line.points, section(item).reach)
        for item in _all_differing(old.path_profiles, new.path_profiles)
        if isinstance(item, Basin)
    ]
    heights += sculpt_changes(before.sculpt, after.sculpt)

    discs = _all_differing(before.clearings, after.clearings)
    for disc in after.clearings if heights else ():
        if any(map(Rect.around([(disc.x, disc.z)]).touches, heights)):
            discs.append(disc)
    heights += [Rect.around([(disc.x, disc.z)], disc.radius) for disc in discs]
    heights += _lines(before.roads, after.roads, lambda road: road.width / 2, _same_lift)
    for hole in _all_differing(before.holes, after.holes):
        heights += cover(hole.line.points, reach_of(hole))
    for bore in _all_differing(before.bores, after.bores):
        heights += cover(np.array(bore.points)[:, ::2], 2 * bore.width)
    return GroundChanges(heights, _lines(old.material_regions, new.material_regions, reach_of))


def strip_changes(before: Sequence[Strip], after: Sequence[Strip]) -> list[Rect]:
    """Where the drawn roads differ, given the same ground."""
    rects = _lines(before, after, lambda strip: strip.furthest + 0.5, _same_band)
    for old, new in differing(before, after):
        if old and new:  # Whether an end is cut square depends on the rest of the line.
            ends = [{(*end, *outward) for end, outward in s.open_ends} for s in (old, new)]
            rects += [Rect.around([end[:2]], new.widest + 0.5) for end in ends[0] ^ ends[1]]
    return rects


def dragged(before: Sequence[Any], after: Sequence[Any]) -> list[Rect]:
    """Where profiles or strips now run otherwise, whatever that does to the rest of them."""
    rects = []
    for pair in differing(before, after) if len(before) == len(after) else ():
        lines = [item.line.points for item in pair if item]
        if not np.array_equal(*lines):
            head, tail = _shared_ends(*lines)
            for item, points in zip(filter(None, pair), lines, strict=True):
                reach = item.widest if isinstance(item, Strip) else _profile_reach(item)
                rects += cover(points[max(0, head - 1) : len(points) - tail + 1], reach)
    return rects


def differing[T](before: Sequence[T], after: Sequence[T]) -> Iterator[tuple[T | None, T | None]]:
    """Pairs such that, without them, the two lists are the same."""
    if before is after:
        return
    start, shorter = 0, min(len(before), len(after))
    while start < shorter and _same(before[start], after[start]):
        start += 1
    end = 0
    while start + end < shorter and _same(before[-1 - end], after[-1 - end]):
        end += 1
    old, new = before[start : len(before) - end], after[start : len(after) - end]
    for index in range(max(len(old), len(new))):
        first = old[index] if index < len(old) else None
        second = new[index] if index < len(new) else None
        if not _same(first, second):
            yield first, second


def cover(points: Floats, reach: float) -> list[Rect]:
    """Small rectangles that together hold all that is within reach of a line."""
    if not len(points):
        return []
    (left, top, right, bottom) = whole = Rect.around(points)
    if max(right - left, bottom - top) <= _PIECE:
        return [whole.grown(reach)]
    dense = subdivided(points, _PIECE)
    step = np.abs(np.diff(dense, axis=0)).max(axis=1, initial=0)
    starts = np.unique(np.cumsum(np.append(0, step)) // _PIECE, return_index=True)[1].tolist()
    ends = [*starts[1:], len(dense)]
    return [Rect.around(dense[a : b + 1], reach) for a, b in zip(starts, ends, strict=True)]


def marked_rect(sculpt: Sculpt, marked: np.typing.NDArray[np.bool_]) -> list[Rect]:
    """Around what these nodes bear on. One on the border bears on all that lies beyond."""
    rows, columns = np.flatnonzero(marked.any(axis=1)), np.flatnonzero(marked.any(axis=0))
    if not len(rows):
        return []

    def edges(nodes: Any, origin: float, span: float, count: int) -> tuple[float, float]:
        low = origin + span * (nodes[0] - 1) / count if nodes[0] > 0 else -math.inf
        return low, origin + span * (nodes[-1] + 1) / count if nodes[-1] < count else math.inf

    left, right = edges(columns, sculpt.bounds.min_x, sculpt.spans[0], sculpt.cols)
    top, bottom = edges(rows, sculpt.bounds.min_z, sculpt.spans[1], sculpt.rows)
    return [Rect(left, top, right, bottom).grown(0)]


def _all_differing[T](before: Sequence[T], after: Sequence[T]) -> list[T]:
    return [item for pair in differing(before, after) for item in pair if item]


def _same(first: object, second: object) -> bool:
    return first is second or first == second


def _alike(first: Any, second: Any, apart_from: Sequence[str]) -> bool:
    return type(first) is type(second) and all(
        _same(getattr(first, item.name), getattr(second, item.name))
        for item in fields(first)
        if item.name not in apart_from
    )


def _profile_reach(profile: PathProfile) -> float:
    return section(profile).reach


def _same_section(old: PathProfile, new: PathProfile) -> bool:
    """A grade is spread over the whole length, so with that it changes everywhere."""
    if any(isinstance(item.height, GradedHeight) or not item.line.along[-1] for item in (old, new)):
        return False
    if any(
        getattr(old, it, None) != getattr(new, it, None)
        for it in ("continued", "portals", "merges")
    ):
        return False
    return np.array_equal(section(old)[:-1], section(new)[:-1], equal_nan=True)


def _same_lift(old: Road, new: Road) -> bool:
    return (old.width, old.elevation) == (new.width, new.elevation)


def _same_band(old: Strip, new: Strip) -> bool:
    """A material runs along the whole length, so with one it changes everywhere."""
    return not any(old.looks) and _alike(old, new, ("path", "halves"))


def _same_but_for_points(old: Any, new: Any) -> bool:
    return _alike(old, new, ("points", "path"))


def _lines(
    before: Sequence[Any],
    after: Sequence[Any],
    reach: Callable[[Any], float],
    is_local: Callable[[Any, Any], bool] = _same_but_for_points,
) -> list[Rect]:
    rects: list[Rect] = []
    for old, new in differing(before, after):
        is_partial = old and new and is_local(old, new)
        stretches = _changed_stretches(old, new) if is_partial else [[slice(None)]] * 2
        for item, own in zip((old, new), stretches, strict=True):
            if item:
                rects += (rect for it in own for rect in cover(item.line.points[it], reach(item)))
    return rects


def _changed_stretches(old: Any, new: Any) -> list[list[slice]]:
    """Of each line: where it runs otherwise, and where only the values at its points differ."""
    first, second = _stations(old), _stations(new)
    head, tail = _shared_ends(first[:, :2], second[:, :2])
    flags = np.ones(len(first), bool)
    flags[:head] = (first[:head] != second[:head]).any(axis=1)
    rest = len(first) - tail
    flags[rest:] = (first[rest:] != second[len(second) - tail :]).any(axis=1)
    revalued = [slice(max(0, start - 1), stop + 1) for start, stop in runs(flags)]
    if len(first) == len(second) == head:
        return [revalued, []]
    moved = [slice(max(0, head - 1), len(it) - tail + 1) for it in (first, second)]
    return [[*revalued, moved[0]], [moved[1]]]


def _stations(item: Any) -> Floats:
    none = np.full(len(item.line.points), np.inf)
    values = (getattr(item, name, ()) or none for name in (*BY_POINT, "halves"))
    return np.column_stack([item.line.points, *values])


def _shared_ends(first: Floats, second: Floats) -> tuple[int, int]:
    def shared(one: Floats, other: Floats) -> int:
        count = min(len(one), len(other))
        return int(np.argmax(np.append(np.any(one[:count] != other[:count], axis=1), True)))

    head = shared(first, second)
    return head, shared(first[head:][::-1], second[head:][::-1])


def sculpt_changes(before: Sculpt | None, after: Sculpt | None) -> list[Rect]:
    if before is after:
        return []
    if before and after and _alike(before, after, ("offsets", "surfaces")):
        return marked_rect(after, before.grid != after.grid)
    return [rect for item in (before, after) if item for rect in marked_rect(item, item.grid != 0)]


def windows(grid: Grid, rects: Sequence[Rect]) -> list[tuple[range, range]]:
    """Columns and rows that cover the vertices in the rectangles, and their neighbours."""

    def nodes(low: float, high: float, extent: float, count: int) -> tuple[int, int]:
        first, last = (min(max(edge / extent + 0.5, -4), 5) * count for edge in (low, high))
        return max(0, math.floor(first) - 1), min(count, math.ceil(last) + 1) + 1

    merged: list[tuple[int, int, int, int]] = []
    x, z = grid.center
    for rect in dict.fromkeys(rects):
        left, right = nodes(rect.left - x, rect.right - x, grid.width, grid.columns)
        top, bottom = nodes(rect.top - z, rect.bottom - z, grid.depth, grid.rows)
        if left >= right or top >= bottom:
            continue
        for index, (a, b, c, d) in enumerate(merged):
            if a > right + _APART or c < left - _APART or b > bottom + _APART or d < top - _APART:
                continue
            both = min(a, left), min(b, top), max(c, right), max(d, bottom)
            apart = (c - a) * (d - b) + (right - left) * (bottom - top) + _VERTICES_PER_CALL
            if (both[2] - both[0]) * (both[3] - both[1]) <= apart:
                merged[index] = both
                break
        else:
            merged.append((left, top, right, bottom))
    return [(range(left, right), range(top, bottom)) for left, top, right, bottom in merged]

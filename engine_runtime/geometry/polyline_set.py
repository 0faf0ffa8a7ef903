"""The nearest points of many polylines to many points, with the answers of a full scan."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine_runtime.records import Floats

from .blending import length, mix, sat
from .polyline import Segment, closest
from .ranges import ranges

type Indices = NDArray[np.intp]
type Candidates = list[tuple[int, list[Segment]]]  # By line.

_POINTS_PER_CELL = 9
_MAX_PAIRS = 2_000_000
_SLACK = 1e-6  # Keeps rounding from pruning a segment that a full scan would choose.


class Hits(NamedTuple):
    """One row for each point and each line within reach of it, by point and then by line."""

    point: Indices
    line: Indices
    segment: Indices  # Counted through all the lines.
    t: Floats
    distance: Floats

    def take(self, rows: Indices) -> "Hits":
        return Hits(*(column[rows] for column in self))  # type: ignore[arg-type]

    def layers(self) -> Iterator[Indices]:
        """The rows of each point's first line, then those of its second, and so on."""
        continues = np.append(self.point[1:] == self.point[:-1], False)
        rows = np.flatnonzero(_run_starts(self.point))
        while len(rows):
            yield rows
            rows = rows[continues[rows]] + 1


_NONE = np.empty(0, dtype=np.intp)
_NO_HITS = Hits(_NONE, _NONE, _NONE, np.empty(0), np.empty(0))


class PolylineSet:
    """Lines of [x, z] points, each with a reach. The cost of a query follows what is near it."""

    def __init__(self, lines: Sequence[Floats], reaches: ArrayLike) -> None:
        self.reaches = np.asarray(reaches, dtype=np.float64)
        owner = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
        x, z = np.concatenate([np.empty((0, 2)), *lines]).T
        self.first_point = first = np.flatnonzero(owner[1:] == owner[:-1])
        self.line = owner[first]
        self.x, self.z = x[first], z[first]
        self.dx, self.dz = x[first + 1] - self.x, z[first + 1] - self.z
        squared = self.dx * self.dx + self.dz * self.dz
        self._squared = np.where(squared > 0, squared, np.inf)
        self._reach = reach = self.reaches[self.line] + _SLACK
        self._left = self.x + np.minimum(self.dx, 0) - reach
        self._right = self.x + np.maximum(self.dx, 0) + reach
        self._top = self.z + np.minimum(self.dz, 0) - reach
        self._bottom = self.z + np.maximum(self.dz, 0) + reach

    @classmethod
    def of_discs(cls, centres: ArrayLike, radii: ArrayLike) -> "PolylineSet":
        return cls(list(np.repeat(np.reshape(centres, (-1, 1, 2)), 2, axis=1)), radii)

    def feet(self, hits: Hits) -> tuple[Floats, Floats]:
        at = hits.segment
        return self.x[at] + self.dx[at] * hits.t, self.z[at] + self.dz[at] * hits.t

    def at_feet(self, hits: Hits, values: Floats) -> Floats:
        """From a value for each point of all the lines."""
        first = self.first_point[hits.segment]
        return mix(values[first], values[first + 1], hits.t)

    def across(self, hits: Hits, x: Floats, z: Floats) -> Floats:
        """How far the points that were asked about are to the right of their segments' lines."""
        at = hits.segment
        crossed = (z[hits.point] - self.z[at]) * self.dx[at]
        return (crossed - (x[hits.point] - self.x[at]) * self.dz[at]) / np.sqrt(self._squared[at])

    def hits(self, x: Floats, z: Floats) -> Hits:
        """For flat arrays. Fastest for some thousands of points that lie together."""
        if not len(self.line) or not len(x):
            return _NO_HITS
        left, top, right, bottom = x.min(), z.min(), x.max(), z.max()
        if not math.isfinite(right - left + bottom - top):
            return self._in_halves(x, z) if len(x) > 1 else _NO_HITS
        near = self.overlapping(left, top, right, bottom)
        if not len(near):
            return _NO_HITS

        width, depth = right - left, bottom - top
        share = min(1, _POINTS_PER_CELL / len(x))
        size = max(math.sqrt(width * depth * share), max(width, depth) * share, 1e-3)
        columns, rows = int(width / size) + 1, int(depth / size) + 1
        index = self._index(near, left, top, size, columns, rows)
        if index is None:
            return self._in_halves(x, z)
        segments, opens_line, counts = index
        cell = ((z - top) / size).astype(np.intp) * columns + ((x - left) / size).astype(np.intp)
        tried = counts[cell]
        if tried.sum() > _MAX_PAIRS and len(x) > 1:
            return self._in_halves(x, z)

        point, entry = ranges((np.cumsum(counts) - counts)[cell], tried)
        if not len(point):
            return _NO_HITS
        segment = segments[entry]
        t, distance = self._measure(segment, x[point], z[point])
        starts = np.flatnonzero(opens_line[entry])
        winners = np.flatnonzero(distance == _least_of_run(distance, starts))
        if len(winners) > len(starts):
            winners = winners[np.searchsorted(winners, starts)]
        line = self.line[segment[winners]]
        within = distance[winners] <= self.reaches[line]
        best = winners[within]
        return Hits(point[best], line[within], segment[best], t[best], distance[best])

    def overlapping(self, left: float, top: float, right: float, bottom: float) -> Indices:
        """The segments whose reach may touch a rectangle."""
        across = (self._left <= right) & (self._right >= left)
        return np.flatnonzero(across & (self._top <= bottom) & (self._bottom >= top))

    def candidates(self, left: float, top: float, size: float) -> Candidates:
        """As plain numbers, the segments that may reach a square, for queries of one point."""
        if not len(self.line):
            return []
        near = self.overlapping(left, top, left + size, top + size)
        columns = (self.line, self.x, self.z, self.dx, self.dz, self._squared)
        found: dict[int, list[Segment]] = {}
        for index, line, *rest in zip(
            near.tolist(), *(column[near].tolist() for column in columns), strict=True
        ):
            found.setdefault(line, []).append((index, *rest))
        return list(found.items())

    def narrowed(self, candidates: Candidates, left: float, top: float, size: float) -> Candidates:
        """Those of a larger square's candidates that can be nearest in this square."""
        x, z, radius = left + size / 2, top + size / 2, size * math.sqrt(0.5) + _SLACK
        kept = []
        for line, segments in candidates:
            distances = [closest((segment,), x, z)[0] for segment in segments]
            limit = min(float(self.reaches[line]), min(distances) + radius) + radius
            if near := [item for item, d in zip(segments, distances, strict=True) if d <= limit]:
                kept.append((line, _without_outdone(near, x, z, radius + 1e-3)))
        return kept

    def _index(
        self, near: Indices, left: float, top: float, size: float, columns: int, rows: int
    ) -> tuple[Indices, NDArray[np.bool_], Indices] | None:
        """Cell by cell, the segments that can be nearest there. None if they are too many."""

        def cells(edge: Floats, origin: float, count: int) -> Indices:
            return np.minimum(np.maximum((edge[near] - origin) / size, 0), count - 1).astype(int)

        column, row = cells(self._left, left, columns), cells(self._top, top, rows)
        wide = np.maximum(cells(self._right, left, columns) - column + 1, 0)
        covered = wide * np.maximum(cells(self._bottom, top, rows) - row + 1, 0)
        if covered.sum() > _MAX_PAIRS and columns * rows > 4:
            return None
        which, step = ranges(0, covered)
        down, across = np.divmod(step, wide[which])
        column, row, segment = column[which] + across, row[which] + down, near[which]
        _, gap = self._measure(segment, left + (column + 0.5) * size, top + (row + 0.5) * size)

        radius = size * math.sqrt(0.5) + _SLACK
        kept = np.flatnonzero(gap <= self._reach[segment] + radius)
        cell = (row * columns + column)[kept]
        order = np.argsort(cell.astype(np.min_scalar_type(columns * rows)), kind="stable")
        cell, segment, gap = cell[order], segment[kept[order]], gap[kept[order]]
        run = cell * len(self.reaches) + self.line[segment]
        useful = gap <= _least_of_run(gap, np.flatnonzero(_run_starts(run))) + 2 * radius
        counts = np.bincount(cell[useful], minlength=columns * rows)
        return segment[useful], _run_starts(run[useful]), counts

    def _measure(self, segment: Indices, x: Floats, z: Floats) -> tuple[Floats, Floats]:
        ax, az, ex, ez = self.x[segment], self.z[segment], self.dx[segment], self.dz[segment]
        t = sat(((x - ax) * ex + (z - az) * ez) / self._squared[segment])
        return t, length(x - (ax + ex * t), z - (az + ez * t))

    def _in_halves(self, x: Floats, z: Floats) -> Hits:
        half = len(x) // 2
        first, second = self.hits(x[:half], z[:half]), self.hits(x[half:], z[half:])
        second = second._replace(point=second.point + half)
        return Hits(*map(np.concatenate, zip(first, second, strict=True)))  # type: ignore[arg-type]


def nearest_on(line: Floats, x: Floats, z: Floats, reach: float) -> tuple[Hits, Floats]:
    """For the points within reach of one line of [x, y, z], and its height at their feet."""
    lines = PolylineSet([line[:, ::2]], [reach])
    return (hits := lines.hits(x, z)), lines.at_feet(hits, line[:, 1])


def _without_outdone(segments: list[Segment], x: float, z: float, radius: float) -> list[Segment]:
    """Where a disc lies wholly on one side of a joint, the segment on the other cannot win."""
    outdone = set()
    for (index, _, _, ex, ez, squared), (following, ax, az, fx, fz, next_squared) in pairwise(
        segments
    ):
        if following == index + 1:
            behind = ((x - ax) * ex + (z - az) * ez) / math.sqrt(squared)
            ahead = ((x - ax) * fx + (z - az) * fz) / math.sqrt(next_squared)
            if max(behind, ahead) < -radius:
                outdone.add(following)
            elif min(behind, ahead) > radius:
                outdone.add(index)
    return [segment for segment in segments if segment[0] not in outdone]


def _run_starts(keys: Indices) -> NDArray[np.bool_]:
    starts = np.ones(len(keys), dtype=bool)
    starts[1:] = keys[1:] != keys[:-1]
    return starts


def _least_of_run(values: Floats, starts: Indices) -> Floats:
    if not len(values):
        return values
    return np.repeat(np.minimum.reduceat(values, starts), np.diff(starts, append=len(values)))

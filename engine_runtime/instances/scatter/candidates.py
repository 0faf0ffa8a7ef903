"""Points that fill a rectangle and keep their distance.

The engine tries one point at a time. Whole batches give the same answer here, because its random
stream does not depend on which points are accepted.
"""

import functools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from engine_runtime.geometry.spatial_index import Extent
from engine_runtime.records import Floats
from engine_runtime.rng import fnv

type _RowNumbers = NDArray[np.intp]

_TRIES_PER_POINT = 30
_TRIES_AT_ONCE = 16_384
_PAIRS_AT_ONCE = 100_000


@functools.lru_cache(maxsize=32)  # Editing the ground or a mask leaves the candidates as they were.
def candidates(seed: str, box: Extent, count: int, spacing: float, jitter: float) -> Floats:
    """At most `count` rows of (x, z), in the order that numbers them. Do not write to them."""
    area = (box[2] - box[0]) * (box[3] - box[1])
    crowding = 9 * spacing * spacing * count / area if spacing > 0 else 0
    share = int(max(_PAIRS_AT_ONCE / (1 + crowding), 256))
    accepted: Floats = np.empty((0, 2))
    grid = _PointCells(accepted, box, spacing)
    for tried in _tries(fnv(seed), box, count, jitter, min(2 * count + 256, _TRIES_AT_ONCE)):
        while spacing > 0 and len(accepted) < count:
            tried = np.delete(tried, grid.too_close(tried)[0], axis=0)
            if not len(tried):
                break
            first, tried = tried[:share], tried[share:]
            accepted = np.concatenate(
                [accepted, _first_come(first, _PointCells(first, box, spacing))]
            )
            grid = _PointCells(accepted, box, spacing)
        if spacing <= 0:
            accepted = np.concatenate([accepted, tried])
        if len(accepted) >= count:
            break
    return accepted[:count]


def _tries(state: int, box: Extent, count: int, jitter: float, batch: int) -> Iterator[Floats]:
    """A jittered lattice, then points anywhere."""
    low, size = np.array(box[:2]), np.array([box[2] - box[0], box[3] - box[1]])
    columns = max(1, math.ceil(math.sqrt(count * (size[0] / size[1]))))
    rows = max(1, math.ceil(count / columns))
    cell, cells = size / (columns, rows), columns * rows
    for start in range(0, cells, batch):
        numbers = np.arange(start, min(start + batch, cells))
        places = np.stack([numbers % columns, numbers // columns], axis=1)
        points = low + (places + 0.5) * cell + jitter * (_draws(state, numbers) - 0.5) * cell
        yield points[((points >= low) & (points <= box[2:])).all(axis=1)]
    end = cells + _TRIES_PER_POINT * count
    for start in range(cells, end, batch):
        yield low + _draws(state, np.arange(start, min(start + batch, end))) * size


def _draws(state: int, tries: _RowNumbers) -> Floats:
    """The two draws of each numbered try. The generator's state is a plain counter."""
    steps = (2 * tries[:, None] + (1, 2)).astype(np.uint32)
    states = np.uint32(state) + steps * np.uint32(0x6D2B79F5)
    first = (states ^ (states >> 15)) * (states | 1)
    second = (first + (first ^ (first >> 7)) * (first | 61)) ^ first
    return (second ^ (second >> 14)) / 2**32


def _first_come(points: Floats, grid: "_PointCells") -> Floats:
    """Those that no earlier accepted one is too close to."""
    later, earlier = grid.too_close(points)
    is_clash = earlier < later
    kept = [True] * len(points)
    for point, rival in zip(later[is_clash].tolist(), earlier[is_clash].tolist(), strict=True):
        if kept[rival]:
            kept[point] = False
    return points[np.array(kept, dtype=bool)]


class _PointCells:
    """Points sorted by cell, so that three neighbouring cells are one run."""

    def __init__(self, points: Floats, box: Extent, spacing: float) -> None:
        self._points, self._low, self._spacing = points, box[:2], spacing
        width, depth = box[2] - box[0], box[3] - box[1]
        self._cell = max(spacing * 1.000001, max(width, depth) / 1024)
        self._stride = int(width / self._cell) + 4
        keys = self._keys(points)
        self._order = np.argsort(keys, kind="stable")
        cells = self._stride * (int(depth / self._cell) + 4)
        self._starts = np.concatenate([[0], np.bincount(keys, minlength=cells).cumsum()])

    def too_close(self, queries: Floats) -> tuple[_RowNumbers, _RowNumbers]:
        """Each pair of a query's row and a point's, in order of the queries."""
        middles = (self._keys(queries)[:, None] + (-self._stride, 0, self._stride)).ravel()
        first = self._starts[middles - 1]
        counts = self._starts[middles + 2] - first
        asking = np.repeat(np.arange(len(middles)) // 3, counts)
        offsets = np.repeat(first - (counts.cumsum() - counts), counts)
        found = self._order[np.arange(len(asking)) + offsets]
        dx, dz = (queries.take(asking, axis=0) - self._points.take(found, axis=0)).T
        is_close = dx * dx + dz * dz < self._spacing * self._spacing
        return asking[is_close], found[is_close]

    def _keys(self, points: Floats) -> _RowNumbers:
        column, row = ((points - self._low) / self._cell).astype(np.intp).T + 1
        return row * self._stride + column

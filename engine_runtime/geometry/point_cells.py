"""Finds the pairs of [x, z] points that are near each other."""

import numpy as np
from numpy.typing import NDArray

from engine_runtime.records import Floats

from .spatial_index import Extent

type _RowNumbers = NDArray[np.intp]


class PointCells:
    """Points sorted by cell, so that three neighbouring cells are one run."""

    def __init__(
        self, points: Floats, box: Extent, spacing: float, most_across: int = 1024
    ) -> None:
        """They and all queries must lie in the box."""
        self._points, self._low, self._spacing = points, box[:2], spacing
        width, depth = box[2] - box[0], box[3] - box[1]
        self._cell = max(spacing * 1.000001, max(width, depth) / most_across)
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


def near_pairs(points: Floats, queries: Floats, reach: float) -> tuple[_RowNumbers, _RowNumbers]:
    """As `PointCells.too_close`, for points anywhere."""
    if not (len(points) and len(queries) and reach > 0):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    x, z = np.concatenate([points, queries]).T
    box = x.min(), z.min(), x.max(), z.max()
    return PointCells(points, box, reach, 256).too_close(queries)

"""Covers spans with few boxes, each as large as the spans round it allow."""

from dataclasses import dataclass

import numpy as np

from engine_runtime.records import Floats

from .grid import FittingGrid
from .raster import TooFine
from .spans import COLUMN, MM, Flags, Ints, Spans

_FIRST_REACH = 8  # Cells.
_MOST_TRIED = 48  # Rows on each side of the seed.


@dataclass(frozen=True, eq=False)
class Leeway:
    """How far a box may depart from the span that it stands for, in millimetres."""

    above_top: int
    below_top: Ints
    above_bottom: int
    below_bottom: Ints


def cover(solid: Spans, leeway: Leeway, grid: FittingGrid, most: int) -> Floats:
    """(boxes, 6): the least and the greatest corner. Raises TooFine if it takes over `most`."""
    covering = _Covering(solid, leeway, grid)
    # From the lowest top, since a box may run on beneath higher ones.
    order, boxes = np.argsort(solid.ends % COLUMN, kind="stable"), list[tuple[int, ...]]()
    for start in range(0, len(order), 256):
        seeds = order[start : start + 256]
        while len(seeds := seeds[covering.is_bare[seeds]]):
            if len(boxes) == most:
                raise TooFine
            boxes.append(covering.box_at(int(seeds[0])))
    left, bottom, back, right, top, front = np.array(boxes, np.int64).reshape(-1, 6).T
    x, z = grid.x.lines, grid.z.lines
    low, high = grid.base + bottom / MM, grid.base + top / MM
    return np.column_stack([x[left], low, z[back], x[right], high, z[front]])


class _Covering:
    def __init__(self, solid: Spans, leeway: Leeway, grid: FittingGrid) -> None:
        self.leeway, self.shape = leeway, (len(grid.x), len(grid.z))
        self.columns = (np.arange(len(grid)) * COLUMN).reshape(self.shape)
        # A last span, beyond the grid, answers for the cells after all others.
        self.starts, self.ends = np.append(solid.starts, 1 << 62), np.append(solid.ends, 1 << 62)
        self.lowest = self.starts - np.append(leeway.below_bottom, 0)
        self.least_tops = self.ends - np.append(leeway.below_top, 0)
        self.is_bare = np.append(np.ones(len(solid), bool), False)

    def box_at(self, seed: int) -> tuple[int, ...]:
        """Marks the spans that it covers."""
        cell, top = divmod(int(self.ends[seed]), COLUMN)
        i, j = divmod(cell, self.shape[1])
        bottom = min(int(self.starts[seed]) % COLUMN + self.leeway.above_bottom, top - 1)
        reach = [_FIRST_REACH] * 4
        while True:
            left, back = max(i - reach[0], 0), max(j - reach[2], 0)
            columns = self.columns[left : i + reach[1] + 1, back : j + reach[3] + 1]
            rows = self.ends.searchsorted(columns + (top - self.leeway.above_top))
            fits = self.lowest[rows] - columns <= bottom
            gains = fits & self.is_bare[rows] & (self.least_tops[rows] - columns <= top)
            gains &= self.starts[rows] - columns >= bottom - self.leeway.above_bottom
            a, b, c, d = _best_rectangle(fits, gains, i - left, j - back)
            is_cut = a == 0, b == fits.shape[0], c == 0, d == fits.shape[1]
            is_cut = (
                is_cut[0] and left > 0,
                is_cut[1] and left + b < self.shape[0],
                is_cut[2] and back > 0,
                is_cut[3] and back + d < self.shape[1],
            )
            if not any(is_cut):
                break
            reach = [far * 4 if cut else far for far, cut in zip(reach, is_cut, strict=True)]
        along, across = gains[a:b, c:d].nonzero()
        a, b, c, d = a + along[0], a + along[-1] + 1, c + across.min(), c + across.max() + 1
        rows, columns, gains = rows[a:b, c:d], columns[a:b, c:d], gains[a:b, c:d]
        self.is_bare[rows[gains]] = False
        wanted = (self.starts[rows] - columns)[gains].min()
        bottom = max(wanted, (self.lowest[rows] - columns).max())
        return left + a, bottom, back + c, left + b, top, back + d


def _best_rectangle(fits: Flags, gains: Flags, i: int, j: int) -> tuple[int, int, int, int]:
    """Of those that hold (i, j) and fit throughout, the rows and columns of the most gainful."""
    lefts = np.logical_and.accumulate(fits[:, j::-1], axis=1).sum(axis=1)
    rights = np.logical_and.accumulate(fits[:, j:], axis=1).sum(axis=1)
    runs = np.array([lefts, rights])
    (ups, above), (downs, below) = _narrowing(runs[:, i::-1]), _narrowing(runs[:, i:])
    left, right = np.minimum(above[:, :, None], below[:, None])
    a, b, c, d = (i - ups)[:, None], (i + 1 + downs)[None], j + 1 - left, j + right
    sums = np.zeros((fits.shape[0] + 1, fits.shape[1] + 1), np.int32)
    sums[1:, 1:] = gains.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)
    best = divmod(int((sums[b, d] - sums[a, d] - sums[b, c] + sums[a, c]).argmax()), len(downs))
    return int(a[best[0], 0]), int(b[0, best[1]]), int(c[best]), int(d[best])


def _narrowing(runs: Ints) -> tuple[Ints, Ints]:
    """The rows after which a rectangle must get narrower, and its reach up to each."""
    runs = np.minimum.accumulate(runs, axis=1)
    widths = runs[0] + runs[1]
    is_last = widths > 0
    is_last[:-1] &= widths[1:] < widths[:-1]
    rows = is_last.nonzero()[0]
    rows = rows[:: -1 - len(rows) // _MOST_TRIED]
    return rows, runs[:, rows]

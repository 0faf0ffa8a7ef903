"""Makes slopes that are too steep to walk into ledges that are too high to jump."""

from itertools import product

import numpy as np

from .grid import LEVEL, FittingGrid
from .raster import Pieces
from .spans import COLUMN, Flags, Spans, roots

_OVERHANG = 0.31  # How far a square body's corner may reach past a round one, with a cell to spare.


def beside_ramps(
    solid: Spans, is_steep: Flags, floors: Pieces, grid: FittingGrid, step: int
) -> Flags:
    """The steep tops that a ramp reaches anyway, such as the inside of a spiral and its creases."""
    is_beside, rows = np.zeros(len(solid), bool), np.flatnonzero(is_steep)
    ups = np.abs(floors.normals_at(solid.ends)[:, 1])
    ramps = np.append(solid.ends[(ups > 0) & (ups < LEVEL)], 1 << 62)
    reach = int(_OVERHANG / grid.cell)
    for i, j in product(range(-reach, reach + 1), repeat=2):
        if i * i + j * j <= reach * reach:
            level = solid.ends[rows] + (i * len(grid.z) + j) * COLUMN
            is_beside[rows] |= ramps[np.searchsorted(ramps, level)] - level <= step // 2
    return is_beside


def ledges(solid: Spans, is_steep: Flags, grid: FittingGrid, rise: int) -> Spans:
    """What to add on the steep tops: up to the next ledge, but not past the slope's own top."""
    steep, rows = solid.where(is_steep), np.flatnonzero(is_steep)
    if not len(steep):
        return steep
    uphill, best = np.arange(len(solid)), np.zeros(len(steep), np.int64)
    for step in (1, -1, len(grid.z), -len(grid.z)):
        level = steep.ends + step * COLUMN
        beside = np.searchsorted(solid.ends, level, "right").clip(max=len(solid) - 1)
        gain = solid.ends[beside] - level
        is_higher = (gain > 0) & (gain < rise) & (solid.starts[beside] <= level + gain // 4)
        # The nearest floor ends the slope, also where a higher slope goes on beside it.
        worth = is_higher * np.where(is_steep[beside], gain, 2 * rise - gain)
        uphill[rows[worth > best]] = beside[worth > best]
        best = np.maximum(best, worth)
    heights, peaks = steep.ends % COLUMN, solid.ends[roots(uphill)[rows]] % COLUMN
    added = np.minimum((heights.min() - 1 - heights) % rise, peaks - heights)
    return Spans(steep.ends, steep.ends + added).where(added > 0)

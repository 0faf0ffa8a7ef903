"""Makes slopes that are too steep to walk into ledges that are too high to jump."""

import numpy as np

from .grid import Grid
from .spans import COLUMN, Flags, Spans, roots


def ledges(solid: Spans, is_steep: Flags, grid: Grid, rise: int) -> Spans:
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

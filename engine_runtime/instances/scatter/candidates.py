"""Points that fill a rectangle and keep their distance.

The engine tries one point at a time. Whole batches give the same answer here, because its random
stream does not depend on which points are accepted.
"""

import functools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from engine_runtime.geometry.point_cells import PointCells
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
    grid = PointCells(accepted, box, spacing)
    for tried in _tries(fnv(seed), box, count, jitter, min(2 * count + 256, _TRIES_AT_ONCE)):
        while spacing > 0 and len(accepted) < count:
            tried = np.delete(tried, grid.too_close(tried)[0], axis=0)
            if not len(tried):
                break
            first, tried = tried[:share], tried[share:]
            accepted = np.concatenate(
                [accepted, _first_come(first, PointCells(first, box, spacing))]
            )
            grid = PointCells(accepted, box, spacing)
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


def _first_come(points: Floats, grid: PointCells) -> Floats:
    """Those that no earlier accepted one is too close to."""
    later, earlier = grid.too_close(points)
    is_clash = earlier < later
    kept = [True] * len(points)
    for point, rival in zip(later[is_clash].tolist(), earlier[is_clash].tolist(), strict=True):
        if kept[rival]:
            kept[point] = False
    return points[np.array(kept, dtype=bool)]

"""A terrain tile's levels of detail. Each keeps every vertex of its edge, so no crack can open."""

import math
from functools import lru_cache
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.grid import Grid
from engine_runtime.records import Point3

STRIDES = (1, 4, 16)  # In cells.
_CELLS_AWAY = 48  # A level takes over where one of its cells is this many times as far.


def switch_distances(grid: Grid) -> list[float]:
    """From the nearest point of a tile."""
    return [_CELLS_AWAY * stride * max(grid.cell) for stride in STRIDES[1:]]


def level_at(grid: Grid, distance: float) -> int:
    return sum(distance >= it for it in switch_distances(grid))


def distance_to(box: tuple[float, ...], eye: Point3, above: float = 0) -> float:
    """`above` is the eye's height over the ground."""
    x, _, z = eye
    return math.hypot(max(box[0] - x, 0, x - box[2]), max(box[1] - z, 0, z - box[3]), above)


def coarser(tile: Surface, is_paved: NDArray[np.bool_], level: int) -> Surface:
    """Of a whole grid, shaped as `is_paved`. It dips where it would rise through a road."""
    (rows, columns), stride = is_paved.shape, STRIDES[level]
    if stride == 1 or min(rows, columns) < 3:
        return tile
    nodes, triangles = _topology(columns - 1, rows - 1, stride)
    arrays = {name: values[nodes] for name, values in tile.arrays.items()}
    if is_paved.any():
        lowest = np.where(is_paved, tile.positions[:, 1].reshape(rows, columns), np.inf)
        for axis in (0, 1):
            padded = np.pad(lowest, [(stride * (axis == it),) * 2 for it in (0, 1)], "edge")
            lowest = np.lib.stride_tricks.sliding_window_view(padded, 2 * stride + 1, axis).min(
                axis=2
            )
        lowest[[0, -1]] = lowest[:, [0, -1]] = np.inf
        arrays["positions"][:, 1] = np.minimum(arrays["positions"][:, 1], lowest.ravel()[nodes])
    return tile.but(triangles=triangles, **arrays)


@lru_cache(maxsize=32)
def _topology(columns: int, rows: int, stride: int) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """The nodes that it uses, and its triangles. A cell on the edge is a fan about its middle."""
    across, down = ([*range(0, count - 1, stride), count] for count in (columns, rows))
    corners: list[tuple[int, int]] = []
    for (left, right), (top, bottom) in product(pairwise(across), pairwise(down)):
        ring = [
            *((left, j) for j in (range(top, bottom) if left == 0 else [top])),
            *((i, bottom) for i in (range(left, right) if bottom == rows else [left])),
            *((right, j) for j in (range(bottom, top, -1) if right == columns else [bottom])),
            *((i, top) for i in (range(right, left, -1) if top == 0 else [right])),
        ]
        if len(ring) == 4:
            corners += (ring[it] for it in (0, 1, 3, 3, 1, 2))
            continue
        for start, end in pairwise([*ring, ring[0]]):
            corners += ((left + right) // 2, (top + bottom) // 2), start, end
    nodes, numbers = np.unique_inverse(np.array(corners) @ (1, columns + 1))
    return nodes, numbers.reshape(-1, 3).astype(np.int32)

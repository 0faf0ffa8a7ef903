"""Heights on a grid from a heightmap or from any mesh."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine_runtime.geometry.ranges import ranges
from engine_runtime.ground.grid import Grid
from engine_runtime.ground.heights import bilinear
from engine_runtime.records import Floats

_CANDIDATES_AT_ONCE = 1_000_000
_APART = 0.1  # Sheets nearer than this are one.


class Cover(NamedTuple):
    heights: Floats  # Of the top at each node; NaN where the mesh is not.
    overhangs: int  # The nodes that have open air between the top and the ground.


def heightmap_values(grid: Grid, pixels: Floats) -> Floats:
    """An image, top row first, stretched over a grid from corner to corner."""
    u = np.linspace(0, pixels.shape[1] - 1, grid.columns + 1)
    v = np.linspace(0, len(pixels) - 1, grid.rows + 1)
    return np.vstack(
        [bilinear(pixels, u[None, :], it[:, None]) for it in np.array_split(v, 1 + len(v) // 64)]
    )


def mesh_cover(grid: Grid, triangles: Floats, ground: Floats) -> Cover:
    """Triangles, shaped (n, 3, 3), seen from straight above. `ground` is what lies there now."""
    scale = np.array([grid.columns / grid.width, grid.rows / grid.depth])
    last = np.array([grid.columns, grid.rows])
    triangles = triangles[np.isfinite(triangles).all(axis=(1, 2))]
    flat = (triangles[..., ::2] - grid.center) * scale + last / 2
    low = np.ceil(flat.min(axis=1) - 1e-3).clip(0, last + 1).astype(np.intp)
    size = np.maximum(np.floor(flat.max(axis=1) + 1e-3).clip(-1, last).astype(np.intp) - low + 1, 0)
    batch = np.cumsum(size.prod(axis=1)) // _CANDIDATES_AT_ONCE
    found = [
        _samples(grid, flat[rows], triangles[rows, :, 1], low[rows], size[rows])
        for rows in np.split(np.arange(len(flat)), np.flatnonzero(np.diff(batch)) + 1)
    ]
    nodes, heights = (np.concatenate(column) for column in zip(*found, strict=True))

    top, bottom = np.full((2, ground.size), np.nan)
    np.fmax.at(top, nodes, heights)
    np.fmin.at(bottom, nodes, heights)
    is_under_top = heights < top[nodes] - _APART
    has_air_below = heights > np.minimum(bottom[nodes], ground.ravel()[nodes]) + _APART
    return Cover(top.reshape(ground.shape), len(np.unique(nodes[is_under_top & has_air_below])))


def _samples(
    grid: Grid, flat: Floats, heights: Floats, low: NDArray[np.intp], size: NDArray[np.intp]
) -> tuple[NDArray[np.intp], Floats]:
    """Each node that a triangle covers, and the triangle's height there."""
    (ax, az), (bx, bz) = (flat[:, 1] - flat[:, 0]).T, (flat[:, 2] - flat[:, 0]).T
    area = ax * bz - az * bx
    counts = size.prod(axis=1) * (np.abs(area) > 1e-9)
    own, node = ranges(0, counts)
    down, across = np.divmod(node, size[own, 0])
    i, j = low[own, 0] + across, low[own, 1] + down
    dx, dz = i - flat[own, 0, 0], j - flat[own, 0, 1]
    second, third = (
        (dx * bz[own] - dz * bx[own]) / area[own],
        (dz * ax[own] - dx * az[own]) / area[own],
    )
    weights = np.stack([1 - second - third, second, third], axis=1)
    inside = weights.min(axis=1) >= -2e-4
    nodes = j * (grid.columns + 1) + i
    return nodes[inside], (weights[inside] * heights[own[inside]]).sum(axis=1)

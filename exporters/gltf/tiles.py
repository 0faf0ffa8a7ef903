"""The ground grid as simplified tiles. Their edges keep every vertex, so no crack can open."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bake.geometry.arrays import Array, spans
from bake.reduce.bare_mesh import simplify_mesh
from engine_runtime.geometry.surface import Surface

TILE_CELLS = 64
_COLOUR_STEP = 0.03  # A change of linear colour that counts as much as the allowed error.
_ATTEMPTS = 6


def simplified_tiles(
    ground: Surface, error: float | None, library: str = "", cells: int = TILE_CELLS
) -> Iterator[Surface]:
    """No node of the grid lies more than `error` metres off the tiles. None only cuts them."""
    nodes = np.stack([np.unique_inverse(ground.positions[:, axis])[1] for axis in (0, 2)], axis=1)
    first, second, third = (nodes[corner] for corner in ground.triangles.T)
    column, row = (np.minimum(np.minimum(first, second), third) // cells).T
    numbers = row * (column.max() + 1) + column
    order = np.argsort(numbers, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
        name = f"{ground.name} {column[members[0]]},{row[members[0]]}"
        tile, own = (
            ground.part(ground.triangles[members]),
            nodes[np.unique(ground.triangles[members])],
        )
        if error is not None:
            tile = tile.part(_simplified(tile, own - own.min(axis=0), error, library))
        yield replace(tile, name=name)


def _simplified(tile: Surface, grid: Array, error: float, library: str) -> Array:
    """The library only estimates its error, so each result is measured."""
    size = float(np.ptp(tile.positions, axis=0).max())
    for attempt in range(_ATTEMPTS):
        aim = error * 0.5 ** (attempt + 1)
        triangles = simplify_mesh(
            tile.positions,
            tile.triangles,
            error=aim,
            attributes=tile.colors,
            attribute_weight=aim / size / _COLOUR_STEP,
            library=library,
        )
        if _height_error(tile, grid, triangles) <= error:
            return triangles
    return tile.triangles


def _height_error(tile: Surface, grid: Array, triangles: Array) -> float:
    """The greatest at any node of the grid. Infinite where the surface has folded over."""
    heights = np.zeros(grid.max(axis=0) + 1)
    heights[grid[:, 0], grid[:, 1]] = tile.positions[:, 1]
    corners = grid[triangles]
    areas = _area(*corners.transpose(1, 0, 2))
    if (areas * _area(*grid[tile.triangles[0]]) < 0).any():
        return np.inf
    triangles, corners, areas = (values[areas != 0] for values in (triangles, corners, areas))

    low = corners.min(axis=1)
    sides = corners.max(axis=1) - low + 1
    owner, step = spans(sides.prod(axis=1))
    points = low[owner] + np.stack(np.divmod(step, sides[owner, 1]), axis=1)
    a, b, c = corners[owner].transpose(1, 0, 2)
    shares = np.stack([_area(points, b, c), _area(a, points, c), _area(a, b, points)], axis=1)
    shares = shares / areas[owner, None]
    drawn = (shares * tile.positions[triangles[owner], 1]).sum(axis=1)
    misses = np.abs(drawn - heights[points[:, 0], points[:, 1]])
    return float(misses[(shares >= 0).all(axis=1)].max())


def _area(a: Array, b: Array, c: Array) -> Array:
    """Twice the signed area."""
    u, v = b - a, c - a
    return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]

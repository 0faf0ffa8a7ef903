"""One closed skin round all the pieces of a body."""

import numpy as np

from bake.geometry.arrays import Array, extent, join, sum_by
from bake.geometry.mesh import Mesh, dense_points

from .shape import bare

_MOST_POINTS = 1_500_000


def closed_proxy(mesh: Mesh, cells: int) -> Mesh:
    """The outer faces of the cubes that it touches, pulled on to its surface."""
    low, high = extent(mesh.positions)
    cell = max((high - low).max() / cells, np.sqrt(8 * mesh.areas().sum() / _MOST_POINTS), 1e-20)
    cell = max(cell, 1e-5 * np.abs([low, high]).max())  # No finer than its coordinates are.
    points = dense_points(mesh.positions, mesh.triangles, 0.5 * cell)[0]
    places = (points - low) / cell + 1.3
    shape = tuple(((high - low) / cell + 3.5).astype(int))
    strides = np.array([shape[1] * shape[2], shape[2], 1])
    cubes = places.astype(np.intp) @ strides
    is_inside = ~_outside(np.bincount(cubes, minlength=np.prod(shape)) == 0, strides)
    quads = []
    for axis in range(3):
        step, across, up = np.roll(strides, -axis)
        first = np.flatnonzero(is_inside[:-step] != is_inside[step:])
        corners = (first + step)[:, None] + np.array([0, across, across + up, up])
        quads.append(np.where(is_inside[first, None], corners, corners[:, ::-1]))
    corners, quad = np.unique(np.concatenate(quads), return_inverse=True)
    triangles = quad.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    placed = _nearest(corners, places, cubes, strides, shape)
    return bare((placed - 1.3) * cell + low, triangles, np.full(len(corners), mesh.anchor[0]))


def _outside(is_empty: Array, strides: Array) -> Array:
    """The empty cubes that can be reached from the first, run by run."""
    is_start = is_empty & ~np.append(False, is_empty[:-1])
    run, starts = np.cumsum(is_start) - 1, np.flatnonzero(is_start)
    beside = (starts[:, None] + np.append(strides[:2], -strides[:2])).clip(0, len(run) - 1)
    own, way = np.nonzero(is_empty[beside])
    return is_empty & (join(len(starts), own, run[beside[own, way]])[run] == 0)


def _nearest(
    corners: Array, places: Array, cubes: Array, strides: Array, shape: tuple[int, ...]
) -> Array:
    """Each corner moves most of the way to the points that are nearest in its eight cubes."""
    grid = np.stack(np.unravel_index(corners, shape), axis=1)
    number = np.full(np.prod(shape) + strides.sum(), len(corners))
    number[corners] = np.arange(len(corners))
    totals, within = np.zeros((len(corners) + 1, 4)), places % 1
    for offset in np.ndindex(2, 2, 2):
        owners = number[cubes + strides @ offset]
        rows = np.flatnonzero(owners < len(corners))
        gaps = within.take(rows, axis=0) - offset
        weights = np.exp(-12 * np.sqrt(np.einsum("ij,ij->i", gaps, gaps)))[:, None]
        totals += sum_by(owners[rows], np.hstack([gaps * weights, weights]), len(totals))
    return grid + 0.97 * totals[:-1, :3] / (totals[:-1, 3:] + 1e-30)

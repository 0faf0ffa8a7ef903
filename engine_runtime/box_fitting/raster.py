"""Cuts triangles into the cells of a grid."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine_runtime.collision.patch import face_normals
from engine_runtime.geometry.ranges import ranges
from engine_runtime.records import Floats

from .grid import Axis, FittingGrid, square_to, unit_normals
from .spans import COLUMN, MM, Flags, Ints, Spans

_TOUCH = 0.002  # A triangle that enters a cell by less is not in it.
_AT_TOP = 20  # Millimetres.


class TooFine(Exception):
    """There would be more pieces, or more boxes, than are allowed."""

    def __init__(self, times: float = 1.0) -> None:
        self.times = times  # At least so many times too many.


@dataclass(frozen=True, eq=False)
class Pieces:
    """One for each triangle in each cell, in the order of their ends."""

    starts: Ints
    ends: Ints
    normals: NDArray[np.float32]

    @cached_property
    def spans(self) -> Spans:
        return Spans.joining(self.starts, self.ends)

    def where(self, is_kept: Flags) -> "Pieces":
        return Pieces(self.starts[is_kept], self.ends[is_kept], self.normals[is_kept])

    def normals_at(self, ends: Ints) -> NDArray[np.float32]:
        """Of the piece that makes each of these tops, or zeros where none does."""
        if not len(self.ends):
            return np.zeros((len(ends), 3), np.float32)
        rows = np.searchsorted(self.ends, ends, "right") - 1
        return self.normals[rows] * (np.abs(ends - self.ends[rows]) <= _AT_TOP)[:, None]


def cut(batches: Iterable[Floats], grid: FittingGrid, most: int) -> Pieces:
    """Raises TooFine before it makes over `most`."""
    parts = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty((0, 3), np.float32))]
    for given in batches:
        normals, corners = unit_normals(given), given.copy()
        corners[..., 0], corners[..., 2] = (
            grid.x.snapped(given[..., 0]),
            grid.z.snapped(given[..., 2]),
        )
        corners -= 2 * _TOUCH * (normals * square_to(given, normals) * (1, 0, 1))[:, None]
        corners[..., 1] -= grid.base
        # Strips cross a wall, so that each holds only the heights of its own stretch.
        faces_x = np.abs(normals[:, 0]) > np.abs(normals[:, 2])
        for is_swapped in (False, True):
            own = np.flatnonzero(faces_x == is_swapped)
            way = -1 if is_swapped else 1
            across, along = (grid.x, grid.z)[::way]
            rows, *cells, low, high = _cut(corners[own, :, ::way], across, along, most)
            i, j = cells[::way]
            keys, most = (i * len(grid.z) + j) * COLUMN, most - len(rows)
            parts.append((keys + low - 1, keys + high, normals[own[rows]].astype(np.float32)))
    starts, ends, facing = (np.concatenate(part) for part in zip(*parts, strict=True))
    order = np.argsort(ends, kind="stable")
    return Pieces(starts[order], ends[order], facing[order])


def _cut(corners: Floats, x: Axis, z: Axis, most: int) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Each piece's triangle, its cell along each axis, and its least and greatest height."""
    corners = np.take_along_axis(corners, corners[..., :1].argsort(axis=1), axis=1)
    normals = face_normals(corners)
    is_upright = np.abs(normals[:, 1]) <= 1e-4 * np.linalg.norm(normals, axis=1)
    # A wall's top then lies in no cell that its side has missed.
    touch = np.where(is_upright, _TOUCH, 4 * _TOUCH)
    rows, i = _cells(x, corners[:, 0, 0] + touch, corners[:, 2, 0] - touch, most)
    first, middle, last = (corners[rows, corner].T for corner in range(3))
    left, right = (np.clip(x.lines[i + side], first[0], last[0]) for side in (0, 1))
    # The strip's part of the triangle has its corners among these points of the edges.
    points = [
        _on_edge(start, end, at, side)
        for start, end in ((first, last), (first, middle), (middle, last))
        for side, at in enumerate((left, right))
    ]
    for row, is_missed in ((2, middle[0] < left), (4, middle[0] > right)):
        points[row : row + 2] = (np.where(is_missed, points[0], p) for p in points[row : row + 2])
    (bottom, back), (top, front) = np.minimum.reduce(points), np.maximum.reduce(points)

    strips, j = _cells(z, back + touch[rows], front - touch[rows], most)
    grade_x, grade_z = (-normals[rows, ::2] / np.where(is_upright, 1, normals[:, 1])[rows, None]).T
    level = first[1] + grade_x * ((left + right) / 2 - first[0]) - grade_z * first[2]
    spread = np.where(is_upright[rows], np.inf, np.abs(grade_x) * (right - left) / 2)
    near, far = (np.clip(z.lines[j + side], back[strips], front[strips]) for side in (0, 1))
    centre = level[strips] + grade_z[strips] * (near + far) / 2
    reach = spread[strips] + np.abs(grade_z[strips]) * (far - near) / 2
    low, high = (
        (np.clip(height, bottom[strips], top[strips]) * MM).round().astype(np.int64)
        for height in (centre - reach, centre + reach)
    )
    return rows[strips], i[strips], j, low, high


def _on_edge(start: Floats, end: Floats, x: Floats, side: int) -> Floats:
    """(2, n): y and z where edges are nearest to an x. One that has no run gives its `side`."""
    run = end[0] - start[0]
    share = np.divide(x - start[0], run, out=np.full(len(run), float(side)), where=run > 0)
    return start[1:] + (end[1:] - start[1:]) * share.clip(0, 1)


def _cells(axis: Axis, low: Floats, high: Floats, most: int) -> tuple[Ints, Ints]:
    middle = (low + high) / 2
    first = np.searchsorted(axis.lines, np.minimum(low, middle)) - 1
    counts = np.searchsorted(axis.lines, np.maximum(high, middle)) - first
    if counts.sum() > most:
        raise TooFine
    return ranges(first, counts)

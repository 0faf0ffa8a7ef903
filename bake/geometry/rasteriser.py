"""Finds the triangle at each pixel, for many views at once.

A fragment is one integer, its depth above its triangle's number. That is linear along a row of
pixels, and the largest at a pixel is the one in front.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from .arrays import Array, spans
from .views import Views

_TRIANGLES_AT_ONCE, _PIXELS_AT_ONCE, _FRAGMENTS_AT_ONCE = 150_000, 200_000, 1_000_000
_DEPTH_STEPS = 2**24  # To a picture's side.
_NOTHING = np.iinfo(np.int64).min


@dataclass(frozen=True)
class Fragments:
    """Points of triangles, each at a pixel."""

    pixels: Array
    triangles: Array
    weights: Array  # Barycentric.
    depths: Array  # In metres from the view's centre, towards the eye.
    is_front: Array

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, rows: Array) -> Self:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return type(self)(*(getattr(self, it.name).take(rows, axis=0) for it in fields(self)))

    def rows(self, views: Views) -> Array:
        """For each pixel its fragment, or -1."""
        return views.pictures(self.pixels, np.arange(len(self), dtype=np.int32), -1).ravel()

    def depth_at(self, views: Views) -> Array:
        """For each pixel."""
        return views.pictures(self.pixels, self.depths, -np.inf).ravel()


@dataclass(frozen=True)
class Sieve:
    """Lets some fragments of the `tested` triangles be drawn."""

    tested: Array
    passes: Callable[[Fragments], Array]


def rasterise(
    views: Views,
    positions: Array,
    triangles: Array,
    two_sided: Array | bool = True,
    sieve: Sieve | None = None,
) -> Fragments:
    """The nearest fragment at each covered pixel, in the pixels' order."""
    found = [batch.nearest(sieve) for batch in _batches(views, positions, triangles, two_sided)]
    columns = ([getattr(it, item.name) for it in found] for item in fields(Fragments))
    return Fragments(*map(np.concatenate, columns))


def coverage(
    views: Views,
    positions: Array,
    triangles: Array,
    two_sided: Array | bool = True,
    sieve: Sieve | None = None,
) -> Array:
    """The stack of pictures as True and False. Quicker than `rasterise`."""
    batches = _batches(views, positions, triangles, two_sided)
    return np.concatenate([batch.keys(sieve) > _NOTHING for batch in batches]).reshape(views.shape)


def _batches(
    views: Views, positions: Array, triangles: Array, two_sided: Array | bool
) -> Iterator["_Batch"]:
    middle = views.centres[0].astype(np.float32)
    columns, corners = np.ascontiguousarray((positions - middle).T, np.float32), triangles.T.copy()
    step = max(1, min(_TRIANGLES_AT_ONCE // (len(triangles) + 1), _PIXELS_AT_ONCE // views.size**2))
    for first in range(0, len(views), step):
        some = views[first : first + step]
        axes = some.axes * (np.array([[1], [-1], [1]]) / views.pixel)
        origins = np.einsum("nij,nj->ni", axes, middle - some.centres)
        origins[:, :2] += views.size / 2 - 0.5
        screen = axes.astype(np.float32) @ columns
        screen += origins.astype(np.float32)[..., None]
        yield _Batch(some, first, screen.transpose(1, 0, 2), corners, two_sided)


class _Batch:
    """A few views, with the triangles that may cover a pixel's centre in each."""

    def __init__(
        self, views: Views, first: int, screen: Array, corners: Array, two_sided: Array | bool
    ) -> None:
        self._views, self._first = views, first * views.size**2
        cells = np.ceil(screen[:2].clip(0, views.size)).astype(np.int32)
        a, b, c = ((cells[0] << 16 | cells[1]).take(corner, axis=1) for corner in corners)
        apart = (a ^ b) | (a ^ c)
        view, triangle = np.nonzero((apart > 0xFFFF) & (apart & 0xFFFF > 0))
        vertices = corners.take(triangle, axis=1) + view * screen.shape[2]
        x, y = (axis.take(vertices) for axis in screen[:2])
        area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])  # Negative in front.
        has_back = two_sided if isinstance(two_sided, bool) else two_sided[triangle]
        drawn = np.flatnonzero((area < -1e-9) | (area > 1e-9) & has_back)
        self._view, self._triangle, self._area = view[drawn], triangle[drawn], area[drawn]
        self._x, self._y = x.take(drawn, axis=1), y.take(drawn, axis=1)
        self._z = screen[2].take(vertices.take(drawn, axis=1))
        # How the second and third corners' weights grow along a row, and down a column.
        across, down = self._x[1:] - self._x[0], self._y[1:] - self._y[0]
        self._slopes = np.stack([down[1], -down[0], -across[1], across[0]]) / self._area

    def nearest(self, sieve: Sieve | None) -> Fragments:
        keys = self.keys(sieve)
        covered = np.flatnonzero(keys > _NOTHING)
        return self._fragments(covered, keys[covered])

    def keys(self, sieve: Sieve | None) -> Array:
        size = self._views.size
        front = np.full(len(self._views) * size**2, _NOTHING)
        boxes = np.ptp(self._x, axis=0).clip(1, size) * np.ptp(self._y, axis=0).clip(1, size)
        is_tested = sieve.tested[self._triangle] if sieve else np.zeros(len(boxes), bool)
        for rows, test in ((np.flatnonzero(~is_tested), None), (np.flatnonzero(is_tested), sieve)):
            work = np.cumsum(boxes[rows], dtype=float) // _FRAGMENTS_AT_ONCE
            for some in np.split(rows, np.flatnonzero(np.diff(work)) + 1) if len(rows) else ():
                pixels, keys = self._scan(some)
                if test:
                    seen = np.flatnonzero(keys > front[pixels])
                    seen = seen[test.passes(self._fragments(pixels[seen], keys[seen]))]
                    pixels, keys = pixels[seen], keys[seen]
                np.maximum.at(front, pixels, keys)
        return front

    def _scan(self, rows: Array) -> tuple[Array, Array]:
        """Two triangles work out their common edge alike, so no pixel falls between them."""
        size, order = self._views.size, np.argsort(self._y.take(rows, axis=1), axis=0)
        x, y = (axis[order, rows] for axis in (self._x, self._y))
        top, bottom = (np.ceil(y[end].clip(0, size)).astype(np.intp) for end in (0, 2))
        owner, line = spans(bottom - top)
        line += top[owner]
        height = line.astype(np.float32)

        def crossing(start: int, end: int) -> Array:
            slope = (x[end] - x[start]) / np.maximum(y[end] - y[start], 1e-12)
            return x[start][owner] + (height - y[start][owner]) * slope[owner]

        ends = crossing(0, 2), np.where(height < y[1][owner], crossing(0, 1), crossing(1, 2))
        left, right = (np.ceil(pick(*ends).clip(0, size)) for pick in (np.minimum, np.maximum))
        filled = np.flatnonzero(right > left)
        owner, left, right, line = rows[owner[filled]], left[filled], right[filled], line[filled]
        counts = (right - left).astype(np.intp)
        rise = self._z[1:] - self._z[0]
        along = (self._slopes[:2] * rise).sum(axis=0)[owner]
        down = (self._slopes[2:] * rise).sum(axis=0)[owner]
        depth = self._z[0][owner] + down * (height[filled] - self._y[0][owner])
        depth += along * (left - self._x[0][owner])
        depth = depth.clip(self._z.min(axis=0)[owner], self._z.max(axis=0)[owner])  # For slivers.
        first, step = (
            (value * (_DEPTH_STEPS / size)).clip(-(2**29), 2**29).astype(np.int64) << 32
            for value in (depth, along)
        )
        starts, index = np.cumsum(counts) - counts, np.arange(counts.sum())
        pixels = (self._view[owner] * size + line) * size + left.astype(np.intp)
        keys = np.repeat(step, counts)
        keys *= index
        keys += np.repeat(first + owner - step * starts, counts)
        return np.repeat(pixels - starts, counts) + index, keys

    def _fragments(self, pixels: Array, keys: Array) -> Fragments:
        size, rows = self._views.size, keys & 0xFFFFFFFF
        line, column = np.divmod(pixels.astype(np.int32), np.int32(size))
        x = column.astype(np.float32) - self._x[0][rows]
        y = (line % np.int32(size)).astype(np.float32) - self._y[0][rows]
        weights = np.empty((len(rows), 3), np.float32)
        second, third = (self._slopes[k][rows] * x + self._slopes[k + 2][rows] * y for k in (0, 1))
        weights[:, 0], weights[:, 1], weights[:, 2] = 1 - second - third, second, third
        depths = (keys >> 32).astype(np.float32) * np.float32(self._views.span / _DEPTH_STEPS)
        is_front = self._area[rows] < 0
        return Fragments(pixels + self._first, self._triangle[rows], weights, depths, is_front)

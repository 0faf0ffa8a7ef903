"""Where holes and tunnels leave no ground: convex cells, each within some planes."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine_runtime.geometry.clipping import split
from engine_runtime.geometry.surface import Surface, joined
from engine_runtime.level.environment import CircleRegion, RectRegion, Region
from engine_runtime.level.paving import Bore
from engine_runtime.records import Floats

BELOW_FLOOR = 0.2  # A bore reaches this far into its tunnel's floor.
_ENDLESS = 1e9
_OVERLAP = 0.05  # Of a bore's cells, beside what a bend asks for.

# The planes as rows of [x, y, z, w], which are at most zero inside, and the box's two corners.
type _Cell = tuple[Floats, Floats]


class Openings:
    def __init__(self, holes: Sequence[Region], bores: Sequence[Bore] = ()) -> None:
        cells = [cell for bore in bores for cell in _bore_cells(bore)]
        self._bored = len(cells)
        cells += [cell for hole in holes for cell in _hole_cells(hole)]
        self._planes = [planes for planes, _ in cells]
        self._low, self._high = np.reshape([box for _, box in cells], (-1, 2, 3)).swapaxes(0, 1)

    def __bool__(self) -> bool:
        return bool(self._planes)

    def holds(self, x: float, y: float, z: float) -> bool:
        return bool(self._planes) and next(self._around(x, y, z), None) is not None

    def reach(self, box: Sequence[float]) -> bool:
        """Whether any may touch that [left, back, right, front]."""
        low, high = np.array([(box[0], -np.inf, box[1]), (box[2], np.inf, box[3])])
        return bool(self._planes and self._touching(low, high))

    def hold(self, points: Floats) -> np.typing.NDArray[np.bool_]:
        """As `holds`, for (n, 3) points."""
        is_held = np.zeros(len(points), bool)
        if self._planes and len(points):
            for index in self._touching(points.min(axis=0), points.max(axis=0)):
                planes = self._planes[index]
                is_held |= (np.inner(points, planes[:, :3]) <= -planes[:, 3]).all(axis=1)
        return is_held

    def tunnel_floor(self, x: float, y: float, z: float) -> float | None:
        """Of the tunnel that a point is in."""
        for index in self._around(x, y, z) if self._bored else ():
            if index < self._bored:
                return float(self._planes[index][0] @ (x, 0, z, 1)) + BELOW_FLOOR
        return None

    def cut(self, surface: Surface) -> Surface:
        """What is left of it. The same object if none comes near."""
        if not self._planes or not len(points := surface.positions):
            return surface
        low, high = np.array([(axis.min(), axis.max()) for axis in points.T]).T
        if not (cells := self._touching(low, high)):
            return surface
        is_near = self._are_near(surface, cells)
        if not is_near.any():
            return surface
        arrays = {name: it.reshape(len(it), -1) for name, it in surface.arrays.items()}
        triangles = np.concatenate([it[surface.triangles[is_near]] for it in arrays.values()], 2)
        for index in cells:
            triangles = _outside(triangles, self._planes[index])
        rows, numbers = np.unique(
            triangles.reshape(-1, triangles.shape[2]).round(6), axis=0, return_inverse=True
        )
        columns = np.split(rows, np.cumsum([it.shape[1] for it in arrays.values()])[:-1], axis=1)
        own = {
            name: values.reshape(-1, *whole.shape[1:])
            for (name, whole), values in zip(surface.arrays.items(), columns, strict=True)
        }
        rim = surface.but(triangles=numbers.reshape(-1, 3).astype(np.int32), **own)
        return joined(surface.name, [surface.part(surface.triangles[~is_near]), rim])

    def _are_near(self, surface: Surface, cells: list[int]) -> np.typing.NDArray[np.bool_]:
        """Whether each triangle's box touches that of one of the cells."""
        low, high, points = self._low[cells], self._high[cells], surface.positions
        # One with all its corners past the same side of the box of all cells is dropped first.
        sides = np.packbits(np.hstack([points < low.min(axis=0), points > high.max(axis=0)]), 1)
        first, second, third = (sides[column, 0] for column in surface.triangles.T)
        is_near = (first & second & third) == 0
        corners, is_touched = points[surface.triangles[is_near]], np.zeros(is_near.sum(), bool)
        least, most = corners.min(axis=1), corners.max(axis=1)
        for start, end in zip(low, high, strict=True):
            is_touched |= ((least <= end) & (most >= start)).all(axis=1)
        is_near[is_near] = is_touched
        return is_near

    @cached_property
    def _extent(self) -> list[float]:
        return [
            *self._low.min(axis=0, initial=math.inf)[::2].tolist(),
            *self._high.max(axis=0, initial=-math.inf)[::2].tolist(),
        ]

    def _around(self, x: float, y: float, z: float) -> Iterator[int]:
        left, back, right, front = self._extent
        if not (left <= x <= right and back <= z <= front):  # As most are, and this needs no array.
            return
        for index in self._touching(point := np.array([x, y, z]), point):
            if (self._planes[index] @ (x, y, z, 1)).max() <= 0:
                yield index

    def _touching(self, low: Floats, high: Floats) -> list[int]:
        return np.flatnonzero(((self._low <= high) & (self._high >= low)).all(axis=1)).tolist()


def _outside(triangles: Floats, planes: Floats) -> Floats:
    is_clear = ((triangles[..., :3] @ planes[:, :3].T + planes[:, 3]).min(axis=1) >= 0).any(axis=1)
    kept, inside = [triangles[is_clear]], triangles[~is_clear]
    for plane in planes if len(inside) else ():
        inside, outside, _ = split(inside, inside[..., :3] @ plane[:3] + plane[3])
        kept.append(outside)
    left = np.concatenate(kept)
    sides = left[:, 1:, :3] - left[:, :1, :3]
    return left[np.abs(np.cross(sides[:, 0], sides[:, 1])).sum(axis=1) > 1e-8]


def _hole_cells(hole: Region) -> Iterator[_Cell]:
    if isinstance(hole, RectRegion):
        turn = complex(math.cos(hole.rotation_y), math.sin(hole.rotation_y))
        along, across = hole.half_extents
        corners = [complex(along * a, across * b) for a, b in ((1, 1), (-1, 1), (-1, -1), (1, -1))]
        outlines = [complex(*hole.center) + turn * np.array(corners)] if along * across > 0 else []
    elif isinstance(hole, CircleRegion):
        rim = hole.radius * np.exp(1j * np.linspace(0, math.tau, 32, endpoint=False))
        outlines = [complex(*hole.center) + rim] if hole.radius > 0 else []
    else:
        cap = hole.width / 2 * np.exp(1j * np.linspace(-math.pi / 2, math.pi / 2, 9))
        ends = [(a, b) for a, b in pairwise(complex(*it) for it in hole.points) if a != b]
        outlines = [
            np.append(b + cap * (b - a) / abs(b - a), a - cap * (b - a) / abs(b - a))
            for a, b in (ends if hole.width > 0 else ())
        ]
    for outline in outlines:
        yield _prism(outline, -_ENDLESS, _ENDLESS)


def _bore_cells(bore: Bore) -> Iterator[_Cell]:
    points = [(complex(x, z), y) for x, y, z in bore.points]
    pieces = [(a, b, ya, yb) for (a, ya), (b, yb) in pairwise(points) if a != b and bore.width > 0]
    ways = [(b - a) / abs(b - a) for a, b, _, _ in pieces]
    # A cell reaches into the next by as much as closes the outside of the bend between them.
    joints = [0.0, *(abs(b - a) * bore.width / 2 + _OVERLAP for a, b in pairwise(ways)), 0.0]
    for (a, b, ya, yb), way, (before, after) in zip(pieces, ways, pairwise(joints), strict=False):
        side, start, end = way * 0.5j * bore.width, a - way * before, b + way * after
        outline = np.array([start - side, end - side, end + side, start + side])
        slope = way * (yb - ya) / abs(b - a)
        floor = np.array([slope.real, -1, slope.imag, ya - (slope * a.conjugate()).real])
        floor[3] -= BELOW_FLOOR
        roof = -floor - (0, 0, 0, BELOW_FLOOR + bore.height)
        sides, box = _prism(outline, min(ya, yb) - 1, max(ya, yb) + bore.height + 1)
        yield np.vstack([floor, roof, sides]), box


def _prism(outline: np.typing.NDArray[np.complex128], bottom: float, top: float) -> _Cell:
    """From a convex outline of x + iz that turns from x towards z."""
    outward = (np.roll(outline, -1) - outline) * -1j
    offsets = -(outward * outline.conj()).real
    x, z = outline.real, outline.imag
    box = np.array([(x.min(), bottom, z.min()), (x.max(), top, z.max())])
    return np.column_stack([outward.real, 0 * offsets, outward.imag, offsets]), box

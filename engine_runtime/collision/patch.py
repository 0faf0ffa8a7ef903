"""A few triangles in world space, against an upright capsule or a ray. Both sides are solid."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine_runtime.records import Floats, Point3

_NEXT, _LAST = np.array((1, 2, 0)), np.array((2, 0, 1))
_BELOW_AND_ABOVE = np.array((-1.0, 1.0))[:, None, None]
_TINY = 1e-9


class Touch(NamedTuple):
    """Where a capsule rests on a triangle."""

    x: float
    y: float
    z: float
    edge_rise: float | None  # The sine of the edge's slope, if it rests on an edge or a corner.


class Push(NamedTuple):
    """The way over the ground out of a triangle, as a unit direction and a distance."""

    x: float
    z: float
    distance: float
    sideways: float  # From 0 for a floor or a ceiling to 1 for a wall.
    row: int


def cross(first: Floats, second: Floats) -> Floats:
    """NumPy's own takes five times as long on a few rows."""
    ahead = first.take(_NEXT, axis=-1) * second.take(_LAST, axis=-1)
    return ahead - first.take(_LAST, axis=-1) * second.take(_NEXT, axis=-1)


def face_normals(corners: Floats) -> Floats:
    """Twice as long as each triangle's area."""
    return cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def first_hit(corners: Floats, origin: Point3, heading: Point3) -> tuple[int, float] | None:
    """The triangle that a ray meets first, and how far along. It slips through no shared edge."""
    if not len(corners):
        return None
    spokes = corners - origin
    fans = cross(spokes.take(_NEXT, axis=1), spokes.take(_LAST, axis=1))
    weights = fans @ heading
    total = weights.sum(axis=1)
    total[np.abs(total) < 1e-14] = np.nan
    weights /= total[:, None]
    distances = (weights * (spokes @ heading)).sum(axis=1)
    rows = ((weights.min(axis=1) >= -_TINY) & (distances >= -_TINY)).nonzero()[0]
    if not len(rows):
        return None
    row = int(rows[distances[rows].argmin()])
    return row, max(0.0, float(distances[row]))


class Patch:
    """Places on the ground are complex numbers, x + zi, which halves the array operations."""

    def __init__(self, corners: Floats, normals: Floats) -> None:
        """The normals are of unit length, and follow the order of the corners."""
        self.corners, self.normals = corners, normals
        self._edges = edges = corners.take(_NEXT, axis=1) - corners
        self._starts = np.ascontiguousarray(corners[..., ::2]).view(np.complex128)[..., 0]
        self._runs = np.ascontiguousarray(edges[..., ::2]).view(np.complex128)[..., 0] + _TINY
        self._start_y, self._rises = corners[..., 1], edges[..., 1]
        self._lengths = np.abs(self._runs) + 1e-30
        self._to_edge = self._runs.conj() / self._lengths  # Turns an edge on to the real axis.
        self._slopes = self._rises / self._lengths
        self._sines = self._rises / np.hypot(self._lengths, self._rises) * _BELOW_AND_ABOVE

        ups = normals[:, 1:2]
        self._winding = np.copysign(1.0, ups)
        self._leans = (normals[:, :1] + 1j * normals[:, 2:]) * self._winding
        self._lean_across = (self._leans * self._to_edge).imag * self._winding * _BELOW_AND_ABOVE
        self._ups = np.where(np.abs(ups) > 1e-6, np.abs(ups), np.nan)  # A wall has only edges.

    def __len__(self) -> int:
        return len(self.corners)

    def spans(self, x: float, z: float, radius: float, height: float) -> "FootHeights":
        """For a ball let down on to each edge and face, and one raised to it from below."""
        offsets = complex(x, z) - self._starts
        local = offsets * self._to_edge
        along, across = local.real, local.imag
        with np.errstate(invalid="ignore"):
            squared = radius * radius - across * across
            at = np.minimum(np.maximum(along + np.sqrt(squared) * self._sines, 0), self._lengths)
            gap = at - along
            over = np.sqrt(squared - gap * gap) * _BELOW_AND_ABOVE
        on_edges = (self._start_y + self._slopes * at + over) * _BELOW_AND_ABOVE
        is_inside = (across * self._winding - radius * self._lean_across).max(axis=2) <= 0
        drop = (offsets[:, :1] * self._leans.conj()).real
        on_face = (self._start_y[:, :1] - drop / self._ups) * _BELOW_AND_ABOVE + radius / self._ups
        on_face = np.where(is_inside, on_face[..., 0], np.nan)
        below, above = np.fmax(np.fmax.reduce(on_edges, axis=2), on_face)
        low, high = radius - height - below, above - radius
        return FootHeights(self, x, z, radius, low, high, on_edges[1], on_face[1], at[1])

    def touch(self, spans: "FootHeights", row: int) -> Touch:
        if spans.on_face[row] >= spans.high[row] + spans.radius - _TINY:
            point = complex(spans.x, spans.z) - spans.radius * complex(self._leans[row, 0])
            y = float(spans.on_face[row]) - spans.radius * float(self._ups[row, 0])
            return Touch(point.real, y, point.imag, None)
        # Of two edges that meet at the corner on which it rests, the more level one counts.
        top = float(spans.high[row]) + spans.radius - _TINY
        rises = zip(self._sines[1, row].tolist(), spans.on_edges[row].tolist(), strict=True)
        rise, edge = min((abs(sine), n) for n, (sine, y) in enumerate(rises) if y >= top)
        part = spans.at[row, edge] / self._lengths[row, edge]
        x, y, z = (self.corners[row, edge] + part * self._edges[row, edge]).tolist()
        return Touch(x, y, z, rise)

    def push(
        self, x: float, z: float, low: float, high: float, radius: float, rows: NDArray[np.intp]
    ) -> Push | None:
        """Out of the nearest of those triangles, for a capsule whose axis joins two heights."""
        offsets = complex(x, z) - self._starts[rows]
        start_y, rises, runs = self._start_y[rows], self._rises[rows], self._runs[rows]
        along, squared = (offsets * runs.conj()).real, self._lengths[rows] ** 2
        level = start_y + rises * _between(along / squared, 0, 1)
        part = (along + (_between(level, low, high) - start_y) * rises) / (squared + rises * rises)
        part = _between(part, 0, 1)
        level = start_y + rises * part
        beside, above = offsets - runs * part, _between(level, low, high) - level
        to_edges = np.hypot(np.abs(beside), above)

        sides = self._planes[rows] @ ((x, x), (low, high), (z, z), (1, 1))
        to_faces = np.where(sides[:, :3].min(axis=1) >= 0, np.abs(sides[:, 3]), np.inf)
        index, edge = divmod(int(to_edges.argmin()), 3)
        face, end = divmod(int(to_faces.argmin()), 2)
        distance = float(to_edges[index, edge])
        if to_faces[face, end] <= distance:
            distance, row = float(to_faces[face, end]), int(rows[face])
            nx, _, nz = self.normals[row].tolist()
            away = complex(nx, nz) * float(sides[face, 3, end])
            opening = nx * nx + nz * nz
        else:
            away, row, opening = complex(beside[index, edge]), int(rows[index]), 1.0
            if 0 < part[index, edge] < 1 and abs(away) > _TINY:
                run, rise = complex(runs[index, edge]), float(rises[index, edge])
                lengthwise = (away * run.conjugate()).real / abs(away)
                opening -= lengthwise**2 / (abs(run) ** 2 + rise * rise)
        if distance < 1e-6:  # The axis lies in the triangle, so leave by its front.
            distance, away, opening = 1e-6, complex(*self.normals[row, ::2].tolist()) * 1e-6, 1.0
        flat = abs(away)
        if flat < 1e-8 or opening < _TINY:
            return None
        # Moving t that way, the distance squared grows by 2·t·flat + t²·opening.
        root = math.sqrt(flat * flat + opening * max(0, radius * radius - distance * distance))
        return Push(
            away.real / flat, away.imag / flat, (root - flat) / opening, flat / distance, row
        )

    @cached_property
    def _planes(self) -> Floats:
        """(triangles, 4, 4): each edge's, facing inwards, and then the triangle's own."""
        normals = self.normals[:, None]
        planes = np.empty((len(self), 4, 4))
        planes[:, :3, :3], planes[:, 3:, :3] = cross(normals, self._edges), normals
        planes[..., 3] = -(planes[..., :3] * self.corners.take((0, 1, 2, 0), axis=1)).sum(axis=2)
        return planes


class FootHeights(NamedTuple):
    """For each triangle, the heights of the feet between which a capsule at (x, z) would cut it.

    They are NaN for one that it cannot touch there.
    """

    patch: Patch
    x: float
    z: float
    radius: float
    low: Floats
    high: Floats
    on_edges: Floats
    on_face: Floats
    at: Floats

    def cutting(self, y: float) -> NDArray[np.intp]:
        """A capsule fits a gap of just its height, even one stored in 32-bit floats."""
        return ((self.low < y - 1e-3) & (self.high > y + 1e-6)).nonzero()[0]

    def under(self, y: float) -> int | None:
        """The triangle on which a capsule that is let down from there comes to rest."""
        rows = (self.high <= y + 1e-6).nonzero()[0]
        return int(rows[self.high[rows].argmax()]) if len(rows) else None

    def headroom(self, y: float) -> float:
        """The height to which the feet can rise from there."""
        return float(self.low[self.high > y + 1e-6].min(initial=math.inf))

    def touch(self, row: int) -> Touch:
        return self.patch.touch(self, row)


def _between(values: Floats, low: float, high: float) -> Floats:
    return np.minimum(np.maximum(values, low), high)

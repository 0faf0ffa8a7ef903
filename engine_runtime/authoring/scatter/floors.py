"""What a scatter stands on: the terrain's triangles, or a mesh's."""

import math
from dataclasses import replace
from typing import Protocol

import numpy as np

from engine_runtime.collision.bounds_tree import BoundsTree, touching
from engine_runtime.collision.patch import face_normals
from engine_runtime.geometry.ranges import ranges
from engine_runtime.geometry.spatial_index import Extent
from engine_runtime.ground.grid import Grid
from engine_runtime.ground.ground import Ground
from engine_runtime.records import Floats

from .places import Flags, Lattice, Places

EVERYWHERE = (-math.inf, -math.inf, math.inf, math.inf)

_RING = np.exp(1j * np.arange(8) * math.tau / 8)
_OVERHANG = -0.1  # Nothing grows on a face whose normal points further down.


class Floor(Protocol):
    box: Extent

    def places(self, box: Extent, lattice: Lattice) -> Places:
        """All in the box, and perhaps more. They may lack their heights until `settled`."""

    def settled(self, places: Places) -> Places: ...

    def carries(self, places: Places, roots: Floats) -> Flags:
        """Whether it is there all round each place, as far as those radii."""

    def gaps(self, places: Places, ups: Floats, roots: Floats) -> Floats:
        """The most that the rim of a disc, which is tilted so, hangs over it."""


class TerrainFloor:
    """Its triangles, and not the smooth ground that they stand for: they are what is seen."""

    def __init__(self, ground: Ground) -> None:
        self._ground, terrain = ground, ground.environment.terrain
        self._grid = Grid.of(terrain) if terrain else None
        self.box = self._grid.box if self._grid else EVERYWHERE

    def places(self, box: Extent, lattice: Lattice) -> Places:
        (left, back), (columns, rows) = lattice.span(box[:2], box[2:])
        j, i = np.divmod(np.arange(columns * rows), columns)
        cells, points = np.zeros((len(i), 3), np.int64), np.zeros((len(i), 3))
        cells[:, 0], cells[:, 1] = i + left, j + back
        hashes, points[:, 0], points[:, 2] = lattice.points(cells[:, 0], cells[:, 1])
        return Places(cells, hashes, points, np.empty((len(i), 0)))

    def settled(self, places: Places) -> Places:
        points, normals = places.points.copy(), np.ones((len(places), 3))
        points[:, 1], along_x, along_z = self._surface(points[:, 0], points[:, 2])
        normals[:, 0], normals[:, 2] = -along_x, -along_z
        normals /= np.sqrt(along_x**2 + along_z**2 + 1)[:, None]
        return replace(places, points=points, normals=normals)

    def carries(self, places: Places, roots: Floats) -> Flags:
        (x, _, z), (left, back, right, front) = places.points.T, self.box
        is_on = (
            np.minimum(np.minimum(x - left, right - x), np.minimum(z - back, front - z)) >= roots
        )
        for way in (0j, *_RING) if self._ground.openings else ():
            rim = places.points + roots[:, None] * (way.real, 0, way.imag)
            is_on &= ~self._ground.openings.hold(rim)
        return is_on

    def gaps(self, places: Places, ups: Floats, roots: Floats) -> Floats:
        gaps = _flat_gaps(places, ups, roots)
        narrow = min(self._grid.cell) / 4 if self._grid else math.inf
        if len(rows := np.flatnonzero(roots > narrow)):  # These span several triangles.
            (x, y, z), rim, up = places.points[rows].T, roots[rows] * _RING[:, None], ups[rows].T
            disc = y - (rim.real * up[0] + rim.imag * up[2]) / np.maximum(up[1], 0.1)
            ground = self._surface((x + rim.real).ravel(), (z + rim.imag).ravel())[0]
            gaps[rows] = (disc - ground.reshape(disc.shape)).max(axis=0).clip(0)
        return gaps

    def _surface(self, x: Floats, z: Floats) -> tuple[Floats, Floats, Floats]:
        """The height, and its rise along x and along z."""
        if not (grid := self._grid) or not len(x):
            return self._ground.heights(x, z), 0 * x, 0 * x
        u, v = grid.nodes_at(x, z)
        i, j = (
            np.minimum(u.astype(np.intp), grid.columns - 1),
            np.minimum(v.astype(np.intp), grid.rows - 1),
        )
        is_far = (u - i + v - j > 1).astype(np.intp)  # In the second of the cell's triangles.
        across, down = (
            np.stack([i + is_far, i + 1 - is_far, i + is_far]),
            np.stack([j + is_far, j + is_far, j + 1 - is_far]),
        )
        columns, rows = range(i.min(), i.max() + 2), range(j.min(), j.max() + 2)
        xs, zs = grid.axes(columns, rows)
        across, down = across - columns.start, down - rows.start
        if len(columns) * len(rows) < 2 * across.size:
            corner, beside, below = self._ground.heights(xs, zs)[down, across]
        else:
            corner, beside, below = self._ground.heights(xs[0, across], zs[down, 0])
        along_u, along_v = ((it - corner) * (1 - 2 * is_far) for it in (beside, below))
        heights = corner + along_u * (u - i - is_far) + along_v * (v - j - is_far)
        return heights, along_u / grid.cell[0], along_v / grid.cell[1]


class MeshFloor:
    """Each triangle takes the lattice's points as seen along the axis that it faces most."""

    def __init__(self, corners: Floats) -> None:
        normals = face_normals(corners)
        sizes = np.linalg.norm(normals, axis=1)
        is_used = (sizes > 1e-12) & (normals[:, 1] >= _OVERHANG * sizes)
        self.area = float(sizes[is_used].sum() / 2)
        self._corners, self._normals = corners[is_used], normals[is_used] / sizes[is_used, None]
        self._low, self._high = self._corners.min(axis=1), self._corners.max(axis=1)
        self._tree = BoundsTree(self._low, self._high)
        low, high = self._low.min(axis=0, initial=1e30), self._high.max(axis=0, initial=-1e30)
        self.box = float(low[0]), float(low[2]), float(high[0]), float(high[2])

    def places(self, box: Extent, lattice: Lattice) -> Places:
        least, most = (box[0], -math.inf, box[1]), (box[2], math.inf, box[3])
        near = self._tree.find(touching(least, most))
        facing = np.abs(self._normals[near]).argmax(axis=1)
        plane = np.array([(2, 1), (0, 2), (0, 1)])[facing]
        low, high = np.maximum(self._low[near], least), np.minimum(self._high[near], most)
        first, counts = lattice.span(*(np.take_along_axis(it, plane, 1) for it in (low, high)))
        own, step = ranges(0, counts.prod(axis=1))
        j, i = np.divmod(step, counts[own, 0])
        i, j = i + first[own, 0], j + first[own, 1]
        hashes, u, v = lattice.points(i, j)

        flat = np.take_along_axis(self._corners[near], plane[:, None], 2)
        (ax, ay), (bx, by) = (flat[:, 1] - flat[:, 0])[own].T, (flat[:, 2] - flat[:, 0])[own].T
        du, dv, area = u - flat[own, 0, 0], v - flat[own, 0, 1], ax * by - ay * bx
        second, third = (du * by - dv * bx) / area, (dv * ax - du * ay) / area
        weights = np.stack([1 - second - third, second, third], axis=1)
        inside = np.flatnonzero(weights.min(axis=1, initial=0) >= -1e-9)
        own, triangles = own[inside], near[own[inside]]
        points = np.einsum("nc,nck->nk", weights[inside], self._corners[triangles])
        # Sheets above one another differ by their depth. An edge's two triangles give one place.
        depths = np.round(20 * points[np.arange(len(own)), facing[own]]).astype(np.int64)
        cells = np.column_stack([i[inside], j[inside], 3 * depths + facing[own]])
        places = Places(cells, hashes[inside], points, self._normals[triangles])
        return places.where(np.unique(cells, axis=0, return_index=True)[1])

    def settled(self, places: Places) -> Places:
        return places

    def carries(self, places: Places, _roots: Floats) -> Flags:
        return np.ones(len(places), bool)

    def gaps(self, places: Places, ups: Floats, roots: Floats) -> Floats:
        return _flat_gaps(places, ups, roots)


def _flat_gaps(places: Places, ups: Floats, roots: Floats) -> Floats:
    """As if the floor went on as it is at each place."""
    cosines = np.einsum("ni,ni->n", ups, places.normals).clip(-1, 1)
    return roots * np.sqrt(1 - cosines**2) / np.maximum(places.normals[:, 1], 0.5)

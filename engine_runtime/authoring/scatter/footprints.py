"""The ground that props cover, seen from above: under a roof as much as under a crate."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine_runtime.authoring.relief import mesh_cover
from engine_runtime.collision.bounds_tree import BoundsTree, touching
from engine_runtime.collision.mesh_file import TriangleMesh
from engine_runtime.collision.patch import face_normals
from engine_runtime.geometry.point_cells import near_pairs
from engine_runtime.geometry.ranges import ranges
from engine_runtime.geometry.spatial_index import Extent
from engine_runtime.ground.grid import Grid
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats

from .places import Flags

_SMALL = 0.75  # A prop of at most this radius counts as a disc.
_FINEST, _MOST_CELLS = 0.125, 1024
_FLUSH = 0.005  # What rises no more than this over a place does not cover it.
_UPRIGHT = 0.25  # The sine of a lean that is passed over.
_ALL = 0.9  # A prop that covers so much of an area is its floor, its ceiling or its sky.


@dataclass(frozen=True, eq=False)
class Footprint:
    tops: Floats  # The greatest height within reach of each node, by row and column.
    corner: Floats  # The [x, z] of the first node.
    cell: float

    def at(self, points: Floats) -> Floats:
        """The rim is empty, and so stands for all that lies beyond it."""
        i, j = ((points - self.corner) / self.cell + 0.5).T
        rows, columns = self.tops.shape
        return self.tops[j.clip(0, rows - 1).astype(int), i.clip(0, columns - 1).astype(int)]


type Footprints = dict[tuple[TriangleMesh, bytes, float], Footprint]


class PropCover:
    def __init__(
        self,
        props: Placements,
        meshes: Mapping[str, TriangleMesh],
        reach: float,
        area: Extent,
        known: Footprints,
    ) -> None:
        """What stands within `reach` of a prop is covered too. `known` is filled for next time."""
        self._props, self._meshes, self._reach, self._known = props, meshes, reach, known
        low, high = np.zeros((2, len(props), 3))
        is_used = np.zeros(len(props), bool)
        for model, rows in props.rows_by_model().items():
            if mesh := meshes.get(model):
                middles = props.positions[rows] + props.bases[rows] @ np.mean(mesh.bounds, axis=0)
                halves = np.abs(props.bases[rows]) @ np.ptp(mesh.bounds, axis=0) / 2
                low[rows], high[rows], is_used[rows] = middles - halves, middles + halves, True
        self._low, self._high = low, high
        self._radii = np.hypot(*(high - low)[:, ::2].T) / 2
        is_used &= self._radii > 0
        overlaps = np.minimum(high[:, ::2], area[2:]) - np.maximum(low[:, ::2], area[:2])
        whole = _ALL * (area[2] - area[0]) * (area[3] - area[1])
        for row in np.flatnonzero(is_used & (overlaps.clip(0).prod(axis=1) >= whole)).tolist():
            x, z = np.meshgrid(*np.linspace(area[:2], area[2:], 24)[1:-1].T)
            tops = self._tops(row, np.column_stack([x.ravel(), z.ravel()]))
            is_used[row] = np.isfinite(tops).mean() < _ALL
        self._rows = np.flatnonzero(is_used)
        self._tree = BoundsTree(low[is_used] - reach, high[is_used] + reach)

    def covers(self, points: Floats) -> Flags:
        is_covered, flat = np.zeros(len(points), bool), points[:, ::2]
        if not (len(points) and len(self._rows)):
            return is_covered
        (x, y, z), reach = points.T, self._reach
        box = (x.min(), y.min(), z.min()), (x.max(), math.inf, z.max())
        near = self._rows[self._tree.find(touching(*box))]
        small = near[self._radii[near] <= _SMALL]
        middles = (self._low[small] + self._high[small])[:, ::2] / 2
        prop, place = near_pairs(flat, middles, _SMALL + reach)
        is_close = np.hypot(*(flat[place] - middles[prop]).T) < self._radii[small[prop]] + reach
        is_covered[place[is_close & (self._high[small[prop], 1] > y[place] + _FLUSH)]] = True
        for row in near[self._radii[near] > _SMALL].tolist():
            low, high = self._low[row] - reach, self._high[row] + reach
            own = np.flatnonzero((x >= low[0]) & (x <= high[0]) & (z >= low[2]) & (z <= high[2]))
            if len(own):
                is_covered[own] |= self._tops(row, flat[own]) > y[own] + _FLUSH
        return is_covered

    def _tops(self, row: int, points: Floats) -> Floats:
        """Copies that are upright and of about one size share a footprint."""
        position, basis = self._props.positions[row], self._props.bases[row]
        offsets, sizes, level = (
            points - position[::2],
            np.linalg.norm(basis, axis=0),
            basis[::2, ::2],
        )
        is_upright = basis[1, 1] > 0 and (np.abs(basis[1, ::2]) < _UPRIGHT * sizes[::2]).all()
        if is_upright and abs(np.linalg.det(level)) > 1e-12:
            steps = 2 ** (np.floor(4 * np.log2(sizes[::2]) + 1e-6) / 4)
            shape, rise = np.diag([steps[0], 1, steps[1]]), basis[1, 1]
            offsets = np.inner(offsets, np.linalg.inv(level)) * steps
        else:
            shape, rise = basis, 1.0
        mesh = self._meshes[self._props.models[row]]
        if (key := (mesh, shape.tobytes(), self._reach)) not in self._known:
            self._known[key] = _footprint(np.inner(mesh.corners(), shape), self._reach)
        return position[1] + rise * self._known[key].at(offsets)


def _footprint(corners: Floats, reach: float) -> Footprint:
    low, high = corners.min(axis=(0, 1))[::2], corners.max(axis=(0, 1))[::2]
    cell = max(_FINEST, float((high - low).max()) / _MOST_CELLS, reach / 10)
    grown = math.ceil(reach / cell + 0.5)
    columns, rows = (np.ceil((high - low) / cell).astype(int) + 2 * grown + 4).tolist()
    grid, middle = Grid(columns * cell, rows * cell, columns, rows), (low + high) / 2
    corners = corners - (middle[0], 0, middle[1])
    tops = mesh_cover(grid, corners, np.zeros((rows + 1, columns + 1))).heights
    tops[np.isnan(tops)] = -np.inf
    # A wall has no area from above, and a small triangle may lie between the nodes.
    normals = face_normals(corners)
    walls = corners[np.abs(normals[:, 1]) < 0.5 * np.linalg.norm(normals, axis=1)]
    starts, ways = walls.reshape(-1, 3), (np.roll(walls, 1, axis=1) - walls).reshape(-1, 3)
    counts = (np.hypot(ways[:, 0], ways[:, 2]) / cell).astype(np.int64)
    edge, step = ranges(1, counts)
    along = starts[edge] + ways[edge] * (step / (counts[edge] + 1))[:, None]
    x, y, z = np.concatenate([corners.reshape(-1, 3), along]).T
    u, v = grid.nodes_at(x, z)
    np.maximum.at(tops, (np.round(v).astype(int), np.round(u).astype(int)), y)
    for turn in range(grown):  # By squares and crosses in turn, which is nearly round.
        source = tops.copy()
        for axis in (0, 1):
            for way in (1, -1):
                np.maximum(tops, np.roll(source, way, axis), out=tops)
            source = source if turn % 2 else tops.copy()
    return Footprint(tops, middle - (grid.width / 2, grid.depth / 2), cell)

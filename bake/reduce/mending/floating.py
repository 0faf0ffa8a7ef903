"""Joins a part to its neighbour again when what held it, such as a tank's legs, has gone."""

from functools import cached_property

import numpy as np

from bake.geometry.arrays import Array, components, equal_rows, join
from bake.geometry.closest import TriangleTree
from bake.geometry.mesh import Mesh, dense_points, interpolate

from .sights import Sights

_CELLS = 200  # Across the model. Pieces that share a cell touch.
_MOST_POINTS = 1_000_000
_ROUNDS = 3


class Contacts:
    def __init__(self, sights: Sights) -> None:
        self._sights = sights
        sparsest = np.sqrt(4 * sights.source.areas().sum() / _MOST_POINTS)
        self._cell = max(sights.views.span / _CELLS, sparsest)

    def steps(self, mesh: Mesh, points: Array, triangles: Array, is_free: Array) -> Array:
        """How to move `points`, which `triangles` join as `mesh` does its vertices."""
        moved, groups = points.copy(), None
        for _ in range(_ROUNDS):
            clusters = self._clusters(moved, triangles, self._cell)
            if not np.ptp(clusters):
                break
            groups = self._groups[self._sights.pieces_of(mesh)] if groups is None else groups
            areas, is_whole = np.bincount(clusters, mesh.areas()), True
            first = equal_rows([groups, clusters])[0]
            for group in np.flatnonzero(np.bincount(groups[first]) > 1):
                members = groups == group
                held = members & (clusters == clusters[members][areas[clusters[members]].argmax()])
                loose = members & ~held
                _reach(moved, triangles[held], triangles[loose], clusters[loose], is_free)
                is_whole = False
            if is_whole:
                break
        return moved - points

    @cached_property
    def _groups(self) -> Array:
        """For each piece of the source, a number shared by all those that hold together."""
        source, pieces = self._sights.source, self._sights.context.attribute_weights.pieces
        points = equal_rows([source.positions])[1]
        positions = np.zeros((points.max() + 1, 3), np.float32)
        positions[points] = source.positions
        clusters = self._clusters(positions, points[source.triangles], self._cell)
        groups = np.arange(pieces.max() + 1) + clusters.max() + 1
        groups[self._sights.pieces_of(source)] = clusters
        return groups

    @staticmethod
    def _clusters(points: Array, triangles: Array, cell: float) -> Array:
        """For each triangle."""
        pieces = components(triangles, len(points))[triangles[:, 0]]
        if not np.ptp(pieces):
            return pieces
        samples, owners = dense_points(points, triangles, 0.7 * cell)
        first, cells = equal_rows([np.floor(samples / cell)])
        return join(pieces.max() + 1, pieces[owners], pieces[owners[first[cells]]])[pieces]


def _reach(points: Array, held: Array, loose: Array, clusters: Array, is_free: Array) -> None:
    """Move the nearest corner of each loose cluster on to what is held. Far ones wait a round."""
    corners, first = np.unique(loose, return_index=True)
    corners, owners = corners[is_free[corners]], clusters[first // 3][is_free[corners]]
    if len(corners):
        gaps, nearest, weights = TriangleTree(points, held).closest(points[corners])
        order = np.argsort(gaps, kind="stable")
        rows = order[np.unique(owners[order], return_index=True)[1]]
        rows = rows[gaps[rows] <= 2 * np.median(gaps[rows])]
        points[corners[rows]] = interpolate(points, held[nearest[rows]], weights[rows])

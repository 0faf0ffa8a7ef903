"""Joins a part to its neighbour again when what held it, such as a tank's legs, has gone."""

from functools import cached_property

import numpy as np

from bake.geometry.arrays import Array, components, equal_rows, face_normals, join, length
from bake.geometry.closest import TriangleTree
from bake.geometry.mesh import dense_points, interpolate

from .sights import Sights

_CELLS = 200  # Across the model. Pieces that share a cell touch.
_MOST_POINTS = 1_000_000
_ROUNDS = 3
_FURTHEST = 0.15  # Of the model's size. A longer spike would look worse than the gap.


class Contacts:
    def __init__(self, sights: Sights) -> None:
        self._sights = sights
        sparsest = np.sqrt(4 * sights.source.areas().sum() / _MOST_POINTS)
        self._cell = max(sights.views.span / _CELLS, sparsest)

    def joined(self, points: Array, triangles: Array, is_free: Array) -> Array:
        """The points, with a corner of each part that has come loose moved to what held it."""
        points = points.copy()
        for _ in range(_ROUNDS):
            clusters = self._clusters(points, triangles, self._cell)
            if not np.ptp(clusters):
                break
            areas = length(face_normals(points, triangles))
            order = np.argsort(-areas, kind="stable")
            names, largest = np.unique(clusters[order], return_index=True)
            groups = self._groups_at(points[triangles[order[largest]]].mean(axis=1))
            sizes, broken = np.bincount(clusters, areas), np.flatnonzero(np.bincount(groups) > 1)
            for own in (names[groups == group] for group in broken):
                held = clusters == own[sizes[own].argmax()]
                loose = np.isin(clusters, own) & ~held
                self._reach(points, triangles[held], triangles[loose], clusters[loose], is_free)
            if not len(broken):
                break
        return points

    def _groups_at(self, points: Array) -> Array:
        """A number shared by all of the source that holds together."""
        tree, groups = self._source
        return groups[tree.closest(points)[1]]

    @cached_property
    def _source(self) -> tuple[TriangleTree, Array]:
        source = self._sights.source
        first, point = equal_rows([source.positions])
        groups = self._clusters(source.positions[first], point[source.triangles], self._cell)
        return TriangleTree(source.positions, source.triangles), groups

    @staticmethod
    def _clusters(points: Array, triangles: Array, cell: float) -> Array:
        """For each triangle."""
        pieces = components(triangles, len(points))[triangles[:, 0]]
        if not np.ptp(pieces):
            return pieces
        samples, owners = dense_points(points, triangles, 0.7 * cell)
        first, cells = equal_rows([np.floor(samples / cell)])
        return join(pieces.max() + 1, pieces[owners], pieces[owners[first[cells]]])[pieces]

    def _reach(
        self, points: Array, held: Array, loose: Array, clusters: Array, is_free: Array
    ) -> None:
        """Move each loose cluster's nearest corner on to what is held. Far ones wait a round."""
        corners, first = np.unique(loose, return_index=True)
        corners, owners = corners[is_free[corners]], clusters[first // 3][is_free[corners]]
        if len(corners):
            gaps, nearest, weights = TriangleTree(points, held).closest(points[corners])
            order = np.argsort(gaps, kind="stable")
            rows = order[np.unique(owners[order], return_index=True)[1]]
            rows = rows[
                gaps[rows] <= min(2 * np.median(gaps[rows]), _FURTHEST * self._sights.views.span)
            ]
            points[corners[rows]] = interpolate(points, held[nearest[rows]], weights[rows])

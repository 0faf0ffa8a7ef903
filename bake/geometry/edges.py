"""The edges of a triangle mesh."""

import numpy as np

from .arrays import Array

NEXT, LAST = [1, 2, 0], [2, 0, 1]  # The other corners of a triangle.


class Edges:
    def __init__(self, triangles: Array, points: int) -> None:
        start, end = triangles.ravel(), triangles[:, NEXT].ravel()
        keys = np.minimum(start, end) * points + np.maximum(start, end)
        self.keys, self.at_corner = np.unique(keys, return_inverse=True)
        self.a, self.b = np.divmod(self.keys, points)
        self.fan = np.bincount(start, minlength=points)  # Triangles round each point.

    def corners(self, rows: Array) -> tuple[Array, Array]:
        """The corners at which these edges start, and each one's index in `rows`."""
        index = np.full(len(self.keys), -1)
        index[rows] = np.arange(len(rows))
        corners = np.flatnonzero(index[self.at_corner] >= 0)
        return corners, index[self.at_corner[corners]]

    def apart(self, rows: Array) -> Array:
        """Of these edges, cheapest first, a set in which none touches or neighbours another."""
        chosen = np.zeros(len(rows), bool)
        a, b, open_ranks = self.a[rows], self.b[rows], np.arange(len(rows))

        def lowest_nearby(ranks: Array) -> Array:
            own = np.full(len(self.fan), len(rows))
            np.minimum.at(own, np.concatenate([a[ranks], b[ranks]]), np.tile(ranks, 2))
            nearby = own.copy()
            np.minimum.at(nearby, self.a, own[self.b])
            np.minimum.at(nearby, self.b, own[self.a])
            return np.minimum(nearby[a[open_ranks]], nearby[b[open_ranks]])

        for _ in range(3):
            winners = open_ranks[lowest_nearby(open_ranks) == open_ranks]
            chosen[winners] = True
            open_ranks = open_ranks[lowest_nearby(winners) == len(rows)]
        return rows[chosen]

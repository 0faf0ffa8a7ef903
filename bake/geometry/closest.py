"""Exact closest points on a triangle mesh, for many points at once.

A tree of boxes is searched one tier at a time for all points together. Arrays are laid out
axis first, so that NumPy always runs along contiguous rows.
"""

import numpy as np

from .arrays import Array

_BRANCHES = 4
_POINTS_AT_ONCE = 4096
_BOXES_AT_ONCE = 16_384  # So that they stay in the processor's cache.
_EMPTY = np.repeat([1e18, -1e18, 1e18], 3).astype(np.float32)[:, None]
_PAIRS_AT_ONCE = 500_000
_SPLIT_UP_TO = 150_000  # Larger meshes get a tree that is looser but quicker to build.


class TriangleTree:
    def __init__(self, positions: Array, triangles: Array, order: Array | None = None) -> None:
        """`order` reuses the grouping of an earlier tree over the same triangles."""
        self._positions = np.ascontiguousarray(positions.T, np.float32)
        self._triangles = np.ascontiguousarray(triangles.T, np.int32)
        if order is None and len(triangles) > _SPLIT_UP_TO:
            order = _morton_order(self._positions, self._triangles[0])
        elif order is None:
            order = median_order(
                self._positions.take(self._triangles, axis=1).sum(axis=1), _BRANCHES
            )
        self.order: Array = order
        # Each box is its low corner, its high corner, and one point of the surface inside it.
        boxes = np.empty((9, len(order)), np.float32)
        for start in range(0, len(order), _BOXES_AT_ONCE):
            rows = slice(start, start + _BOXES_AT_ONCE)
            corners = triangles.take(order[rows], axis=0).T.astype(np.intp, order="C")
            for axis, values in enumerate(self._positions):
                a, b, c = values.take(corners)
                np.minimum(np.minimum(a, b), c, out=boxes[axis, rows])
                np.maximum(np.maximum(a, b), c, out=boxes[axis + 3, rows])
                boxes[axis + 6, rows] = (a + b + c) / 3
        self._tiers: list[Array] = []
        while not self._tiers or boxes.shape[1] > 1:
            if spare := -boxes.shape[1] % _BRANCHES:
                boxes = np.hstack([boxes, np.repeat(_EMPTY, spare, axis=1)])
            children = boxes.reshape(9, -1, _BRANCHES)
            self._tiers.insert(0, children)
            a, b, c, d = children.transpose(2, 0, 1)
            boxes = np.empty(a.shape, np.float32)
            np.minimum(np.minimum(a[:3], b[:3]), np.minimum(c[:3], d[:3]), out=boxes[:3])
            np.maximum(np.maximum(a[3:6], b[3:6]), np.maximum(c[3:6], d[3:6]), out=boxes[3:6])
            boxes[6:] = np.where(c[6:] < 1e18, c[6:], a[6:])

    def closest(self, points: Array, guess: Array | None = None) -> tuple[Array, Array, Array]:
        """For each point: the distance, the triangle, and barycentric weights in it.

        A good `guess` at each triangle makes the search quicker, never different.
        """
        columns = np.ascontiguousarray(points.T, np.float32)
        found = np.zeros(len(points), np.intp)
        for start in range(0, len(points), _POINTS_AT_ONCE):
            rows = slice(start, start + _POINTS_AT_ONCE)
            found[rows] = self._search(columns[:, rows], None if guess is None else guess[rows])
        squared, v, w = self._project(columns, found)
        return np.sqrt(squared), found, np.stack([1 - v - w, v, w], axis=1)

    def _search(self, points: Array, guess: Array | None) -> Array:
        count = points.shape[1]
        best = np.zeros(count, np.intp) if guess is None else guess.copy()
        least = self._project(points, best)[0]
        reach = least.copy()
        asker, box = np.arange(count), np.zeros(count, np.intp)
        for tier in self._tiers:
            if len(asker) > _PAIRS_AT_ONCE and count > 1:
                halves = np.array_split(np.arange(count), 2)
                return np.concatenate([self._search(points[:, h], best[h]) for h in halves])
            point = points.take(asker, axis=1)[:, None]
            children = tier[: 9 if guess is None else 6].take(box, axis=1).transpose(0, 2, 1).copy()
            if guess is None:
                children[6:] -= point
                np.minimum.at(reach, asker, _square(children[6:]).min(axis=0))
            low, high = children[:3], children[3:6]
            low -= point
            np.subtract(point, high, out=high)
            gap = _square(np.maximum(np.maximum(low, high, out=low), 0, out=low))
            branch, pair = np.nonzero(gap <= reach[asker] * np.float32(1.0001))
            asker, box = asker[pair], box[pair] * _BRANCHES + branch

        triangle, gap = self.order[box], gap[branch, pair]
        if guess is None:  # Try the nearest boxes first; what they give rules out most others.
            nearest = np.full(count, np.inf, np.float32)
            np.minimum.at(nearest, asker, gap)
            first = gap == nearest[asker]
            self._improve(points, asker[first], triangle[first], best, least)
            rest = ~first & (gap < least[asker])
        else:
            rest = triangle != best[asker]
        self._improve(points, asker[rest], triangle[rest], best, least)
        return best

    def _improve(
        self, points: Array, asker: Array, triangle: Array, best: Array, least: Array
    ) -> None:
        squared = self._project(points.take(asker, axis=1), triangle)[0]
        np.minimum.at(least, asker, squared)
        wins = squared == least[asker]
        best[asker[wins]] = triangle[wins]

    def _project(self, points: Array, triangle: Array) -> tuple[Array, Array, Array]:
        """Each point's squared distance to its triangle, and the last two corners' weights."""
        a, b, c = (self._positions.take(corner[triangle], axis=1) for corner in self._triangles)
        p, b, c = points - a, b - a, c - a
        bb, bc, cc, pb, pc = _square(b), _dot(b, c), _square(c), _dot(p, b), _dot(p, c)
        with np.errstate(all="ignore"):
            # Cross products keep their precision on slivers, where bb·cc − bc² does not.
            normal = _cross(b, c)
            across = _cross(p, normal) / _square(normal)
            v, w = -_dot(across, c), _dot(across, b)
            inside = (v >= 0) & (w >= 0) & (v + w <= 1)
            # Outside, the nearest of the three edges. fmax turns the NaN of a point edge into 0.
            on_b, on_c = np.fmin(np.fmax(pb / bb, 0), 1), np.fmin(np.fmax(pc / cc, 0), 1)
            on_far = np.fmin(np.fmax((pc - pb - bc + bb) / _square(c - b), 0), 1)
            least = np.where(inside, _square(p - v * b - w * c), np.inf)
        for edge_v, edge_w in ((on_b, 0), (0, on_c), (1 - on_far, on_far)):
            squared = _square(p - edge_v * b - edge_w * c)
            nearer = squared < least
            least = np.minimum(least, squared)
            v, w = np.where(nearer, edge_v, v), np.where(nearer, edge_w, w)
        return least, v, w


def _dot(a: Array, b: Array) -> Array:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _square(a: Array) -> Array:
    return _dot(a, a)


def _cross(a: Array, b: Array) -> Array:
    return np.stack([a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1))])


def _morton_order(positions: Array, vertices: Array) -> Array:
    """Of one vertex of each triangle."""
    low = positions.min(axis=1, keepdims=True)
    scale = 1023 / max(np.ptp(positions, axis=1).max(), 1e-30)
    cells = ((positions - low) * scale).astype(np.int16)
    spread = sum(((np.arange(1024) >> bit) & 1) << (3 * bit + 32) for bit in range(10))
    x, y, z = (np.take(spread << axis, cells[axis]) for axis in range(3))
    key = (x | y | z).take(vertices)
    key |= np.arange(len(key))
    key.sort()
    return key & 0xFFFFFFFF


def median_order(centres: Array, leaf: int) -> Array:
    """Halve each group across its longest axis, all groups at once, down to `leaf` members."""
    count = centres.shape[1]
    size = 1 << (count - 1).bit_length()
    order = np.arange(count)
    while size > leaf:
        starts = np.arange(0, count, size)
        spread = np.maximum.reduceat(centres, starts, 1) - np.minimum.reduceat(centres, starts, 1)
        keys = np.full(len(starts) * size, np.inf, np.float32)
        keys[:count] = centres[np.repeat(spread.argmax(axis=0), size)[:count], np.arange(count)]
        step = (np.argsort(keys.reshape(-1, size), axis=1) + starts[:, None]).ravel()[:count]
        order, centres, size = order[step], centres.take(step, axis=1), size // 2
    return order

"""Small array operations that many steps share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]


def dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Array) -> Array:
    """Each row scaled to length 1. Zero rows stay zero."""
    return vectors / np.maximum(length(vectors), 1e-30)[..., None]


def face_normals(positions: Array, triangles: Array) -> Array:
    """Each as long as twice its triangle's area."""
    a, b, c = (positions.take(triangles[:, corner], axis=0) for corner in range(3))
    b -= a
    c -= a
    return cross(b, c)


def cross(a: Array, b: Array) -> Array:
    """Of rows. Quicker than NumPy's."""
    result = np.empty(a.shape, np.result_type(a, b))
    for axis, (i, j) in enumerate(((1, 2), (2, 0), (0, 1))):
        result[:, axis] = a[:, i] * b[:, j] - a[:, j] * b[:, i]
    return result


def extent(points: Array) -> tuple[Array, Array]:
    """The lowest and highest value of each column. Much quicker than `min(axis=0)`."""
    return np.array([c.min() for c in points.T]), np.array([c.max() for c in points.T])


def sum_by(groups: Array, values: Array, count: int) -> Array:
    """The sum of the rows of `values` in each of `count` groups."""
    result = np.empty((count, values.shape[1]))
    for column in range(values.shape[1]):
        result[:, column] = np.bincount(groups, values[:, column], count)
    return result


def spans(counts: Array) -> tuple[Array, Array]:
    """For counts (2, 3): the owners (0, 0, 1, 1, 1) and the steps (0, 1, 0, 1, 2)."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def equal_rows(tables: Iterable[Array]) -> tuple[Array, Array]:
    """Group the rows that are equal in every table: each group's first row, each row's group.

    Rows are compared by a 64-bit hash. Groups keep the order of their first rows.
    """
    key: Any = np.uint64(0)
    for table in tables:
        for column in table.reshape(len(table), -1).T:
            if column.dtype.kind == "f":
                column = (column.astype(np.float32) + np.float32(0)).view(np.uint32)  # -0 is 0.
            key = key ^ column.astype(np.uint64)
            key *= np.uint64(0x9E3779B97F4A7C15)
            key ^= key >> np.uint64(29)
    order = np.argsort(key)
    key = key[order]
    starts = np.concatenate(([True], key[1:] != key[:-1]))
    if starts.all():
        return np.arange(len(key)), np.arange(len(key))
    leader = np.empty(len(key), np.intp)
    leader[order] = np.minimum.reduceat(order, np.flatnonzero(starts))[np.cumsum(starts) - 1]
    leads = leader == np.arange(len(key))
    return np.flatnonzero(leads), (np.cumsum(leads) - 1)[leader]


def join(count: int, first: Array, second: Array) -> Array:
    """The lowest member of each item's group, where `first[i]` and `second[i]` share a group."""
    root = np.arange(count)
    while True:
        a, b = root[first], root[second]
        apart = a != b
        if not apart.any():
            return root
        first, second, a, b = first[apart], second[apart], a[apart], b[apart]
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(above := root[root], root):
            root = above


def components(triangles: Array, vertex_count: int) -> Array:
    """A number from 0 up for each vertex's connected piece."""
    root = join(vertex_count, triangles[:, :2].ravel(), triangles[:, 1:].ravel())
    return (np.cumsum(root == np.arange(vertex_count)) - 1)[root]


def border_vertices(triangles: Array, vertex_count: int) -> Array:
    """Whether each vertex ends an edge that only one triangle uses."""
    a, b = triangles.ravel().astype(np.int64), triangles[:, [1, 2, 0]].ravel()
    edges, uses = np.unique(np.minimum(a, b) * vertex_count + np.maximum(a, b), return_counts=True)
    border = np.zeros(vertex_count, bool)
    border[np.concatenate(np.divmod(edges[uses == 1], vertex_count))] = True
    return border

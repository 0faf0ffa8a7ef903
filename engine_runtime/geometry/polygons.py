"""A closed outline of [x, z] points on the ground."""

import numpy as np
from numpy.typing import NDArray

from engine_runtime.records import Floats

from .polyline_set import PolylineSet


def is_inside(outline: Floats, x: Floats, z: Floats) -> NDArray[np.bool_]:
    """The even-odd rule. Sorting by z gives each edge just the points that it can cross."""
    order = np.argsort(z)
    x, z, inside = x[order], z[order], np.zeros(len(z), dtype=bool)
    corners = outline.tolist()
    for (ax, az), (bx, bz) in zip(corners, corners[-1:] + corners[:-1], strict=True):
        run = slice(*np.searchsorted(z, sorted((az, bz))))
        inside[run] ^= x[run] < (bx - ax) * (z[run] - az) / (bz - az) + ax
    return inside[np.argsort(order)]


def signed_distances(outline: Floats, x: Floats, z: Floats, reach: float) -> Floats:
    """Below zero inside, and no more than `reach` either way. The outline ends at its start."""
    distances, hits = np.full(len(x), float(reach)), PolylineSet([outline], [reach]).hits(x, z)
    distances[hits.point] = hits.distance
    (left, top), (right, bottom) = outline.min(axis=0), outline.max(axis=0)
    if len(near := np.flatnonzero((x >= left) & (x <= right) & (z >= top) & (z <= bottom))):
        distances[near[is_inside(outline, x[near], z[near])]] *= -1
    return distances

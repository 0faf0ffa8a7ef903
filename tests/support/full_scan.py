"""The nearest-point search without its index, to compare the index with."""

from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from engine_runtime.geometry.polyline_set import Hits, PolylineSet


def full_scan(lines, x, z):
    """Every segment is measured from every point."""
    rows = [np.empty((0, 5))]
    for line, reach in enumerate(lines.reaches):
        best = np.full((len(x), 3), np.inf)
        for segment in np.flatnonzero(lines.line == line):
            ax, az, ex, ez = (column[segment] for column in (lines.x, lines.z, lines.dx, lines.dz))
            t = np.clip(((x - ax) * ex + (z - az) * ez) / (ex * ex + ez * ez or np.inf), 0, 1)
            dx, dz = x - (ax + ex * t), z - (az + ez * t)
            distance = np.sqrt(dx * dx + dz * dz)
            at = np.flatnonzero(distance < best[:, 2])
            best[at, 0], best[at, 1], best[at, 2] = segment, t[at], distance[at]
        at = np.flatnonzero((best[:, 2] <= reach) & np.isfinite(best[:, 2]))
        rows.append(np.column_stack([at, np.full(len(at), line), best[at]]))
    table = np.concatenate(rows)
    table = table[np.argsort(table[:, 0], kind="stable")]
    return Hits(*table[:, :3].T.astype(np.intp), *table[:, 3:].T)


@contextmanager
def scanning_everything():
    with patch.object(PolylineSet, "hits", full_scan):
        yield

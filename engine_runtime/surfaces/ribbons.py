"""The engine's ribbons along a path, its dashes and its rounded corners."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from engine_runtime.geometry.polyline import arc_lengths, points_at
from engine_runtime.ground.profiles import HeightField
from engine_runtime.records import Floats, Point2

type Triangles = NDArray[np.int32]


def ribbon(
    path: Sequence[Point2],
    width: float,
    ground: HeightField,
    *,
    elevation: float = 0.06,
    longest: float = 4.0,
) -> tuple[Floats, Triangles]:
    """Positions and triangles. As the engine's do, the triangles face down."""
    x, z = np.array(ribbon_edges(path, width, longest), dtype=np.float64).reshape(-1, 2).T
    return np.stack([x, ground(x, z) + elevation, z], axis=1), _quads(np.arange(0, len(x) - 2, 2))


def straight_ribbons(pieces: Floats, width: float, *, parts: int) -> tuple[Floats, Triangles]:
    """Many at once, from ends shaped (n, 2, 2): [x, z] points, and triangles that face up."""
    along = np.diff(pieces, axis=1)
    across = (
        along[..., ::-1] * (-1, 1) / np.maximum(np.linalg.norm(along, axis=2), 1e-12)[..., None]
    )
    stations = pieces[:, :1] + along * np.linspace(0, 1, parts + 1)[:, None]
    points = np.stack([stations + across * width / 2, stations - across * width / 2], axis=2)
    firsts = 2 * ((parts + 1) * np.arange(len(pieces))[:, None] + np.arange(parts))
    return points.reshape(-1, 2), _quads(firsts.ravel())[:, ::-1]


def ribbon_edges(path: Sequence[Point2], width: float, longest: float) -> list[Point2]:
    """The + edge and the - edge at each station in turn."""
    if len(path) < 2 or width <= 0:
        return []
    # As complex numbers x + iz, for which the rules' perp is a product with i.
    stations = [complex(*path[0])]
    for start, end in pairwise(complex(*point) for point in path):
        parts = max(1, math.ceil(abs(end - start) / longest))
        stations += [start + (end - start) * (part / parts) for part in range(1, parts + 1)]

    edges: list[complex] = []
    for before, here, after in zip(
        stations[:1] + stations[:-1], stations, stations[1:] + stations[-1:], strict=True
    ):
        tangent = _unit(after - before)
        is_corner = abs(here - before) > 1e-12 and abs(after - here) > 1e-12
        into, out = _unit(here - before), _unit(after - here)
        turn = _dot(into * 1j, out) if is_corner else 0.0
        for side in (1, -1):
            edge = here + side * width / 2 * tangent * 1j
            if side * turn > 1e-9:
                if (spread := 1 + _dot(into, out)) > 1e-6:
                    edge = here + side * width / 2 * (into + out) * 1j / spread
                is_behind = _dot(edge - edges[-2], tangent) <= 1e-9
                if is_behind or side * _dot(edge - here, tangent * 1j) <= 1e-9:
                    edge = edges[-2]
            edges.append(edge)
    return [(edge.real, edge.imag) for edge in edges]


def dashes(path: Floats, dash: float, gap: float) -> Floats:
    """Straight pieces, shaped (n, 2, 2)."""
    if len(path) < 2 or dash <= 0 or gap < 0:
        return np.empty((0, 2, 2))
    total = arc_lengths(path)[-1]
    starts = np.arange(math.ceil(total / (dash + gap))) * (dash + gap)
    ends = np.minimum(starts + dash, total)
    whole = np.logical_and.accumulate(ends - starts >= 1e-6)
    return points_at(path, np.stack([starts, ends], axis=1)[whole])


def rounded_corners(path: Sequence[Point2], radius: float, steps: int) -> list[Point2]:
    if len(path) < 3 or radius <= 0:
        return list(path)
    points = [complex(*point) for point in path]
    rounded = points[:1]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        back = min(radius, abs(before - corner) / 2, abs(after - corner) / 2)
        start, end = (corner + _unit(other - corner) * back for other in (before, after))
        for t in (step / steps for step in range(steps + 1)):
            rounded.append((1 - t) ** 2 * start + 2 * (1 - t) * t * corner + t * t * end)
    return [(point.real, point.imag) for point in rounded + points[-1:]]


def _quads(firsts: NDArray[np.intp]) -> Triangles:
    return np.add(firsts[:, None], (0, 1, 2, 1, 3, 2)).reshape(-1, 3).astype(np.int32)


def _unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 0j


def _dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag

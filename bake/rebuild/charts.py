"""Cuts a shape into charts: patches that can each be projected flat without overlapping."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bake.geometry.arrays import Array, dot, equal_rows, face_normals, join, length, sum_by, unit
from bake.geometry.edges import NEXT
from bake.geometry.views import axes_towards

from .shape import Shape

_STEEPEST = np.cos(np.radians(52))  # Between a chart's first triangle and any other.
_TURNS = np.radians(np.arange(0, 90, 7.5))


@dataclass(frozen=True)
class Charts:
    chart_of: Array  # For each triangle.
    axes: Array  # (charts, 3, 3). Rows: right, up, and the normal.
    lows: Array  # (charts, 2) The corner of each one's box, along right and up, in metres.
    sizes: Array  # The same box's width and height. None is higher than it is wide.

    @classmethod
    def of(cls, shape: Shape, chart_of: Array) -> Self:
        mesh, count = shape.mesh, chart_of.max() + 1
        normals = face_normals(mesh.positions * 1.0, mesh.triangles)
        axes = axes_towards(unit(sum_by(chart_of, normals, count)) + 1e-6)
        order = np.argsort(chart_of, kind="stable")
        starts = 3 * np.searchsorted(chart_of[order], np.arange(count))
        flat = np.einsum(
            "tij,tcj->tci", axes[chart_of[order], :2], mesh.positions[mesh.triangles[order]]
        )
        angles = np.append(_TURNS, _TURNS + np.pi / 2)
        along = flat.reshape(-1, 2) @ np.array([np.cos(angles), np.sin(angles)])
        lows, highs = np.minimum.reduceat(along, starts), np.maximum.reduceat(along, starts)
        lows, highs = (
            np.hstack([lows, -highs[:, : len(_TURNS)]]),
            np.hstack([highs, -lows[:, : len(_TURNS)]]),
        )
        widths, heights = (highs - lows)[:, : len(angles)], (highs - lows)[:, len(_TURNS) :]
        best = np.where(widths >= heights, widths * heights, np.inf).argmin(axis=1)
        cosine, sine = np.cos(angles[best, None]), np.sin(angles[best, None])
        right, up = cosine * axes[:, 0] + sine * axes[:, 1], cosine * axes[:, 1] - sine * axes[:, 0]
        box = np.arange(count)[:, None], best[:, None] + (0, len(_TURNS))
        return cls(
            chart_of, np.stack([right, up, axes[:, 2]], axis=1), lows[box], (highs - lows)[box]
        )


def grown_charts(shape: Shape) -> Array:
    """A chart for each triangle, the largest triangles' first. Each card is one."""
    mesh, cards = shape.mesh, shape.card_of
    normals = face_normals(mesh.positions * 1.0, mesh.triangles)
    order, normals = np.argsort(-length(normals), kind="stable"), unit(normals)
    neighbours: list[list[int]] = [[] for _ in order]
    for a, b in zip(*(side.tolist() for side in _neighbours(mesh.triangles)), strict=True):
        neighbours[a].append(b)
    charts, ways = np.where(cards < 0, -1, len(cards) + cards).tolist(), normals.tolist()
    for seed in order.tolist():
        if charts[seed] < 0:
            charts[seed], members, (x, y, z) = seed, [seed], ways[seed]
            for member in members:
                for other in neighbours[member]:
                    way = ways[other]
                    if charts[other] < 0 and x * way[0] + y * way[1] + z * way[2] > _STEEPEST:
                        charts[other] = seed
                        members.append(other)
    chart_of = equal_rows([np.array(charts)])[1]
    # A chart is projected along its mean normal, from which a few may have turned away.
    means = unit(sum_by(chart_of, normals * mesh.areas()[:, None], chart_of.max() + 1))
    is_turned = (dot(means[chart_of], normals) < 0.3) & (cards < 0)
    return split_off(shape, chart_of, is_turned, singly=True)


def split_off(shape: Shape, chart_of: Array, apart: Array, *, singly: bool) -> Array:
    """With these triangles in charts of their own: one each, or one for each patch of them."""
    a, b = _neighbours(shape.mesh.triangles)
    together = apart[a] & apart[b] & (chart_of[a] == chart_of[b]) & (not singly)
    patches = join(len(chart_of), a[together], b[together])
    return equal_rows([np.where(apart, len(chart_of) + patches, chart_of)])[1]


def _neighbours(triangles: Array) -> tuple[Array, Array]:
    """The pairs of triangles that run along one edge in opposite directions, both ways round."""
    count = int(triangles.max()) + 1
    starts, ends = triangles.ravel().astype(np.int64), triangles[:, NEXT].ravel().astype(np.int64)
    keys, wanted = starts * count + ends, ends * count + starts
    order = np.argsort(keys, kind="stable")
    found = order[np.searchsorted(keys[order], wanted).clip(0, len(keys) - 1)]
    corners = np.flatnonzero(keys[found] == wanted)
    return corners // 3, found[corners] // 3

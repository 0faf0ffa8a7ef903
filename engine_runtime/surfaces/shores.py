"""Streams, lakes and the terrain's water as one sheet, which is cut where it meets the ground."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine_runtime.geometry.blending import ease, mix, sat
from engine_runtime.geometry.clipping import split
from engine_runtime.geometry.polygons import signed_distances
from engine_runtime.geometry.polyline import sideways
from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.batches import flat
from engine_runtime.ground.grid import cell_triangles
from engine_runtime.level.environment import River
from engine_runtime.records import Floats

from .changes import Rect
from .terrain_mesh import TerrainMesh
from .water_mesh import water_surface

SEA = -1  # In place of a river's number.
_FADE = 0.7  # The depth over which it comes to its full colour.
_SPILL = 1.0  # How far beyond its banks it may lie. Where they do not hold it, it sinks there.
_MOUTH = 3.0  # How far before a lake a stream comes to rest.
_BLOCK = 8  # Deep, still water has one quad for so many cells each way.
_SLOWEST, _FASTEST, _SPEED_PER_SLOPE = 0.6, 2.5, 20.0


class _Sheet(NamedTuple):
    """At some points."""

    levels: Floats
    within: Floats  # How far each is inside the water that holds it best.
    flows: Floats
    owners: np.typing.NDArray[np.intp]


def reach_of(river: River, cell: float) -> Rect:
    return Rect.around(river.line.points, river.width / 2 + _SPILL + _MOUTH + 4 * cell)


class Shores:
    def __init__(self, rivers: Sequence[River], sea: float | None, mesh: TerrainMesh) -> None:
        self._sea, self._mesh, self._cell = sea, mesh, float(np.hypot(*mesh.grid.cell))
        self._rivers = [(n, it, reach_of(it, self._cell)) for n, it in enumerate(rivers) if it.form]

    def tile(self, columns: range, rows: range) -> dict[int, Surface]:
        """By the number of the river that each is a part of."""
        x, z = self._mesh.grid.axes(columns, rows)
        ground, box = (
            self._mesh.heights(columns, rows).ravel(),
            Rect(x.min(), z.min(), x.max(), z.max()),
        )
        near = [(number, river) for number, river, reach in self._rivers if reach.touches(box)]
        if not near and (self._sea is None or ground.min() >= self._sea):
            return {}
        x, z = flat(x, z)
        sheet = self._sheet(near, x, z)
        levels = ground + np.minimum(sheet.levels - ground, 2 * sheet.within)
        if self._sea is not None:
            sheet.flows[:] *= sat((levels - self._sea) / 0.1)[:, None]
            sheet.owners[levels <= self._sea] = SEA
            levels = np.maximum(levels, self._sea)
        depths = levels - ground
        nodes = np.column_stack([x, levels, z, depths, sheet.flows])
        triangles = _merged(nodes, sheet.owners, len(columns) - 1, len(rows) - 1)
        triangles = triangles[(depths[triangles] > 0).any(axis=1)]
        owners = sheet.owners[
            triangles[np.arange(len(triangles)), depths[triangles].argmax(axis=1)]
        ]
        return {it: _surface(nodes, triangles[owners == it]) for it in np.unique(owners).tolist()}

    def _sheet(self, rivers: list[tuple[int, River]], x: Floats, z: Floats) -> _Sheet:
        beyond = _SPILL + 2 * self._cell
        within, owners = np.full(len(x), -beyond), np.full(len(x), SEA)
        sums, weights = np.zeros((len(x), 3)), np.zeros(len(x))
        for number, river in (it for it in rivers if it[1].form == "stream"):
            lines = PolylineSet([river.line.points], [river.width / 2 + beyond])
            hits, values = lines.hits(x, z), _along(river)
            width, *rest = (lines.at_feet(hits, it) for it in values)
            at, inside = hits.point, width / 2 + _SPILL - hits.distance
            weight = np.maximum(inside + 2 * self._cell, 0.01) ** 4
            sums[at] += np.column_stack(rest) * weight[:, None]
            weights[at] += weight
            owners[at[inside > within[at]]], within[at] = number, np.maximum(within[at], inside)
        blended = sums / np.where(weights > 0, weights, 1)[:, None]
        for number, lake in (it for it in rivers if it[1].form == "lake"):
            outside = signed_distances(lake.line.points, x, z, reach := beyond + _MOUTH)
            at = np.flatnonzero(outside < reach)
            share = np.where(weights[at] > 0, ease(1 - outside[at] / _MOUTH), 1.0)
            blended[at] = mix(blended[at], np.array([lake.points[0][1], 0, 0]), share[:, None])
            inside = np.where(outside[at] <= 0, _SPILL - 4 * outside[at], _SPILL - outside[at])
            owners[at[(inside > within[at]) | (outside[at] <= 0)]] = number
            within[at], weights[at] = np.maximum(within[at], inside), 1
        return _Sheet(np.where(weights > 0, blended[:, 0], -1e9), within, blended[:, 1:], owners)


def _along(river: River) -> Floats:
    """Rows of its width, its level and its x and z speed, at each point."""
    points, along = np.array(river.points), river.line.along
    levels, way = points[:, 1], 1 if points[0, 1] >= points[-1, 1] else -1
    drops = np.interp(along - 3, along, levels) - np.interp(along + 3, along, levels)
    speeds = np.clip(_SLOWEST + np.abs(drops) / 6 * _SPEED_PER_SLOPE, 0, _FASTEST)
    speeds *= np.where(np.abs(drops) > 0.01, np.sign(drops), way)
    across_x, across_z = sideways(points).T
    widths = np.array(river.widths or [river.width] * len(points))
    return np.array([widths, levels, across_z * speeds, -across_x * speeds])


def _merged(
    nodes: Floats, owners: np.typing.NDArray[np.intp], columns: int, rows: int
) -> np.typing.NDArray[np.int32]:
    """The cells' triangles, with just two for each block that is deep and still."""
    triangles = cell_triangles(columns, rows).reshape(rows, columns, 2, 3)
    if min(columns, rows) < _BLOCK:
        return triangles.reshape(-1, 3)

    def blocks(values: np.typing.NDArray[Any]) -> np.typing.NDArray[Any]:
        grid, side = values.reshape(rows + 1, columns + 1), (_BLOCK + 1,) * 2
        return np.lib.stride_tricks.sliding_window_view(grid, side)[::_BLOCK, ::_BLOCK]

    is_calm = blocks((nodes[:, 3] >= _FADE) & ~nodes[:, 4:].any(axis=1)).all(axis=(2, 3))
    for values in (nodes[:, 1], owners):
        is_calm &= np.ptp(blocks(values), axis=(2, 3)) < 1e-6
    is_kept = np.ones((rows, columns), bool)
    is_kept[: rows - rows % _BLOCK, : columns - columns % _BLOCK] = np.kron(
        ~is_calm, np.ones((_BLOCK, _BLOCK), bool)
    )
    firsts = blocks(np.arange(len(nodes), dtype=np.int32))[is_calm][:, 0, 0]
    large = firsts[:, None, None] + triangles[0, 0] * _BLOCK
    return np.concatenate([triangles[is_kept], large]).reshape(-1, 3)


def _surface(nodes: Floats, triangles: np.typing.NDArray[np.int32]) -> Surface:
    is_whole = (nodes[triangles, 3] > 0).all(axis=1)
    corners = nodes[triangles[~is_whole]]
    rim = split(corners, -corners[..., 3]).inside.reshape(-1, nodes.shape[1])
    rim, numbers = np.unique(rim.round(6), axis=0, return_inverse=True)
    a, b, c = (numbers := numbers.reshape(-1, 3) + len(nodes)).T
    triangles = np.vstack([triangles[is_whole], numbers[(a != b) & (b != c) & (c != a)]])
    nodes = np.vstack([nodes, rim])
    whole = water_surface("Water", nodes[:, :3], triangles)
    opacity = 1 - (1 - sat(nodes[:, 3] / _FADE)) ** 2
    return whole.but(opacity=opacity, flow=nodes[:, 4:]).part(triangles)

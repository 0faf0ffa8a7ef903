"""A bridge's deck: a model to see, and boxes to stand on, since the ground has one height."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from engine_runtime.colour import hex_to_linear
from engine_runtime.geometry.polyline import arc_lengths, points_at, sideways, subdivided
from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.geometry.splines import as_tuples
from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.ground import Ground
from engine_runtime.level.models import Box
from engine_runtime.records import Floats, Point3
from engine_runtime.surfaces.ribbons import dashes

from .plan import Course, RoadSettings

_THICKNESS = 0.45
_RAIL_HEIGHT, _RAIL_WIDTH = 0.85, 0.3
_BOX = 0.5
_STEP = 0.04  # The boxes' tops are this far apart.
_PIER_SPACING = 12.0
_STONE, _TIMBER = "#9a968c", "#86643f"


@dataclass(frozen=True)
class Bridge:
    id: str
    settings: RoadSettings
    deck: tuple[Point3, ...]  # The top of its centre line.
    lowest: float  # Of the ground under it.

    @cached_property
    def origin(self) -> Point3:
        return self.deck[len(self.deck) // 2]

    @cached_property
    def surface(self) -> Surface:
        """About `origin`."""
        quads, colours = zip(*self._faces(), strict=True)
        corners = np.concatenate(quads).reshape(-1, 4, 3)
        normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
        first = np.arange(0, 4 * len(corners), 4)[:, None]
        return Surface(
            "Bridge",
            corners.reshape(-1, 3),
            (first + np.array([0, 1, 2, 0, 2, 3])).reshape(-1, 3).astype(np.int32),
            colors=np.repeat(
                list(map(hex_to_linear, colours)), [4 * len(q) for q in quads], axis=0
            ),
            normals=np.repeat(normals, 4, axis=0),
            roughness=0.85,
        )

    @cached_property
    def boxes(self) -> tuple[Box, ...]:
        """About `origin`, and square to the axes, as the engine's obstacles are."""
        line, half = self._line, self.settings.paved_width / 2
        low, high = line.min(axis=0) - half - _BOX, line.max(axis=0) + half + _BOX
        x, z = np.meshgrid(np.arange(low[0], high[0], _BOX), np.arange(low[2], high[2], _BOX))
        hits = PolylineSet([line[:, ::2]], [half + _BOX / 2]).hits(x.ravel(), z.ravel())
        tops = line[hits.segment, 1] + np.diff(line[:, 1])[hits.segment] * hits.t
        is_past = ((hits.segment == 0) & (hits.t == 0)) | (hits.segment + hits.t == len(line) - 1)
        # Neighbours in a row with the same top make one box.
        cells = np.stack(
            [hits.point - np.arange(len(tops)), np.round(tops / _STEP), is_past], axis=1
        )
        boxes, at = [], 0
        for (_, steps, past), run in groupby(cells.tolist()):
            count, first = len(list(run)), hits.point[at]
            at += count
            if not past:
                middle = x.flat[first] + (count - 1) * _BOX / 2, steps * _STEP, z.flat[first]
                boxes.append(_hanging_box(middle, count * _BOX, _THICKNESS, _BOX))
        for side in (-1, 1):
            rail = self._offset(side * (half + _RAIL_WIDTH / 2), _RAIL_HEIGHT)
            for top in points_at(rail, np.arange(0.2, arc_lengths(rail)[-1], 0.5)).tolist():
                boxes.append(_hanging_box(top, _RAIL_WIDTH, _RAIL_HEIGHT + _THICKNESS, _RAIL_WIDTH))
        return tuple(boxes)

    @cached_property
    def _line(self) -> Floats:
        return np.subtract(self.deck, self.origin)

    def _offset(self, across: float, up: float, line: Floats | None = None) -> Floats:
        moved = (self._line if line is None else line).copy()
        moved[:, ::2] += sideways(moved) * across
        moved[:, 1] += up
        return moved

    def _faces(self) -> Iterator[tuple[Floats, str]]:
        settings = self.settings
        half, edge = settings.width / 2, settings.paved_width / 2
        body = _STONE if settings.use_surface else _TIMBER
        yield from self._beam(
            -half, half, -_THICKNESS, 0, settings.color if settings.use_surface else body
        )
        for side in (-1, 1):
            if edge > half:
                inner, outer = sorted((side * half, side * edge))
                yield from self._beam(inner, outer, -_THICKNESS, 0.04, settings.sidewalk_color)
            inner, outer = sorted((side * edge, side * (edge + _RAIL_WIDTH)))
            yield from self._beam(inner, outer, -_THICKNESS - 0.15, _RAIL_HEIGHT, body)
        total = arc_lengths(self._line)[-1]
        for place in np.linspace(0, total, round(total / _PIER_SPACING) + 2)[1:-1]:
            pier = points_at(self._line, [place - 0.4, place + 0.4])
            foot = self.lowest - self.origin[1] - pier[0, 1] - 0.5
            yield from self._beam(-0.8 * edge, 0.8 * edge, min(foot, -1), -0.3, body, pier)
        if settings.use_surface and settings.use_markings:
            wide = max(0.125, 0.035 * half)
            for start in np.arange(len(dashes(self._line[:, ::2], 3.2, 4.0))) * 7.2:
                dash = points_at(self._line, np.linspace(start, start + 3.2, 4) + 2)
                yield from self._beam(-wide, wide, 0, 0.03, settings.marking_color, dash)

    def _beam(
        self,
        left: float,
        right: float,
        bottom: float,
        top: float,
        colour: str,
        line: Floats | None = None,
    ) -> Iterator[tuple[Floats, str]]:
        """A rectangle drawn along the deck, as quads that face outward."""
        outline = (left, top), (right, top), (right, bottom), (left, bottom)
        edges = np.array([self._offset(across, up, line) for across, up in outline])
        following = np.roll(edges, -1, axis=0)
        sides = [edges[:, :-1], following[:, :-1], following[:, 1:], edges[:, 1:]]
        yield np.stack(sides, axis=2).reshape(-1, 4, 3), colour
        yield np.array([edges[::-1, 0], edges[:, -1]]), colour


def span_bridge(identifier: str, course: Course, line: Floats, ground: Ground) -> Bridge:
    """The deck is a string pulled tight over the ground between its two ends."""
    settings, stations = course.settings, subdivided(line, 1.5)
    across = np.linspace(-0.5, 0.5, 5)[:, None, None] * settings.paved_width * sideways(stations)
    under = ground.heights_under_roads(*np.moveaxis(stations + across, 2, 0))
    clear = under.max(axis=0)
    clear[[0, -1]] = under[2, [0, -1]]
    # Level with the drawn road, which lies two elevations above the bare ground.
    rise = 2 * max(settings.elevation, 0.02) if settings.use_surface else 0.06
    heights = _upper_hull(arc_lengths(stations), clear) + rise
    deck = np.stack([stations[:, 0], heights, stations[:, 1]], axis=1).round(3)
    return Bridge(identifier, settings, as_tuples(deck), round(float(under.min()), 3))


def _upper_hull(along: Floats, heights: Floats) -> Floats:
    hull: list[tuple[float, float]] = []
    for x, y in zip(along.tolist(), heights.tolist(), strict=True):
        while len(hull) > 1:
            (ax, ay), (bx, by) = hull[-2:]
            if (by - ay) * (x - ax) > (y - ay) * (bx - ax):
                break
            hull.pop()
        hull.append((x, y))
    return np.interp(along, *np.array(hull).T)


def _hanging_box(top: Point3, width: float, height: float, depth: float) -> Box:
    x, y, z = (round(float(value), 3) for value in (top[0], top[1] - height / 2, top[2]))
    return Box(center=(x, y, z), half_extents=(width / 2, height / 2, depth / 2))

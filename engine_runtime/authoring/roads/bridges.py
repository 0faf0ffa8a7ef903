"""A bridge's deck: a model to see, and boxes to stand on, since the ground has one height."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from engine_runtime.authoring.plan import Course
from engine_runtime.geometry.polyline import arc_lengths, points_at, sideways, subdivided
from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.geometry.splines import as_tuples
from engine_runtime.ground.ground import Ground
from engine_runtime.level.models import Box
from engine_runtime.records import Floats, Point3

from .structures import STONE, THICKNESS, Faces, Structure, deck_rise, span_materials, span_settings
from .works import Spanned

_RAIL_HEIGHT, _RAIL_WIDTH = 0.85, 0.3
_BOX = 0.5
_STEP = 0.04  # The boxes' tops are this far apart.
_PIER_SPACING = 12.0
_TIMBER = "#86643f"


@dataclass(frozen=True)
class Bridge(Structure):
    lowest: float  # Of the ground under it.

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
                boxes.append(_hanging_box(middle, count * _BOX, THICKNESS, _BOX))
        for side in (-1, 1):
            rail = self._offset(side * (half + _RAIL_WIDTH / 2), _RAIL_HEIGHT)
            for top in points_at(rail, np.arange(0.2, arc_lengths(rail)[-1], 0.5)).tolist():
                boxes.append(_hanging_box(top, _RAIL_WIDTH, _RAIL_HEIGHT + THICKNESS, _RAIL_WIDTH))
        return tuple(boxes)

    def _faces(self) -> Faces:
        edge, body = self.settings.paved_width / 2, STONE if self.settings.use_surface else _TIMBER
        yield from self._roadway(body)
        for side in (-1, 1):
            yield from self._sidewalk(side)
            inner, outer = sorted((side * edge, side * (edge + _RAIL_WIDTH)))
            yield from self._beam(inner, outer, -THICKNESS - 0.15, _RAIL_HEIGHT, body)
        total = arc_lengths(self._line)[-1]
        for place in np.linspace(0, total, round(total / _PIER_SPACING) + 2)[1:-1]:
            pier = points_at(self._line, [place - 0.4, place + 0.4])
            foot = self.lowest - self.origin[1] - pier[0, 1] - 0.5
            yield from self._beam(-0.8 * edge, 0.8 * edge, min(foot, -1), -0.3, body, pier)
        yield from self._markings()


def span_bridge(identifier: str, course: Course, span: Spanned, ground: Ground) -> Bridge:
    """The deck is a string pulled tight over the ground between its two ends."""
    settings, stations = span_settings(course, span), subdivided(span.track.points[:, ::2], 1.5)
    across = np.linspace(-0.5, 0.5, 5)[:, None, None] * settings.paved_width * sideways(stations)
    under = ground.heights_under_roads(*np.moveaxis(stations + across, 2, 0))
    clear = under.max(axis=0)
    clear[[0, -1]] = under[2, [0, -1]]
    heights = _upper_hull(arc_lengths(stations), clear) + deck_rise(settings)
    deck = np.stack([stations[:, 0], heights, stations[:, 1]], axis=1).round(3)
    materials = span_materials(course) if settings.bridge_style == "BUILT" else ("", "")
    return Bridge(
        identifier, settings, as_tuples(deck), materials, span.layout, round(float(under.min()), 3)
    )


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

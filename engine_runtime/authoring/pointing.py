"""Which road, water or region made the ground at a point. Each gives an id, or None."""

import math
from collections.abc import Callable

import numpy as np

from engine_runtime.geometry.polygons import is_inside
from engine_runtime.geometry.polyline import points_at
from engine_runtime.records import Floats, Point2

from .compiler import Landscape
from .outlines import outlines
from .plan import Course


def road_at(landscape: Landscape, point: Point2) -> str | None:
    """For a point that is known to lie on a road, a bridge or a tunnel."""
    return _nearest(
        landscape,
        point,
        lambda it: it.settings.use_surface or bool(landscape.works[it.id].spans),
        beyond=math.inf,
    )


def water_at(landscape: Landscape, point: Point2) -> str | None:
    """None on the terrain's own water."""
    return _nearest(landscape, point, lambda it: it.settings.use_water, beyond=3)


def trail_at(landscape: Landscape, point: Point2) -> str | None:
    """A course that has no surface of its own, such as a trail, or a river's bank."""
    return _nearest(landscape, point, lambda it: not it.settings.use_surface, beyond=0.5)


def region_at(landscape: Landscape, point: Point2) -> str | None:
    """The one that is painted last."""
    for area in reversed(landscape.plan.areas):
        records = landscape.areas.get(area.id, ()) if area.role == "region" else ()
        if any(_holds(outlines(record)[0], point) for record in records):
            return area.id
    return None


def _nearest(
    landscape: Landscape, point: Point2, is_wanted: Callable[[Course], bool], *, beyond: float
) -> str | None:
    """Of those whose edge is at most `beyond` away."""
    gaps = {it.id: _gap(it, point) for it in landscape.courses.values() if is_wanted(it)}
    return min(
        (key for key, gap in gaps.items() if gap <= beyond), key=gaps.__getitem__, default=None
    )


def _gap(course: Course, point: Point2) -> float:
    """Below zero inside its edge."""
    gaps = [math.inf]
    for track in course.tracks:
        if course.is_lake(track) and _holds(track.points[:, ::2], point):
            return -math.inf
        along = np.linspace(0, track.length, math.ceil(2 * track.length) + 1)
        halves = course.settings.core_widths(track.at(track.radii, along)) / 2
        centres = points_at(track.points, along)[:, ::2]
        gaps.append((np.linalg.norm(centres - point, axis=1) - halves).min())
    return float(min(gaps))


def _holds(outline: Floats, point: Point2) -> bool:
    return bool(is_inside(outline, np.array(point[:1]), np.array(point[1:]))[0])

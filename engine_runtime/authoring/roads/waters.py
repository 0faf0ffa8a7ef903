"""The water in a river's channel, and a lake with its bed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine_runtime.authoring.plan import Course
from engine_runtime.authoring.tracks import Track
from engine_runtime.geometry.ranges import runs
from engine_runtime.geometry.splines import as_tuples
from engine_runtime.ground.profiles import Basin
from engine_runtime.level.environment import PolylineRegion, River
from engine_runtime.records import Floats

from .surveys import within_limits
from .works import Site

_RIM = 3.0
_MOST_STRIPES = 150


def lake_of(course: Course, track: Track) -> River:
    """At the height of its curve. Where that is uneven, water stands no higher than the lowest."""
    points = track.points.round(3)
    points[:, 1] = points[:, 1].min()
    return River(id=course.id, points=as_tuples(points), width=0.0, form="lake")


def basin_of(course: Course, lake: River, site: Site) -> Basin:
    return Basin(
        points=as_tuples(lake.line.points),
        width=_RIM,
        shoulder=course.settings.shoulder,
        depth=course.settings.depth,
        margin=site.margin,
        level=lake.points[0][1],
    )


def bed_paint(lake: River, shore: PolylineRegion) -> Iterator[PolylineRegion]:
    """Stripes that fill it, since the engine has no region in the shape of an outline."""
    (x, z), (next_x, next_z) = lake.line.points[:-1].T, lake.line.points[1:].T
    width = max(shore.width, np.ptp(z) / _MOST_STRIPES, 0.5)
    for row in np.arange(z.min() + width / 2, z.max() - width / 4, 0.9 * width).round(3).tolist():
        at = (z <= row) != (next_z <= row)
        crossings = x[at] + (next_x - x)[at] * (row - z[at]) / (next_z - z)[at]
        for start, end in np.sort(crossings).round(3).reshape(-1, 2).tolist():
            yield replace(shore, points=((start, row), (end, row)), width=float(width))


def streams_of(course: Course, track: Track, stations: Floats, site: Site) -> list[River]:
    """Each ends where it dips under the water level."""
    settings, (x, _, z) = course.settings, stations.T
    rim = within_limits(settings, stations, site.ground)
    surface = np.stack([x, rim - settings.depth * (1 - settings.water_fill), z], axis=1).round(3)
    above = surface[:, 1] > (-np.inf if site.water_level is None else site.water_level)
    widths = settings.core_widths(track.with_points(stations).radii)
    has_shore = settings.use_joins and settings.use_carve and settings.depth > 0
    return [
        River(
            id=course.id,
            points=as_tuples(surface[part]),
            width=float(widths[part].max()),
            widths=varying(widths[part]),
            form="stream" if has_shore else None,
        )
        for part in (slice(max(0, first - 1), stop + 1) for first, stop in runs(above))
    ]


def varying(values: Floats) -> tuple[float, ...]:
    """None of them if they are all the same."""
    return tuple(values.round(4).tolist()) if np.ptp(values) > 1e-4 else ()

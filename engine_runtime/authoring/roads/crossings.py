"""Finds where roads cross. The later one then joins the earlier there."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from engine_runtime.authoring.plan import Course, Join
from engine_runtime.authoring.tracks import Track
from engine_runtime.geometry.polyline import arc_lengths, subdivided
from engine_runtime.geometry.polyline_set import PolylineSet


def with_crossings(courses: dict[str, Course]) -> dict[str, Course]:
    """They are in an order in which each comes after those that it joins, and stay so."""
    roads = (it for it in courses.values() if it.settings.use_joins and not it.settings.use_water)
    tracks = [(road, track) for road in roads if road.settings.use_carve for track in road.tracks]
    boxes = np.reshape([track.bounds for _, track in tracks], (-1, 2, 2))
    touches = (boxes[:, None, 0] <= boxes[None, :, 1]).all(axis=2)
    found = dict(courses)
    for later, earlier in np.argwhere(np.tril(touches & touches.T, -1)).tolist():
        (course, track), (road, line) = tracks[later], tracks[earlier]
        if course is not road and (joins := tuple(_joins(course, track, road, line))):
            made = replace(course, joins=found[course.id].joins + joins)
            vars(made)["tracks"] = course.tracks  # They are the same, and slow to trace.
            found[course.id] = made
    return found


def _joins(course: Course, track: Track, road: Course, line: Track) -> Iterator[Join]:
    for along, foot in _crossings(track, line):
        if _is_open(course, track, along, road) and _is_open(road, line, foot, course):
            place = round(float(line.at(line.places, foot)), 4)
            yield Join(
                spline=track.spline, road=road.id, road_spline=line.spline, place=place, along=along
            )


def _is_open(course: Course, track: Track, along: float, other: Course) -> bool:
    """Not on a bridge or in a tunnel, nor so near an end that this joins the other instead."""
    spans = course.settings.bridges + course.settings.tunnels
    to_end = np.inf if track.is_loop else min(along, track.length - along)
    is_spanned = any(span.holds(track.passed + along) for span in spans)
    return not is_spanned and to_end > other.settings.paved_width / 2 + 1


@lru_cache(maxsize=4096)
def _crossings(track: Track, line: Track) -> list[tuple[float, float]]:
    """The distance along each."""
    stations, lines = subdivided(track.points, 1.0), PolylineSet([line.points[:, ::2]], [1.5])
    hits = lines.hits(x := stations[:, 0], z := stations[:, 2])
    across = lines.across(hits, x, z)
    at = np.flatnonzero((np.diff(hits.point) == 1) & np.diff(across > 0))
    share = across[at] / (across[at] - across[at + 1])
    along, foot = (
        (it[at] + (it[at + 1] - it[at]) * share).round(3).tolist()
        for it in (arc_lengths(stations)[hits.point], lines.at_feet(hits, line.along))
    )
    return list(zip(along, foot, strict=True))

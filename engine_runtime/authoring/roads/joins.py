"""Finds which ends of roads lie on others, and moves them exactly there."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine_runtime.authoring.plan import Course, Join
from engine_runtime.authoring.tracks import Track
from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.geometry.splines import Spline, as_tuples
from engine_runtime.records import Floats, Point3

_SNAP = 1.0  # How far beyond a road's edge an end still joins it.
_UNMOVED = 0.02
_THERE = 0.005


class _Offer(NamedTuple):
    is_end_to_end: bool
    distance: float
    join: Join


def joined(courses: Sequence[Course]) -> dict[str, Course]:
    """By id, each after those that it joins, and with the joins that now hold as its own.

    Of roads that join one another in a ring, one end is left as it is.
    """
    given = {course.id: course for course in courses}
    found, done, begun = _joins(given), dict[str, Course](), set()
    for first in given:
        waiting = [first]
        while waiting:
            begun.add(key := waiting[-1])
            joins = found.get(key, ())
            if unbegun := next((it.road for it in joins if it.road not in begun), None):
                waiting.append(unbegun)
            elif waiting.pop() not in done:
                done[key] = _moved(given[key], tuple(it for it in joins if it.road in done), done)
    return done


def carving_order(courses: Sequence[Course]) -> list[str]:
    """Their own, but that a road is carved after those that join it, so that none dents it."""
    branches: dict[str, list[str]] = {}
    for course in courses:
        for join in course.joins:
            branches.setdefault(join.road, []).append(course.id)
    order: dict[str, None] = {}
    for course in courses:
        waiting = [course.id]
        while waiting:
            if earlier := next((it for it in branches.get(waiting[-1], ()) if it not in order), ""):
                waiting.append(earlier)
            else:
                order[waiting.pop()] = None
    return list(order)


def joined_end(join: Join, track: Track) -> bool | None:
    """Of the track that it joins: False at its start, True at its end, and None between."""
    for is_end in () if track.is_loop or join.along is not None else (False, True):
        if abs(join.place - track.places[-is_end]) < 1e-3:
            return is_end
    return None


def _joins(courses: Mapping[str, Course]) -> dict[str, list[Join]]:
    tracks = [
        (course, track)
        for course in courses.values()
        for track in (course.tracks if course.settings.use_joins else ())
        if not course.is_lake(track)
    ]
    ends = [(c, t, is_end) for c, t in tracks if not t.is_loop for is_end in (False, True)]
    if len(tracks) < 2 or not ends:
        return {}
    halves = [course.settings.paved_widths(track.radii) / 2 for course, track in tracks]
    lines = PolylineSet([t.points[:, ::2] for _, t in tracks], [it.max() + _SNAP for it in halves])
    hits = lines.hits(*np.array([track.points[-is_end, ::2] for _, track, is_end in ends]).T)
    along = lines.at_feet(hits, np.concatenate([track.along for _, track in tracks]))
    reaches = lines.at_feet(hits, np.concatenate(halves)) + _SNAP
    offers: list[list[_Offer]] = [[] for _ in ends]
    for point, line, distance, foot, reach in zip(
        hits.point, hits.line, hits.distance, along, reaches, strict=True
    ):
        if distance <= reach:
            road, track = tracks[line]
            offers[point] += _offers(ends[point], road, track, foot, distance, reach)
    found: dict[str, list[Join]] = {}
    for (course, track, is_end), own in zip(ends, offers, strict=True):
        if join := _chosen(courses, course, track, is_end, own):
            found.setdefault(course.id, []).append(join)
    return found


def _offers(
    end: tuple[Course, Track, bool],
    road: Course,
    line: Track,
    foot: float,
    distance: float,
    reach: float,
) -> Iterator[_Offer]:
    course, track, is_end = end
    is_in_a_tunnel = any(it.holds(line.passed + foot) for it in road.settings.tunnels)
    if not _may_join(course, road) or is_in_a_tunnel:
        return
    if is_end_to_end := not line.is_loop and min(foot, line.length - foot) <= reach:
        foot = 0.0 if foot < line.length / 2 else line.length
        if (course.settings.order, course.id) < (road.settings.order, road.id):
            return  # The later of the two joins the earlier.
    join = Join(
        spline=track.spline,
        is_end=is_end,
        road=road.id,
        road_spline=line.spline,
        place=round(float(line.at(line.places, foot)), 4),
        count=len(road.splines[line.spline].points),
    )
    yield _Offer(is_end_to_end, float(distance), join)


def _may_join(course: Course, road: Course) -> bool:
    is_alike = road.settings.use_water == course.settings.use_water
    return road is not course and road.settings.use_joins and is_alike


def _chosen(
    courses: Mapping[str, Course], course: Course, track: Track, is_end: bool, offers: list[_Offer]
) -> Join | None:
    for kept in (it for it in course.joins if (it.spline, it.is_end) == (track.spline, is_end)):
        road = courses.get(kept.road)
        line = road.track(kept.road_spline) if road and _may_join(course, road) else None
        if not (road and line) or road.is_lake(line):
            continue
        own = [it for it in offers if it.join.road == kept.road]
        has_left = math.dist(line.point_at(kept.place)[::2], track.points[-is_end, ::2]) > _UNMOVED
        for offer in own if has_left else ():
            is_like = offer.is_end_to_end or joined_end(kept, line) is None
            if is_like and offer.distance <= _UNMOVED:
                return offer.join  # The other has been turned round or cut up, and is still there.
        if kept.count == len(road.splines[kept.road_spline].points):
            return kept
    return min(offers, key=lambda it: it[:2]).join if offers else None


def _moved(course: Course, joins: tuple[Join, ...], roads: Mapping[str, Course]) -> Course:
    if not (joins or course.joins):
        return course
    splines, holding = list(course.splines), []
    for join in joins:
        own, line = course.track(join.spline), roads[join.road].track(join.road_spline)
        if own and line:
            shift = (line.point_at(join.place) - own.points[-join.is_end]) * (1, 0, 1)
            if np.abs(shift).max() > _THERE:
                splines[join.spline] = _shifted(splines[join.spline], join.is_end, shift)
            holding.append(join)
    made = replace(course, splines=tuple(splines), joins=tuple(holding))
    if made == course:
        return course
    # A short road with both ends at one place would have no length left.
    return made if len(made.tracks) == len(course.tracks) else replace(course, joins=())


def _shifted(spline: Spline, is_end: bool, shift: Floats) -> Spline:
    """An end of a NURBS spline that does not reach its last point rests on several."""
    count = (spline.order or 4) - 1 if spline.kind == "nurbs" and not spline.endpoint else 1

    def moved(points: Sequence[Sequence[float]], each: int) -> tuple[Point3, ...]:
        array = np.array(points).reshape(-1, 3)
        array[:: -1 if is_end else 1][: count * each] += shift
        return as_tuples(array.round(3))

    return replace(spline, points=moved(spline.points, 1), handles=moved(spline.handles, 2))

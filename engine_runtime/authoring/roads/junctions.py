"""What a road takes from those that it joins: their height, width and UVs, and round corners."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine_runtime.authoring.plan import RoadSettings
from engine_runtime.authoring.tracks import Track
from engine_runtime.geometry.blending import ease, mix
from engine_runtime.geometry.polygons import signed_distances
from engine_runtime.geometry.polyline import arc_lengths, sideways, stretch, subdivided
from engine_runtime.geometry.polyline_set import PolylineSet, nearest_on
from engine_runtime.geometry.ranges import runs
from engine_runtime.ground.profiles import Profiles
from engine_runtime.level.paving import Corner, Layout
from engine_runtime.records import Floats

from .joins import joined_end
from .works import Site, Tie

_TAPER = 8.0  # The length over which a road gains or loses a metre of width.
_SHORTEST_TAPER = 10.0
_LONGEST_CORNER = 5.0  # In radii. Roads that meet more sharply keep their wedge.


def pinned_heights(
    settings: RoadSettings, ties: Sequence[Tie], site: Site, stations: Floats
) -> Floats:
    """NaN, but at the stations that lie on a road which it joins, or in a lake."""
    x, z = stations[:, 0], stations[:, 2]
    pinned, freeboard = np.full(len(x), np.nan), settings.depth * (1 - settings.water_fill)
    for tie in ties:
        radius = np.interp(tie.join.place, tie.track.places, tie.track.radii)
        reach = float(tie.road.settings.core_widths(radius)) / 2
        rows = _stations_on(tie, stations, reach)
        if settings.use_water:
            for river in tie.works.rivers:
                hits, levels = nearest_on(np.array(river.points), x[rows], z[rows], reach)
                pinned[rows[hits.point]] = levels + freeboard
        else:
            heights = site.ground(x[rows], z[rows])
            Profiles(tie.works.profiles).carve(x[rows], z[rows], heights, site.ground)
            pinned[rows] = heights
    for lake in site.neighbours.lakes:
        is_in = signed_distances(lake.line.points, x, z, 2 * site.margin + 2) <= site.margin + 1
        pinned[is_in] = lake.points[0][1] + freeboard
    return pinned


def _stations_on(tie: Tie, stations: Floats, reach: float) -> np.typing.NDArray[np.intp]:
    """The one at the junction, and those next to it that are within reach of the other road."""
    join, count = tie.join, len(stations)
    first = (count - 1) * join.is_end
    if join.along is not None:
        first = int(np.abs(arc_lengths(stations) - join.along).argmin())
    is_on = np.arange(count) == first
    if joined_end(join, tie.track) is None:
        is_on[nearest_on(tie.track.points, stations[:, 0], stations[:, 2], reach)[0].point] = True
    start, stop = next(run for run in runs(is_on) if run[0] <= first < run[1])
    return np.arange(max(start, first - count // 2), min(stop, first + max(1, count // 2)))


def tapered(settings: RoadSettings, track: Track, ties: Sequence[Tie]) -> Track:
    """Where it goes on from the end of another, it starts with that one's width."""
    for tie in ties:
        if (end := joined_end(tie.join, tie.track)) is None or settings.width <= 0:
            continue
        radius = tie.track.radii[-end] * tie.road.settings.width / settings.width
        if (change := abs(radius - track.radii[-tie.join.is_end]) * settings.width) > 0.01:
            track = track.with_points(subdivided(track.points, 2.0))
            run = min(max(_SHORTEST_TAPER, _TAPER * change), track.length / 2)
            away = track.length - track.along if tie.join.is_end else track.along
            track = replace(track, radii=mix(radius, track.radii, ease(away / run)))
    return track


def layout_of(settings: RoadSettings, track: Track, ties: Sequence[Tie]) -> Layout:
    """Where it goes on from the end of another, so does its material."""
    for tie in ties:
        if (end := joined_end(tie.join, tie.track)) is not None:
            theirs = tie.works.layouts[tie.join.road_spline]
            is_backwards = bool(theirs.backwards) ^ (end == tie.join.is_end)
            here = further(theirs, tie.track.length * end).start
            own = Layout(size=settings.texture_size or theirs.size, backwards=is_backwards or None)
            return further(replace(own, start=here), -track.length * tie.join.is_end)
    return Layout(size=max(0.01, settings.texture_size or settings.width))


def further(layout: Layout, distance: float) -> Layout:
    """For a part that starts so far along."""
    return replace(
        layout, start=round(layout.start + (-1 if layout.backwards else 1) * distance, 4)
    )


def corners_of(
    settings: RoadSettings, track: Track, tie: Tie, start: float, end: float
) -> Iterator[Corner]:
    """Those of a junction, if it lies on the part of the road between these distances."""
    along = track.length * tie.join.is_end if tie.join.along is None else tie.join.along
    for first, last, is_end in ((start, along, True), (along, end, False)):
        if start <= along <= end and last - first > 1:
            yield from _arm_corners(settings, track.part(first, last), is_end, tie)


def _arm_corners(settings: RoadSettings, track: Track, is_end: bool, tie: Tie) -> Iterator[Corner]:
    """On each side, the circle that touches the edges of both roads."""
    theirs, main = tie.road.settings, tie.track
    if not (settings.corner_radius > 0 and theirs.use_surface):
        return
    radius = (
        settings.corner_radius + max(it.paved_width - it.width for it in (settings, theirs)) / 2
    )
    reach = radius + theirs.width * main.radii.max() / 2
    run = min(track.length, _LONGEST_CORNER * radius + reach)
    start = track.length - run if is_end else 0.0
    own = track.with_points(subdivided(stretch(track.points, start, start + run), 0.5), start)
    way = -1 if is_end else 1
    lines = PolylineSet([main.points[:, ::2]], [reach + 2])
    for side in (-1, 1):
        aside = (side * sideways(own.points))[::way]
        edges = own.points[::way, ::2] + aside * settings.width * own.radii[::way, None] / 2
        hits = lines.hits(*(centres := edges + aside * radius).T)
        gaps = np.full(len(edges), 2.0)
        gaps[hits.point] = (
            hits.distance - radius - theirs.width * lines.at_feet(hits, main.radii) / 2
        )
        if not len(found := np.flatnonzero((gaps[:-1] < 0) & (gaps[1:] >= 0))):
            continue
        at = found[0]
        share = gaps[at] / (gaps[at] - gaps[at + 1])
        centre, edge = (mix(it[at], it[at + 1], share) for it in (centres, edges))
        hit = lines.hits(centre[:1], centre[1:])
        if len(hit.point) and (
            main.is_loop or 0 < hit.segment[0] + hit.t[0] < len(main.points) - 1
        ):
            foot = np.concatenate(lines.feet(hit))
            other = centre + (foot - centre) * radius / hit.distance[0]
            center, first, last = (tuple(it.round(3).tolist()) for it in (centre, edge, other))
            yield Corner(center=center, first=first, last=last)

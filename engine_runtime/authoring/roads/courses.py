"""One authored road as profiles, drawn roads, paint, water and spans."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine_runtime.authoring.decompile import flattened, imported_course, is_close, source_of
from engine_runtime.authoring.plan import Course, RoadSettings
from engine_runtime.authoring.tracks import Track
from engine_runtime.geometry.polyline import arc_lengths, stretch, subdivided
from engine_runtime.geometry.splines import as_tuples
from engine_runtime.ground.profiles import WantedProfile
from engine_runtime.level.environment import (
    FixedHeight,
    GradedHeight,
    PathProfile,
    PolylineRegion,
    Retaining,
    Road,
    Sidewalk,
)
from engine_runtime.level.paving import Corner, Layout, Paving
from engine_runtime.records import Floats, Point2

from .joins import joined_end
from .junctions import corners_of, further, layout_of, pinned_heights, tapered
from .spans import Stretch, spans_of
from .surveys import centre_line, own_stretch
from .waters import basin_of, bed_paint, lake_of, streams_of, varying
from .works import Site, Spanned, Tie, Works

_STRAIGHT = 0.005  # Heights this near a straight line are a grade.
_AS_IT_LIES = 0.02  # A join that asks for no more than this leaves a road on the ground.
_SHORTEST_PART = 0.25
_WIDTH_STEP = 0.5  # Between the engine's roads, each of which has one width.


def compile_course(course: Course, site: Site) -> Works:
    """A profile that the engine cannot express is a WantedProfile, and is left to the sculpt."""
    source, ties = source_of(course.settings.source), site.neighbours.ties
    works = Works(rank=max((tie.works.rank + 1 for tie in ties), default=0))
    is_imported = bool(source.profile or source.road)
    if is_imported and not site.is_on_relief and _is_untouched(course):
        works.profiles += filter(None, [source.profile])
        works.roads += filter(None, [source.road])
        return works

    for track in course.tracks:
        if course.is_lake(track):
            _add_lake(works, course, track, site)
        else:
            own = [tie for tie in ties if tie.join.spline == track.spline]
            _add_track(works, course, tapered(course.settings, track, own), own, site)

    if source.profile:
        works.profiles = [replace(item, extra=source.profile.extra) for item in works.profiles]
    if source.road:
        works.roads = [replace(item, extra=source.road.extra) for item in works.roads]
    return works


def _is_untouched(course: Course) -> bool:
    imported = imported_course(course.settings.source)
    is_in_place = flattened(course.splines) == imported.splines
    return is_in_place and is_close(course.settings, imported.settings)


def _add_lake(works: Works, course: Course, track: Track, site: Site) -> None:
    works.rivers.append(lake := lake_of(course, track))
    if course.settings.use_carve:
        works.profiles.append(basin_of(course, lake, site))
    works.paint += _paint(course.settings, track)
    if course.settings.use_paint:
        works.paint += bed_paint(lake, works.paint[-1])


def _add_track(works: Works, course: Course, track: Track, ties: Sequence[Tie], site: Site) -> None:
    settings, spans = course.settings, spans_of(course.settings, track, site)
    works.tracks[track.spline] = track
    layout = works.layouts[track.spline] = layout_of(settings, track, ties)
    is_sampled = settings.height_mode == "GROUND" and settings.smoothing <= 0
    stations = track.points
    if not is_sampled or ties or settings.use_water or any(it.is_tunnel for it in spans):
        pins = partial(pinned_heights, settings, ties, site)
        stations = works.surveys[track.spline] = centre_line(settings, stations, site.ground, pins)
        if settings.use_water and ties:
            works.own_stations[track.spline] = own_stretch(pins(stations))
        if is_sampled:
            is_sampled = (
                np.abs(stations[:, 1] - site.ground(*stations[:, ::2].T)).max() < _AS_IT_LIES
            )

    continued = {is_end for spline, is_end in site.neighbours.continued if spline == track.spline}
    continued |= {it.join.is_end for it in ties if joined_end(it.join, it.track) is not None}
    edges = [0.0, *(edge for span in spans for edge in span[:2]), track.length]
    mouths = {edge for span in spans if span.is_tunnel for edge in span[:2]}
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if spans and end - start <= _SHORTEST_PART:
            continue
        part, has_ends = track.part(start, end) if spans else track, (not start, end == edges[-1])
        if settings.use_carve:
            surveyed = None if is_sampled else stretch(stations, start, end) if spans else stations
            caps = has_ends[0] and False in continued, has_ends[1] and True in continued
            portals = start in mouths, end in mouths
            works.profiles.append(_profile(settings, part, surveyed, caps, portals, site))
        if settings.use_surface:
            wanted = (tie for tie in ties if not site.is_hurried or tie.join.along is None)
            rounded = (tie for tie in wanted if _is_rounded(course, tie))
            corners = tuple(
                it for tie in rounded for it in corners_of(settings, track, tie, start, end)
            )
            works.roads += _roads(course, part, further(layout, start), corners, works.rank)
        works.paint += _paint(settings, part)
    if settings.use_water:
        works.rivers += streams_of(course, track, stations, site)
    for span in spans:
        line = _tunnel_line(settings, stations, span) if span.is_tunnel else track.points
        carried = track.with_points(stretch(line, *span[:2]), span.start)
        works.spans.append(Spanned(carried, further(layout, span.start), span.is_tunnel))


def _is_rounded(course: Course, tie: Tie) -> bool:
    """Not across a mitre between two materials, where it would leave a sliver of one."""
    return joined_end(tie.join, tie.track) is None or course.materials[:1] == tie.road.materials[:1]


def _tunnel_line(settings: RoadSettings, stations: Floats, span: Stretch) -> Floats:
    """A road that follows the ground goes straight through, and its stations are changed so."""
    along = arc_lengths(stations)
    if settings.height_mode not in ("GROUND", "DOWNHILL"):
        return stations
    ends = np.interp(span[:2], along, stations[:, 1])
    slope, line = (ends[1] - ends[0]) / max(span.end - span.start, 1e-6), stations.copy()
    line[:, 1] = ends[0] + (along - span.start) * slope
    is_within = (along > span.start) & (along < span.end)
    stations[is_within] = line[is_within]
    return line


def _steps(track: Track, widths: Floats) -> Iterator[tuple[tuple[Point2, ...], float]]:
    """Stretches of one width each."""
    if not varying(widths):
        yield as_tuples(track.points[:, ::2]), float(widths[0])
        return
    points = subdivided(track.points, 2.0)
    along = arc_lengths(points)
    middles = track.at(widths, (along[1:] + along[:-1]) / 2)
    steps = np.maximum(np.rint(middles / _WIDTH_STEP), 1) * _WIDTH_STEP
    starts = np.flatnonzero(np.diff(steps, prepend=-1)).tolist()
    for first, last in zip(starts, [*starts[1:], len(steps)], strict=True):
        yield as_tuples(points[first : last + 1, ::2].round(4)), float(steps[first])


def _roads(
    course: Course, track: Track, layout: Layout, corners: tuple[Corner, ...], rank: int
) -> list[Road]:
    settings = course.settings
    widths = settings.width * track.radii
    walk = Sidewalk(width=settings.sidewalk_width, color=settings.sidewalk_color)
    first, *others = (
        Road(
            path=path,
            width=width,
            color=settings.color,
            markings=settings.use_markings,
            marking_color=settings.marking_color,
            elevation=settings.elevation,
            sidewalk=walk if settings.use_sidewalk else False,
        )
        for path, width in _steps(track, widths)
    )
    if not (varying(widths) or any(course.materials) or corners or rank):
        return [first]
    surface, kerb, sidewalk = (it or None for it in (*course.materials, "", "", "")[:3])
    paving = Paving(
        path=as_tuples(track.points[:, ::2]),
        width=settings.width if varying(widths) else first.width,
        widths=varying(widths),
        surface=surface,
        kerb=kerb,
        sidewalk=sidewalk if settings.use_sidewalk else None,
        layout=layout if any(course.materials) else Layout(),
        sidewalk_size=max(0.01, settings.sidewalk_texture_size),
        corners=corners,
        rank=rank,
    )
    return [replace(first, paving=paving), *(replace(it, is_step=True) for it in others)]


def _paint(settings: RoadSettings, track: Track) -> Iterator[PolylineRegion]:
    for points, width in (
        _steps(track, settings.paved_widths(track.radii)) if settings.use_paint else ()
    ):
        yield PolylineRegion(
            points=points,
            width=width,
            falloff=settings.paint_falloff,
            material=settings.material,
            ground_layer=settings.ground_layer,
        )


def _profile(
    settings: RoadSettings,
    track: Track,
    surveyed: Floats | None,
    continued: tuple[bool, bool],
    portals: tuple[bool, bool],
    site: Site,
) -> PathProfile:
    height: FixedHeight | GradedHeight | None = None
    heights: tuple[float, ...] = ()
    if surveyed is not None:
        along, levels = arc_lengths(surveyed), surveyed[:, 1]
        start, end = levels[[0, -1]].round(6).tolist()
        if np.abs(np.interp(along, along[[0, -1]], (start, end)) - levels).max() > _STRAIGHT:
            track, heights = track.with_points(surveyed), tuple(levels.tolist())
        elif start == end:
            height = FixedHeight(height=start)
        else:
            height = GradedHeight(start=start, end=end)
    wall = Retaining(
        wall_height=settings.wall_height,
        threshold=settings.wall_threshold,
        taper=settings.wall_taper,
    )
    widths, is_banked = settings.core_widths(track.radii), track.banks.any()
    profile = WantedProfile(
        points=as_tuples(track.points[:, ::2]),
        width=float(widths.max()),
        shoulder=settings.shoulder,
        height=height,
        depth=settings.depth or None,
        max_cut=settings.max_cut if settings.use_max_cut else None,
        max_fill=settings.max_fill if settings.use_max_fill else None,
        retaining=wall if settings.wall_height > 0 else None,
        margin=site.margin,
        heights=heights,
        widths=varying(widths),
        banks=tuple(track.banks.round(5).tolist()) if is_banked and not settings.use_water else (),
        continued=continued,
        portals=portals,
        merges=settings.use_water and settings.use_joins,
    )
    return profile.plain() if profile.is_plain and not site.is_on_relief else profile

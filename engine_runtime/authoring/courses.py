"""One authored road as profiles, drawn roads, paint, water and bridge spans."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine_runtime.geometry.polyline import arc_lengths, stretch, subdivided
from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.geometry.splines import as_tuples
from engine_runtime.ground.profiles import HeightField, WantedProfile
from engine_runtime.level.environment import (
    FixedHeight,
    GradedHeight,
    PathProfile,
    PolylineRegion,
    Retaining,
    River,
    Road,
    Sidewalk,
)
from engine_runtime.records import Floats, Point2

from .decompile import flattened, imported_course, is_close, source_of
from .plan import Course, RoadSettings

type Interval = tuple[float, float]

STATION = 2.0  # The ground under a road is looked at this often.
_STRAIGHT = 0.005  # Heights this near a straight line are a grade.
_SHORTEST_PART = 0.25


@dataclass(frozen=True)
class Site:
    """What a course's result depends on, apart from itself."""

    ground: HeightField  # Before any road carves it.
    water_level: float | None
    rivers: Sequence[Course]
    margin: float  # What a sculpted road needs beside its core, so that no cell straddles its edge.
    is_on_relief: bool


@dataclass
class Works:
    profiles: list[PathProfile] = field(default_factory=list)
    roads: list[Road] = field(default_factory=list)
    paint: list[PolylineRegion] = field(default_factory=list)
    rivers: list[River] = field(default_factory=list)
    spans: list[Floats] = field(default_factory=list)  # The [x, z] line of each bridge.


def compile_course(course: Course, site: Site) -> Works:
    """A profile that the engine cannot express is a WantedProfile, and is left to the sculpt."""
    settings, source, works = course.settings, source_of(course.settings.source), Works()
    is_imported = bool(source.profile or source.road)
    if is_imported and not site.is_on_relief and _is_untouched(course):
        works.profiles += filter(None, [source.profile])
        works.roads += filter(None, [source.road])
        return works

    passed = 0.0
    for line in course.lines:
        total = arc_lengths(line)[-1]
        spans = _spans(settings, line, passed, site)
        passed += total
        works.spans += [stretch(line, *span)[:, ::2] for span in spans]
        is_sampled = settings.height_mode == "GROUND" and settings.smoothing <= 0
        surveyed = line if is_sampled else centre_line(settings, line, site.ground)
        edges = [0.0, *(edge for span in spans for edge in span), total]
        for part in zip(edges[::2], edges[1::2], strict=True):
            if not spans:
                _add_part(works, settings, line, None if is_sampled else surveyed, site)
            elif part[1] - part[0] > _SHORTEST_PART:
                heights = None if is_sampled else stretch(surveyed, *part)
                _add_part(works, settings, stretch(line, *part).round(4), heights, site)
        if settings.use_water:
            works.rivers += _water(course, centre_line(settings, line, site.ground), site)

    if source.profile:
        works.profiles = [replace(item, extra=source.profile.extra) for item in works.profiles]
    if source.road:
        works.roads = [replace(item, extra=source.road.extra) for item in works.roads]
    return works


def centre_line(settings: RoadSettings, line: Floats, ground: HeightField) -> Floats:
    """Stations along a line, at the heights that its settings ask for."""
    stations, mode = subdivided(line, STATION), settings.height_mode
    along = arc_lengths(stations)
    if mode == "FIXED":
        stations[:, 1] = settings.level
    elif mode == "GRADE":
        ends: Sequence[float] = settings.start_height, settings.end_height
        if settings.use_ground_ends:
            ends = ground(*stations[[0, -1], ::2].T).round(3).tolist()
        stations[:, 1] = np.interp(along, along[[0, -1]], ends)
    elif mode != "CURVE":
        heights = ground(stations[:, 0], stations[:, 2])
        is_loop = np.array_equal(line[0], line[-1])
        if mode == "DOWNHILL" and is_loop:
            heights[:] = heights.min()
        elif mode == "DOWNHILL":
            flow = 1 if heights[0] >= heights[-1] else -1
            heights = np.minimum.accumulate(heights[::flow])[::flow]
        stations[:, 1] = _smoothed(heights, along, settings.smoothing, is_loop=is_loop)
    return stations


def within_limits(settings: RoadSettings, stations: Floats, ground: HeightField) -> Floats:
    """The stations' heights, as far as the limits on cut and fill allow them."""
    x, heights, z = stations.T
    if settings.use_max_cut:
        heights = np.maximum(heights, ground(x, z) - settings.max_cut)
    return (
        np.minimum(heights, ground(x, z) + settings.max_fill) if settings.use_max_fill else heights
    )


def _is_untouched(course: Course) -> bool:
    imported = imported_course(course.settings.source)
    is_in_place = flattened(course.splines) == imported.splines
    return is_in_place and is_close(course.settings, imported.settings)


def _smoothed(heights: Floats, along: Floats, window: float, *, is_loop: bool) -> Floats:
    """The mean over a window, which narrows towards an end so that the end stays put."""
    if window <= 0:
        return heights
    total = along[-1]
    area = np.append(0, np.cumsum(np.diff(along) * (heights[1:] + heights[:-1]) / 2))
    to_end = total if is_loop else np.minimum(along, total - along)
    half = np.minimum(window / 2, to_end) + np.zeros_like(along)

    def area_to(distance: Floats) -> Floats:
        laps, rest = np.divmod(distance, total)
        at = np.clip(np.searchsorted(along, rest, side="right") - 1, 0, len(along) - 1)
        last = (rest - along[at]) * (heights[at] + np.interp(rest, along, heights)) / 2
        return laps * area[-1] + area[at] + last

    mean = (area_to(along + half) - area_to(along - half)) / np.maximum(2 * half, 1e-6)
    return np.where(half > 1e-3, mean, heights).round(4)


def _add_part(
    works: Works, settings: RoadSettings, line: Floats, surveyed: Floats | None, site: Site
) -> None:
    points = as_tuples(line[:, ::2])
    if settings.use_carve:
        works.profiles.append(_profile(settings, points, surveyed, site))
    if settings.use_surface:
        walk = Sidewalk(width=settings.sidewalk_width, color=settings.sidewalk_color)
        road = Road(
            path=points,
            width=settings.width,
            color=settings.color,
            markings=settings.use_markings,
            marking_color=settings.marking_color,
            elevation=settings.elevation,
            sidewalk=walk if settings.use_sidewalk else False,
        )
        works.roads.append(road)
    if settings.use_paint:
        paint = PolylineRegion(
            points=points,
            width=settings.paved_width,
            falloff=settings.paint_falloff,
            material=settings.material,
            ground_layer=settings.ground_layer,
        )
        works.paint.append(paint)


def _profile(
    settings: RoadSettings, points: tuple[Point2, ...], surveyed: Floats | None, site: Site
) -> PathProfile:
    wall = Retaining(
        wall_height=settings.wall_height,
        threshold=settings.wall_threshold,
        taper=settings.wall_taper,
    )
    profile = WantedProfile(
        points=points,
        width=settings.core_width,
        shoulder=settings.shoulder,
        depth=settings.depth or None,
        max_cut=settings.max_cut if settings.use_max_cut else None,
        max_fill=settings.max_fill if settings.use_max_fill else None,
        retaining=wall if settings.wall_height > 0 else None,
        margin=site.margin,
    )
    if surveyed is not None:
        along, heights = arc_lengths(surveyed), surveyed[:, 1]
        start, end = heights[[0, -1]].round(6).tolist()
        if np.abs(np.interp(along, along[[0, -1]], (start, end)) - heights).max() > _STRAIGHT:
            stations = as_tuples(surveyed[:, ::2])
            return replace(profile, points=stations, heights=tuple(heights.tolist()))
        height = FixedHeight(height=start) if start == end else GradedHeight(start=start, end=end)
        profile = replace(profile, height=height)
    return profile if site.is_on_relief else profile.plain()


def _spans(settings: RoadSettings, line: Floats, passed: float, site: Site) -> list[Interval]:
    """Each is longer than asked for, by the round end that a profile has, so that all is spared."""
    total = arc_lengths(line)[-1]
    reach = settings.core_width / 2 + settings.shoulder + site.margin
    reach = reach if settings.use_carve else settings.paved_width / 2
    asked = [sorted((span.start - passed, span.end - passed)) for span in settings.bridges]
    wanted = [(start - reach, end + reach) for start, end in asked if end > 0 and start < total]
    if site.rivers:
        wanted += _crossings(line, reach, site)
    merged: list[Interval] = []
    for start, end in sorted(wanted):
        if merged and start <= merged[-1][1] + 1:
            start, end = merged[-1][0], max(merged.pop()[1], end)
        merged.append((max(0.0, start), min(total, end)))
    return merged


def _crossings(line: Floats, reach: float, site: Site) -> list[Interval]:
    stations = subdivided(line, 1.0)
    along, found = arc_lengths(stations), []
    for river in site.rivers:
        half = river.settings.core_width / 2
        clear = half + max(reach, river.settings.shoulder + site.margin)
        beds = PolylineSet([bed[:, ::2] for bed in river.lines], [clear] * len(river.lines))
        hits, distance = beds.hits(stations[:, 0], stations[:, 2]), np.full(len(along), np.inf)
        np.minimum.at(distance, hits.point, hits.distance)
        for first, stop in _runs(np.isfinite(distance)):
            if distance[first:stop].min() <= max(half / 2, 0.6):
                found.append((along[max(0, first - 1)], along[min(stop, len(along) - 1)]))
    return found


def _water(course: Course, stations: Floats, site: Site) -> list[River]:
    """It ends where it dips under the water level."""
    settings, (x, _, z) = course.settings, stations.T
    rim = within_limits(settings, stations, site.ground)
    surface = np.stack([x, rim - settings.depth * (1 - settings.water_fill), z], axis=1).round(3)
    above = surface[:, 1] > (-np.inf if site.water_level is None else site.water_level)
    parts = (surface[max(0, first - 1) : stop + 1] for first, stop in _runs(above))
    return [River(id=course.id, points=as_tuples(p), width=settings.core_width) for p in parts]


def _runs(flags: np.typing.NDArray[np.bool_]) -> list[list[int]]:
    """The start and stop of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()

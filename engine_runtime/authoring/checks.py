"""Warnings about roads that compile, but not to what their designer wants."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from engine_runtime import cures
from engine_runtime.geometry.polyline import arc_lengths, points_at, sideways
from engine_runtime.geometry.polyline_set import Indices, PolylineSet
from engine_runtime.ground.batches import in_batches
from engine_runtime.ground.grid import Grid, smallest_cell
from engine_runtime.ground.heights import sculpt_offsets
from engine_runtime.ground.profiles import HeightField
from engine_runtime.level.environment import MAX_GRID_NODES, Bounds, PathProfile
from engine_runtime.records import Floats

from .compiler import Landscape
from .plan import Course
from .roads.surveys import centre_line, within_limits
from .sculpting import sculpt_grid, wanted_stages
from .tracks import LEAST_RADIUS, MOST_RADIUS, MOST_TILT

MAX_RESIDUAL = 0.05
_GRADE_RUN = 6.0  # A grade is measured over this length.
_MAX_CLIMB = 0.1
_LEAST_LAKE = 8.0  # Twice its area.


class RoadWarning(NamedTuple):
    id: str
    cause: str
    cure: str


def check_courses(landscape: Landscape, only: str | None = None) -> Iterator[RoadWarning]:
    """With `only`, the quick checks of one course."""
    ground = partial(in_batches, wanted_stages(landscape.wanted, landscape.plan.relief).flattened)
    slopes = _Slopes(landscape) if only is None else None
    for course in (landscape.courses[it.id] for it in landscape.plan.courses):
        if only in (None, course.id):
            yield from _check_grid(landscape, course)
            yield from _check_curve(course)
            lines = _centre_lines(landscape, course, ground)
            if course.settings.use_water:
                yield from _check_flow(course, lines)
            elif course.settings.use_surface or not course.settings.depth:
                yield from _check_grade(course, lines)
            if slopes is not None:
                yield from _check_residual(landscape, course, slopes)


class _Slopes:
    """Rivers with their banks, and roads' shoulders. Another road over them gets creases."""

    def __init__(self, landscape: Landscape) -> None:
        courses = landscape.courses.values()
        carving = [it for it in courses if it.settings.use_water or it.settings.use_carve]
        owners = [it for it in carving for _ in it.lines]
        self._ids = np.array([it.id for it in owners])
        self._inner = np.array(
            [0 if it.settings.use_water else it.settings.core_width / 2 for it in owners]
        )
        terrain = landscape.wanted
        cell = max(sculpt_grid(terrain, landscape.plan.sculpt_cell_size).cell) if terrain else 0
        self._lines = PolylineSet(
            [line[:, ::2] for it in carving for line in it.lines],
            [it.settings.core_width / 2 + it.settings.shoulder + 1.5 * cell for it in owners],
        )

    def under(self, course: Course, x: Floats, z: Floats) -> Indices:
        """Those of the points that lie on another course's slope."""
        if course.settings.use_water or not len(self._ids):
            return np.empty(0, np.intp)
        hits = self._lines.hits(x, z)
        is_others = self._ids[hits.line] != course.id
        return hits.point[is_others & (hits.distance >= self._inner[hits.line])]


def _worst_residual(
    landscape: Landscape,
    course: Course,
    profile: PathProfile,
    junctions: PolylineSet,
    slopes: _Slopes,
) -> tuple[float, float, float]:
    """How far the engine's ground is from the wanted ground in a core, and at which x and z."""
    plan, terrain = landscape.plan, landscape.wanted
    if terrain is None or landscape.environment.sculpt is plan.sculpt:
        return 0.0, 0.0, 0.0
    cell = min(sculpt_grid(terrain, plan.sculpt_cell_size).cell)
    # A channel's rim is a crease, which nobody travels along.
    width = min(getattr(profile, "widths", ()), default=profile.width)
    half = max(0.0, width / 2 - (1.5 * cell if profile.depth else 0))
    # Where a road ends on a slope there is a crease too, which no setting takes away.
    length = profile.line.along[-1]
    inset = min(1.5 * cell, length / 4)
    line = points_at(profile.line.points, np.arange(inset, length - inset, 0.43 * cell))
    across = np.linspace(-half, half, min(41, 2 * int(half / (0.43 * cell)) + 3))
    x, z = (line[:, None] + across[:, None] * sideways(line)[:, None]).reshape(-1, 2).T
    inside = terrain.bounds.holds(x, z)
    # Each road or river has its own idea of the ground there.
    inside[junctions.hits(x, z).point] = False
    inside[slopes.under(course, x, z)] = False
    x, z = x[inside], z[inside]
    wanted = in_batches(wanted_stages(terrain, plan.relief).carved, x, z)
    wanted += sculpt_offsets(plan.sculpt, x, z) if plan.sculpt else 0
    got = in_batches(landscape.ground.stages.sculpted, x, z)
    if not len(gaps := np.abs(got - wanted)):
        return 0.0, 0.0, 0.0
    return float(gaps[row := gaps.argmax()]), float(x[row]), float(z[row])


def _check_residual(landscape: Landscape, course: Course, slopes: _Slopes) -> Iterator[RoadWarning]:
    if course.settings.use_water and course.settings.use_joins:
        return  # Its water is cut to the bed as that is drawn, and a confluence has creases.
    profiles, junctions = landscape.works[course.id].profiles, _junctions(landscape, course)
    found = (_worst_residual(landscape, course, it, junctions, slopes) for it in profiles)
    worst, x, z = max(found, default=(0, 0, 0))
    if worst > MAX_RESIDUAL:
        cause = f"The ground lies up to {worst * 100:.0f} cm above or below this road"
        cause += f", at X {x:z.0f} m, Y {-z:z.0f} m"
        cure = "Round that corner, or part roads that overlap"
        plan, finer = landscape.plan, round(landscape.plan.sculpt_cell_size / 2, 2)
        if plan.terrain and finer >= smallest_cell(plan.terrain.bounds):
            cure = cures.FINER_SCULPT.format(f"{finer:g}")
        yield RoadWarning(course.id, cause, cure)


def _junctions(landscape: Landscape, course: Course) -> PolylineSet:
    centres, radii = [], []
    for branch in landscape.courses.values():
        for join in (it for it in branch.joins if course.id in (branch.id, it.road)):
            road = landscape.courses[join.road]
            centres.append(
                landscape.works[road.id].tracks[join.road_spline].point_at(join.place)[::2]
            )
            radii.append(
                sum(it.settings.core_width / 2 + it.settings.shoulder for it in (road, branch))
            )
    return PolylineSet.of_discs(centres, radii)


def _check_grid(landscape: Landscape, course: Course) -> Iterator[RoadWarning]:
    settings, terrain = course.settings, landscape.environment.terrain
    if terrain is None:
        if settings.use_carve or settings.use_paint:
            yield RoadWarning(course.id, "There is no terrain to carve or paint", cures.ADD_TERRAIN)
        return
    cell = max(Grid.of(terrain).cell)
    if 0 < settings.core_width < 2 * cell - 1e-6:
        cause = f"The terrain's {cell:.3g} m cells are too coarse"
        cause += f" for a width of {settings.core_width:g} m"
        size = _largest_cell(terrain.bounds, settings.core_width / 2)
        cure = cures.SMALLER_CELLS.format(f"{size:g}")
        if size < smallest_cell(terrain.bounds, MAX_GRID_NODES):
            width = math.ceil(200 * cell - 1e-4) / 100
            cure = cures.WIDEN.format(f"{width:g}")
        yield RoadWarning(course.id, cause, cure)


def _largest_cell(bounds: Bounds, most: float) -> float:
    """A grid has whole cells, so its own may be larger than those asked for."""
    centimetres = math.floor(100 * most + 1e-4)
    while centimetres > 1:
        if max(Grid.with_cells_of(bounds, centimetres / 100).cell) <= most + 5e-7:
            break
        centimetres -= 1
    return centimetres / 100


def _check_grade(course: Course, lines: Iterable[Floats]) -> Iterator[RoadWarning]:
    steepest = place = passed = 0.0
    for stations in lines:
        along = arc_lengths(stations)
        run = min(_GRADE_RUN, along[-1])
        starts = np.linspace(0, along[-1] - run, len(along))
        rise = np.interp(starts + run, along, stations[:, 1]) - np.interp(
            starts, along, stations[:, 1]
        )
        grades = 100 * np.abs(rise) / run
        if grades.max() > steepest:
            steepest, place = grades.max(), passed + starts[grades.argmax()] + run / 2
        passed += along[-1]
    if steepest > course.settings.max_grade + 0.5:
        limit = course.settings.max_grade
        cause = f"The grade is {steepest:.0f}% at {place:.0f} m along, over the limit of {limit:g}%"
        yield RoadWarning(
            course.id, cause, "Take a gentler line, add Smoothing, or raise Max Grade"
        )


def _check_flow(course: Course, lines: Iterable[Floats]) -> Iterator[RoadWarning]:
    climb = 0.0
    for stations in lines:
        heights = stations[:: 1 if stations[0, 1] >= stations[-1, 1] else -1, 1]
        climb = max(climb, (heights - np.minimum.accumulate(heights)).max())
    if climb > _MAX_CLIMB:
        cure = cures.RUN_DOWNHILL
        if course.settings.height_mode == "DOWNHILL":
            cure = "End it where it meets other water, or lead it round that"
        yield RoadWarning(course.id, f"The river runs uphill, by {climb:.1f} m", cure)


def _check_curve(course: Course) -> Iterator[RoadWarning]:
    radii, tilts = (
        [v for it in course.splines for v in getattr(it, n)] for n in ("radii", "tilts")
    )
    if any(not LEAST_RADIUS <= radius <= MOST_RADIUS for radius in radii):
        cause = (
            f"A point's radius is not from {LEAST_RADIUS:g} to {MOST_RADIUS:g}, and is held there"
        )
        yield RoadWarning(course.id, cause, "Set it with Alt+S in Edit Mode")
    if any(abs(tilt) > MOST_TILT + 1e-3 for tilt in tilts):
        cause = f"A point is tilted by over {np.degrees(MOST_TILT):.0f}°, and is banked only so far"
        yield RoadWarning(course.id, cause, "Clear it with Alt+T in Edit Mode")
    if any(tilts) and not course.settings.use_carve:
        yield RoadWarning(course.id, "Its tilt has no ground to bank", cures.CARVE)
    if any(course.materials) and not course.settings.use_surface:
        cause = "Its material is not shown, since it has no surface"
        yield RoadWarning(course.id, cause, cures.PAVE)
    total = sum(track.length for track in course.tracks)
    for name, spans in (("bridge", course.settings.bridges), ("tunnel", course.settings.tunnels)):
        if any(min(it.start, it.end) >= total for it in spans):
            cause = f"A {name} starts beyond the road's end, at {total:.0f} m"
            yield RoadWarning(course.id, cause, "Change its distances, or remove it")
    for bridge, tunnel in product(course.settings.bridges, course.settings.tunnels):
        if max(bridge.start, tunnel.start) < min(bridge.end, tunnel.end):
            cause = "A bridge overlaps a tunnel, so all of it is tunnel"
            yield RoadWarning(course.id, cause, "Change their distances")
    for x, _, z in (it.points.T for it in course.tracks if course.is_lake(it)):
        if abs(x[:-1] @ z[1:] - x[1:] @ z[:-1]) < _LEAST_LAKE:
            cause = "The lake's outline crosses itself, or encloses next to nothing"
            yield RoadWarning(course.id, cause, "Lead its points once round the shore")


def _centre_lines(landscape: Landscape, course: Course, ground: HeightField) -> Iterator[Floats]:
    settings, works = course.settings, landscape.works[course.id]
    for track in (it for it in course.tracks if not course.is_lake(it)):
        known = works.surveys.get(track.spline)
        stations = centre_line(settings, track.points, ground) if known is None else known.copy()
        if settings.use_carve or settings.use_water:
            stations[:, 1] = within_limits(settings, stations, ground)
        elif not settings.tunnels:
            stations[:, 1] = ground(stations[:, 0], stations[:, 2])
        yield stations[works.own_stations.get(track.spline, slice(None))]

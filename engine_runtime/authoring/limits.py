"""How much a plan may ask for, checked before any of it is compiled."""

import numpy as np

from engine_runtime.checks.limits import MAX_FEATURES, MAX_SIDE, check_ground
from engine_runtime.errors import InputError
from engine_runtime.geometry.polyline import arc_lengths
from engine_runtime.geometry.splines import Spline
from engine_runtime.level.environment import Environment
from engine_runtime.level.level import Level

from .plan import Course, GroundPlan

MAX_CONTROL_POINTS = 20_000
MAX_ROAD_LENGTH = 100_000.0
MAX_SETTING = 10_000.0
MAX_ROAD_WIDTH = 500.0
MAX_BRIDGE, MAX_TUNNEL = 1000.0, 5000.0
MAX_CORNER_RADIUS = 50.0


def check_plan(plan: GroundPlan) -> None:
    check_ground(Level(environment=Environment(terrain=plan.terrain, sculpt=plan.relief)))
    if len(plan.areas) + len(plan.courses) > MAX_FEATURES:
        raise InputError("", f"There are over {MAX_FEATURES:,} roads and regions", "Remove some")
    for area in plan.areas:
        check_splines(area.splines)
    for course in plan.courses:
        check_course(course)


def check_splines(splines: tuple[Spline, ...]) -> None:
    if sum(len(spline.points) for spline in splines) > MAX_CONTROL_POINTS:
        raise InputError("", f"The curve has over {MAX_CONTROL_POINTS:,} points", "Decimate it")
    if any(np.abs(item.points + item.handles).max(initial=0) > MAX_SIDE for item in splines):
        raise InputError("", f"The curve reaches beyond {MAX_SIDE:,.0f} m", "Move it nearer")


def check_course(course: Course) -> None:
    settings = course.settings
    check_splines(course.splines)
    for key, value in vars(settings).items():
        if isinstance(value, float) and abs(value) > MAX_SETTING:
            raise InputError(
                "",
                f"Its {key.replace('_', ' ')} is {value:g}",
                f"Keep it within {MAX_SETTING:,.0f}",
            )
    radius = max((track.radii.max() for track in course.tracks), default=1.0)
    is_drawn = settings.use_surface or settings.bridges or settings.tunnels
    if settings.corner_radius > MAX_CORNER_RADIUS:
        raise InputError("", f"Its corners' radius is over {MAX_CORNER_RADIUS:.0f} m", "Lower it")
    if settings.paved_widths(radius) > MAX_ROAD_WIDTH and is_drawn:
        raise InputError("", f"The road is over {MAX_ROAD_WIDTH:.0f} m wide", "Narrow it")
    if sum(arc_lengths(line)[-1] for line in course.lines) > MAX_ROAD_LENGTH:
        raise InputError("", f"The road is over {MAX_ROAD_LENGTH / 1000:.0f} km long", "Split it")
    for name, longest in (("bridges", MAX_BRIDGE), ("tunnels", MAX_TUNNEL)):
        if sum(abs(span.end - span.start) for span in getattr(settings, name)) > longest:
            cause = f"Its {name} are over {longest:,.0f} m long together"
            raise InputError("", cause, "Shorten them, or split the road")

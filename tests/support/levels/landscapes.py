"""Seeded ground, as the engine's records and as a designer's plan."""

import copy
from dataclasses import replace

import numpy as np

from engine_runtime.authoring.plan import PRESETS, Area, AreaSettings, Course, GroundPlan, Span
from engine_runtime.authoring.sculpting import cropped, sculpt_grid
from engine_runtime.geometry.splines import Spline, as_tuples
from engine_runtime.ground.palette import MATERIALS
from engine_runtime.level.environment import Bounds, Terrain


def course(points, preset="ROAD", id="road", smooth=False, **settings):
    """Points are (x, z) or (x, y, z)."""
    placed = tuple((p[0], p[1] if len(p) == 3 else 0.0, p[-1]) for p in points)
    spline = Spline(points=placed)
    if smooth:
        spline = Spline(kind="nurbs", points=placed, weights=(1.0,) * len(placed), endpoint=True)
    return Course(id=id, settings=replace(PRESETS[preset], **settings), splines=(spline,))


def hill(terrain, height=8.0, spread=14.0):
    grid = sculpt_grid(terrain, 1.0)
    x, z = grid.axes(range(grid.columns + 1), range(grid.rows + 1))
    return cropped(grid, (height * np.exp(-(x * x + z * z) / spread**2)).round(3))


def random_course(rng, id, side):
    steps = rng.uniform(-22, 22, (rng.integers(2, 7), 3)) * (1, 0.1, 1)
    points = np.cumsum(steps, axis=0) + rng.uniform(-side / 3, side / 3, 3) * (1, 0, 1)
    made = course(
        as_tuples(points.round(2)),
        str(rng.choice(["ROAD", "ROAD", "TRAIL", "RIVER", "RIVER", "RAMP"])),
        id,
        smooth=rng.random() < 0.5,
        height_mode=str(rng.choice(["GROUND"] * 3 + ["FIXED", "GRADE", "CURVE", "DOWNHILL"])),
        width=float(rng.uniform(4, 9)),
        shoulder=float(rng.choice([0, 2, 5])),
        use_sidewalk=rng.random() < 0.3,
        use_max_cut=rng.random() < 0.3,
        wall_height=float(rng.choice([0, 0, 1])),
        bridges=(Span(start=20, end=25),) * (rng.random() < 0.2),
        tunnels=(Span(start=30, end=40),) * (rng.random() < 0.2),
    )
    spline, count = made.splines[0], len(points)
    if rng.random() < 0.4:
        radii, tilts = rng.uniform(0.5, 2, count).tolist(), rng.uniform(-0.2, 0.2, count).tolist()
        spline = replace(spline, radii=tuple(radii), tilts=tuple(tilts))
    spline = replace(spline, cyclic=count > 3 and rng.random() < 0.3)
    materials = ("Setts", "", "Flags") * (rng.random() < 0.4)
    return replace(made, splines=(spline,), materials=materials)


def moved_on_to(rng, course, other):
    """So that it starts at one of the other's points."""
    points, theirs = np.array(course.splines[0].points), other.splines[0].points
    points += (theirs[rng.integers(len(theirs))] - points[0]) * (1, 0, 1)
    return replace(course, splines=(replace(course.splines[0], points=as_tuples(points)),))


def random_area(rng, id, side):
    role = str(rng.choice(["region", "region", "pad", "clearing"]))
    settings = AreaSettings(
        shape=str(rng.choice(["CIRCLE", "RECT", "LINE"])),
        material=str(rng.choice(list(MATERIALS))),
        use_height=rng.random() < 0.5,
        is_hole=rng.random() < 0.2,
    )
    return Area(
        id=id,
        role=role,
        settings=settings,
        position=tuple((rng.uniform(-side / 2, side / 2, 3) * (1, 0.05, 1)).tolist()),
        half_extents=tuple(rng.uniform(3, 15, 2).tolist()),
        yaw=float(rng.uniform(-3, 3)),
        splines=random_course(rng, id, side).splines,
    )


def random_plan(rng, side=150.0):
    terrain = Terrain(
        bounds=Bounds(w=side, d=side * 0.8),
        cell_size=float(rng.choice([1.1, 2.5])),
        height=6.0,
        frequency=0.012,
        ridged=rng.random() < 0.2,
        seed=str(rng.integers(99)),
        water_level=-2.0,
    )
    courses = [random_course(rng, f"course-{n}", side) for n in range(4)]
    courses += [
        moved_on_to(rng, random_course(rng, f"{it.id}-arm", side), it) for it in courses[:2]
    ]
    return GroundPlan(
        terrain=terrain,
        relief=hill(terrain) if rng.random() < 0.3 else None,
        areas=tuple(random_area(rng, f"area-{n}", side) for n in range(7)),
        courses=tuple(courses),
    )


def random_edit(rng, plan, side=150.0):
    """Mostly a drag; sometimes a removal, an addition or another order."""
    key, make = [("courses", random_course), ("areas", random_area)][rng.integers(2)]
    items, chance = list(getattr(plan, key)), rng.random()
    index = rng.integers(len(items))
    item, step = items[index], rng.uniform(-6, 6, 3) * (1, 0.2, 1)
    if chance < 0.1 and len(items) > 1:
        del items[index]
    elif chance < 0.2:
        items.insert(index, make(rng, f"new-{rng.integers(10**9)}", side))
    elif chance < 0.3:
        items.insert(0, items.pop(index))
    else:
        points = np.array(item.splines[0].points)
        points[rng.integers(len(points))] += step
        items[index] = replace(item, splines=(replace(item.splines[0], points=as_tuples(points)),))
        if key == "areas":
            items[index] = replace(items[index], position=tuple((item.position + step).tolist()))
    return replace(plan, **{key: tuple(items)})


def damaged(rng, data):
    """A copy of some JSON with one value replaced by an odd one."""

    def places(value):
        for key in range(len(value)) if isinstance(value, list) else value:
            yield value, key
            if isinstance(value[key], list | dict) and key != "offsets":
                yield from places(value[key])

    odd = [0, -1, -1e6, 1e-300, 0.5, 1e308, 3e4, None, "x", [], {}, True]
    data = copy.deepcopy(data)
    found = list(places(data))
    holder, key = found[rng.integers(len(found))]
    holder[key] = odd[rng.integers(len(odd))]
    return data

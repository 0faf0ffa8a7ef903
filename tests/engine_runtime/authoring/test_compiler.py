import json
from dataclasses import replace

import numpy as np
import pytest

from engine_runtime.authoring.checks import check_courses
from engine_runtime.authoring.compiler import Compiler
from engine_runtime.authoring.limits import check_plan
from engine_runtime.authoring.plan import Area, AreaSettings, GroundPlan, Span
from engine_runtime.errors import InputError
from engine_runtime.ground.ground import Ground
from engine_runtime.ground.heights import sculpt_offsets
from engine_runtime.level import Level
from engine_runtime.level.environment import Bounds, Environment, Terrain
from engine_runtime.records import decode, encode
from engine_runtime.surfaces.parts import Kind
from tests.support.levels.landscapes import course, damaged, hill, random_edit, random_plan
from tests.support.surfaces import assert_same_surfaces, covering, world_of

HILLS = Terrain(bounds=Bounds(w=128, d=96), cell_size=1, height=6, frequency=0.01, seed="hills")
ALONG, ACROSS = np.linspace(-45, 45, 701)[None, :], np.linspace(-2.99, 2.99, 31)[:, None]


def exported(plan):
    """The engine's rules on the data as it leaves, and the warnings."""
    landscape = Compiler().compile(plan)
    data = json.loads(json.dumps(encode(landscape.environment)))
    return Ground(decode(Environment, data)), list(check_courses(landscape))


def drawn(compiler, plan, earlier=None, **options):
    landscape = compiler.compile(plan, **options)
    level = Level(environment=landscape.environment, rivers=landscape.rivers)
    return (earlier or world_of(Level())).updated(level, ground=landscape.ground)


@pytest.mark.parametrize("seed", range(8))
def test_rebuilding_what_an_edit_touches_equals_rebuilding_all(seed):
    rng, compiler = np.random.default_rng(seed), Compiler()
    plan = random_plan(rng)
    world = drawn(compiler, plan)
    assert world.surfaces
    for _ in range(6):
        plan = random_edit(rng, plan)
        world, fresh = drawn(compiler, plan, world), drawn(Compiler(), plan)
        assert world.level == fresh.level
        assert_same_surfaces(world.surfaces, fresh.surfaces)


@pytest.mark.parametrize("seed", range(4))
def test_what_a_drag_puts_off_is_made_up_when_it_ends(seed):
    rng, compiler = np.random.default_rng(100 + seed), Compiler()
    plan = random_plan(rng)
    world = drawn(compiler, plan)
    assert world.surfaces
    for _ in range(5):
        world = drawn(compiler, plan := random_edit(rng, plan), world, is_dragging=True)
        world.surfaces.parts_in_a_drag()
    world, fresh = drawn(compiler, plan, world), drawn(Compiler(), plan)
    assert world.level == fresh.level
    assert_same_surfaces(world.surfaces, fresh.surfaces)


def test_a_drag_of_a_graded_road_shows_first_where_the_point_is():
    points = [(x, -70.0) for x in range(-180, 181, 10)]
    terrain, compiler = replace(HILLS, bounds=Bounds(w=384, d=256)), Compiler()
    plan = GroundPlan(terrain=terrain, courses=(course(points, "RAMP"),))
    world = drawn(compiler, plan)
    before = {part.stamp for part in world.surfaces.parts.values()}
    points[18] = (0.0, -55.0)
    world = drawn(compiler, replace(plan, courses=(course(points, "RAMP"),)), world)
    parts, is_whole = world.surfaces.parts_in_a_drag()
    (key,) = (key for key, part in parts.items() if part.stamp not in before)
    assert key.tile == (1, 0) and not is_whole
    assert covering([parts[key].surface()], 0, -55) == pytest.approx(
        world.ground.height(0, -55), abs=0.01
    )
    assert sum(part.stamp not in before for part in world.surfaces.parts.values()) == 3


def test_moving_a_point_rebuilds_only_the_tiles_near_it():
    points = [(x, -70.0) for x in range(-180, 181, 10)]
    terrain, compiler = replace(HILLS, bounds=Bounds(w=384, d=256)), Compiler()
    world = drawn(compiler, GroundPlan(terrain=terrain, courses=(course(points),)))
    before = set(map(world.surfaces.stamp, world.surfaces))
    points[18] = (0.0, -65.0)
    after = drawn(compiler, GroundPlan(terrain=terrain, courses=(course(points),)), world).surfaces
    changed = [key for key in after if after.stamp(key) not in before]
    assert [key.tile for key in changed if key.kind is Kind.TERRAIN] == [(1, 0)]
    assert 1 <= sum(key.kind is Kind.ROADS for key in changed) <= 2


@pytest.mark.parametrize("ridged", [False, True])
@pytest.mark.parametrize("mode", ["FIXED", "GRADE", "CURVE", "GROUND"])
def test_a_road_through_a_sculpted_hill_is_within_5_cm_between_the_nodes(mode, ridged):
    terrain = replace(HILLS, ridged=ridged)
    relief, heights = hill(terrain), ([-50, 0, 50], [0.0, 4.0, 1.0])
    # Turned against the grid, so that the core's edges pass through cells everywhere.
    cos, sin = np.cos(0.3), np.sin(0.3)
    points = [(at * cos, y, at * sin) for at, y in zip(*heights, strict=True)]
    ends = {"use_ground_ends": False, "start_height": -1.0, "end_height": 3.0}
    road = course(points, height_mode=mode, level=1.0, shoulder=3.0, max_grade=99.0, **ends)
    ground, warnings = exported(GroundPlan(terrain=terrain, relief=relief, courses=(road,)))

    foot = ALONG * cos, ALONG * sin
    wanted = {
        "FIXED": 1.0,
        "GRADE": 1 + ALONG * 0.04,
        "CURVE": np.interp(ALONG, *heights),
        "GROUND": Ground(Environment(terrain=terrain)).heights(*foot)
        + sculpt_offsets(relief, *foot),
    }[mode]
    got = ground.heights_under_roads(foot[0] - ACROSS * sin, foot[1] + ACROSS * cos)
    is_too_rough = ridged and mode == "GROUND"
    assert np.abs(got - wanted).max() <= 0.05 or (is_too_rough and warnings[0].id == "road")
    assert is_too_rough or warnings == []
    beside = Ground(Environment(terrain=terrain)).height(0, 16) + 8 * np.exp(-((16 / 14) ** 2))
    assert ground.height(0, 16) == pytest.approx(beside, abs=0.002)


def test_a_road_that_the_sculpt_cannot_hold_is_named():
    zigzag = course([(-15, 0, 0), (2, 5, 0), (15, 0, 0)], height_mode="CURVE", max_grade=99.0)
    _, (warning,) = exported(GroundPlan(terrain=HILLS, sculpt_cell_size=4.0, courses=(zigzag,)))
    assert warning.id == "road" and "cm above or below this road" in warning.cause


def test_a_pad_levels_sculpted_ground():
    settings = AreaSettings(use_height=True)
    pad = Area(id="pad", role="pad", settings=settings, position=(6, 2, 0), half_extents=(9, 9))
    ground, _ = exported(GroundPlan(terrain=HILLS, relief=hill(HILLS), areas=(pad,)))
    assert ground.heights(np.linspace(-1, 13, 50), 0.4) == pytest.approx(2, abs=0.02)


def test_what_the_engine_can_express_needs_no_sculpt_and_a_foreign_one_passes_through():
    ramp = course([(-40, 0), (40, 10)], "RAMP", bridges=(Span(start=35, end=45),))
    plan = GroundPlan(terrain=HILLS, courses=(course([(0, -40), (5, 40)], id="other"), ramp))
    environment = Compiler().compile(plan).environment
    _, first, second = environment.terrain.path_profiles
    assert environment.sculpt is None
    grades = [(p.height.end - p.height.start) / p.line.along[-1] for p in (first, second)]
    assert grades[0] == pytest.approx(grades[1], abs=1e-5)
    foreign = hill(HILLS)
    assert Compiler().compile(replace(plan, sculpt=foreign)).environment.sculpt is foreign


def test_a_downhill_river_never_climbs_and_another_is_warned_about():
    river = course([(-55, 0), (55, 0)], "RIVER")
    plan = GroundPlan(terrain=HILLS, relief=hill(HILLS), courses=(river,))
    landscape = Compiler().compile(plan)
    x, levels, z = np.array(landscape.rivers[0].points).T
    assert (np.diff(levels) * np.sign(levels[-1] - levels[0]) >= 0).all()
    assert levels - landscape.ground.heights(x, z) == pytest.approx(1.6, abs=0.05)
    assert list(check_courses(landscape)) == []

    climbing = course([(-55, 0), (55, 0)], "RIVER", height_mode="GROUND", smoothing=0.0)
    assert "runs uphill" in exported(replace(plan, courses=(climbing,)))[1][0].cause


def test_a_steep_grade_is_warned_about():
    steep = course([(0, 0, 0), (40, 12, 0)], height_mode="CURVE", max_grade=20.0)
    assert "grade is 30%" in exported(GroundPlan(terrain=HILLS, courses=(steep,)))[1][0].cause


def test_a_bridges_boxes_carry_a_walker_from_end_to_end():
    road = course(
        [(-40, 0, -30), (40, 8, 30)], height_mode="CURVE", bridges=(Span(start=40, end=60),)
    )
    (bridge,) = (
        Compiler().compile(GroundPlan(terrain=replace(HILLS, height=0), courses=(road,))).bridges
    )
    centres = np.array([box.center for box in bridge.boxes]) + bridge.origin
    halves = np.array([box.half_extents for box in bridge.boxes])
    for x, y, z in bridge.deck[1:-1]:
        under = (np.abs(centres - (x, 0, z)) <= halves + 1e-3)[:, ::2].all(axis=1)
        assert (centres + halves)[under, 1].max() == pytest.approx(y, abs=0.07)
    corners = bridge.surface.positions[bridge.surface.triangles]
    assert np.linalg.det(corners).sum() > 0, "the faces point inward"


def test_a_damaged_plan_is_refused_or_compiled():
    rng, refused = np.random.default_rng(0), 0
    plans = [random_plan(rng, 60.0) for _ in range(6)]
    stored = [encode(replace(p, areas=p.areas[:2], courses=p.courses[:2])) for p in plans]
    for index in range(150):
        try:
            plan = decode(GroundPlan, damaged(rng, stored[index % len(stored)]))
            check_plan(plan)
            ground = Compiler().compile(plan).ground
        except InputError:
            refused += 1
        else:
            assert np.isfinite(ground.height(1, 2))
    assert 30 < refused < 130

"""Roads that join, and water that meets other water."""

import math

import bpy
import numpy as np
import pytest

from blender_addon.blend_files import open_blend
from blender_addon.ground.current import current_ground, current_landscape, remember_joins
from engine_runtime.surfaces.parts import Kind
from tests.support.ground import add_road, built, causes, coloured
from tests.support.surfaces import covering


@pytest.fixture
def hills(level_scene):
    terrain = level_scene.fieldwalk_terrain
    terrain.width, terrain.depth, terrain.height = 160, 160, 20
    return level_scene


def end_of(road):
    """In Blender's x and y."""
    x, _, z = current_landscape(bpy.context.scene).courses[road.fieldwalk.id].lines[0][-1]
    return pytest.approx((x, -z), abs=0.02)


def water(scene):
    return built(scene).surfaces.joined(Kind.WATER, Kind.RIVER)


def test_an_end_snaps_and_stays_joined_when_either_road_moves(hills, tmp_path):
    main = add_road([(-60, 0), (0, 0), (60, 0)], name="Main")
    lane = add_road([(20, 50), (20, 1.7)], name="Lane")
    assert end_of(lane) == (20, 0)
    assert lane.data.splines[0].bezier_points[1].co.xy[:] == end_of(lane)
    main.location.y = -25
    assert end_of(lane) == (20, -25)
    lane.location.x = 30
    assert end_of(lane) == (20, -25)
    main.name = "Renamed"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "joined.blend"))
    open_blend(tmp_path / "joined.blend")
    lane = bpy.data.objects["Lane"]
    assert end_of(lane) == (20, -25)
    remember_joins(bpy.context.scene)
    lane.data.splines[0].bezier_points[1].co.y = 10
    assert end_of(lane) == (20, 10)


@pytest.mark.parametrize("change", ["subdivide", "switch_direction"])
def test_a_junction_stays_put_when_the_points_of_its_road_are_numbered_anew(hills, change):
    main, lane = add_road([(-60, 0), (0, 0), (60, 0)]), add_road([(20, 50), (20, 1)])
    bpy.context.view_layer.objects.active = main
    lane.select_set(False)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curve.select_all(action="SELECT")
    getattr(bpy.ops.curve, change)()
    bpy.ops.object.mode_set(mode="OBJECT")
    assert end_of(lane) == (20, 0)


def test_an_end_lets_go_of_a_road_that_is_deleted_or_does_not_join(hills):
    main, lane = add_road([(-60, 0), (60, 0)]), add_road([(20, 50), (20, 1)])
    main.location.y, main.fieldwalk_road.use_joins = -25, False
    assert end_of(lane) == (20, 0)
    bpy.data.objects.remove(main)
    assert end_of(lane) == (20, 0)


@pytest.mark.parametrize("mode", ["GROUND", "FIXED", "GRADE"])
def test_joined_roads_share_their_height_and_neither_is_dented(hills, mode):
    main = add_road([(-70, 0), (70, 0)]).fieldwalk_road
    main.height_mode, main.level = mode, current_ground(hills).height(20, 0) + 2
    core = np.meshgrid(np.arange(0, 40, 0.5), np.linspace(-2.9, 2.9, 7))
    alone = current_ground(hills).heights(*core)
    add_road([(5, 75), (20, 1)])
    ground = current_ground(hills)
    assert np.abs(ground.heights(*core) - alone).max() < 0.02
    along = np.linspace(0, 0.5, 20)  # Every 2 m.
    heights = ground.heights(20 - 15 * along, -75 * along)
    assert np.abs(heights[1:-1] - (heights[2:] + heights[:-2]) / 2).max() < 0.1


def test_a_junction_has_round_corners_and_the_joined_road_runs_through(hills):
    hills.fieldwalk_terrain.height = 0
    for name, points in (("Main", [(-60, 0), (60, 0)]), ("Arm", [(0, -50), (0, -1)])):
        add_road(points, width=6 + (name == "Arm")).data.materials.append(coloured(name, (1, 1, 1)))
    surfaces = built(hills).surfaces.joined(Kind.ROADS)
    for side in (-1, 1):
        for turn in np.linspace(0.2, 1.4, 5):
            places = (
                (side * (7.5 - r * math.cos(turn)), 7 - r * math.sin(turn)) for r in (3.9, 4.1)
            )
            assert [len(covering(surfaces, *it)) for it in places] == [0, 1]
    assert len(covering([it for it in surfaces if "Main" in it.look], 0, 2)) == 1
    assert all(len(covering(surfaces, x, z)) == 1 for x in range(-3, 4) for z in range(-2, 9))
    assert not any(len(covering(surfaces, x, -3.2)) for x in range(-9, 9))


@pytest.mark.parametrize("way", [1, -1])
def test_roads_end_to_end_go_on_in_width_grade_and_uvs(hills, way):
    tar = coloured("Tar", (0.1, 0.1, 0.1))
    add_road([(-70, 0), (0, 0)], width=10).data.materials.append(tar)
    natural = current_ground(hills).height(70, 0)
    add_road([(1, 0.5), (70, 0)][::way], width=4).data.materials.append(tar)
    world = built(hills)
    surfaces = world.surfaces.joined(Kind.ROADS)
    edge = np.arange(0, 6, 0.1)
    halves = [max(z for z in edge if len(covering(surfaces, x, z))) for x in range(-6, 45, 3)]
    assert (halves[0], halves[-1]) == pytest.approx((5, 2), abs=0.15)
    assert np.diff(halves).min() > -0.55 and np.diff(halves).max() <= 0.1
    heights = world.ground.heights(np.arange(-20.0, 20), 0)
    assert np.abs(np.diff(heights, 2)).max() < 0.03
    assert world.ground.heights_under_roads(70, 0) == pytest.approx(natural, abs=0.02)
    (top,) = (it for it in surfaces if it.look)
    is_top = np.abs(top.positions[:, 2]) < 1.2
    is_top &= np.abs(top.positions[:, 0]) < 60
    x, _, z = top.positions[is_top].T
    assert np.allclose(top.uvs[is_top], np.c_[0.5 + z / 10, -(x + 70) / 10], atol=0.01)


def test_a_crossroads_leaves_the_earlier_road_as_it_was_and_has_four_round_corners(hills):
    add_road([(-70, 0), (70, 0)]).fieldwalk_road.max_grade = 99
    core = np.meshgrid(np.arange(0, 40, 0.5), np.linspace(-2.9, 2.9, 7))
    alone = current_ground(hills).heights(*core)
    across = add_road([(20, -70), (20, 70)]).fieldwalk_road
    across.height_mode, across.level, across.max_grade = "FIXED", alone.mean() + 2, 99
    world = built(hills)
    assert np.abs(world.ground.heights(*core) - alone).max() < 0.02
    assert np.abs(np.diff(world.ground.heights(20, np.arange(-40, 40)))).max() < 0.15
    surfaces = world.surfaces.joined(Kind.ROADS)
    assert all(len(covering(surfaces, 20 + x, z)) for x in (-3.9, 3.9) for z in (-3.9, 3.9))
    assert causes(hills) == [] and not across.joins


def test_roads_that_go_on_at_an_angle_meet_along_the_mitre(hills):
    for name, points in (("First", [(-60, 0), (0, 0)]), ("Second", [(0, 0), (0, 60)])):
        add_road(points).data.materials.append(coloured(name, (1, 1, 1)))
    surfaces = built(hills).surfaces.joined(Kind.ROADS)
    for x, z in np.random.default_rng(0).uniform(-1.7, 1.7, (40, 2)):
        (look,) = (it.look for it in surfaces if len(covering([it], x, z)))
        assert ("Second" in look) == (x > z)


def test_a_lake_with_no_room_for_water_is_named(hills):
    add_road([(0, 0), (20, 0)], preset="LAKE", smooth=False)
    assert "encloses next to nothing" in causes(hills)[0]


def assert_runs_downhill(surfaces, places):
    levels = [covering(surfaces, x, -y) for x, y in places]
    assert all(len(it) == 1 for it in levels), "it is dammed, or two sheets overlap"
    steps = np.diff(np.ravel(levels))
    assert steps.max() < 0.01 or steps.min() > -0.01
    return np.ravel(levels)


def assert_nothing_hangs(scene):
    """The water's free edges lie on the ground, and are clear there."""
    mesh, surfaces = built(scene).surfaces.terrain_mesh, water(scene)
    points = np.concatenate([it.positions[it.triangles] for it in surfaces]).reshape(-1, 3)
    shown = np.concatenate([it.opacity[it.triangles] for it in surfaces]).ravel()
    _, first, numbers = np.unique(
        (points + 1.7e-5).round(4), axis=0, return_index=True, return_inverse=True
    )
    triangles = numbers.reshape(-1, 3)
    edges = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], -1).reshape(-1, 2))
    edges, counts = np.unique(edges, axis=0, return_counts=True)
    rim = first[np.unique(edges[counts == 1])]
    x, y, z = points[rim].T
    is_shore = np.abs(y - mesh.heights_at(x, z)) < 0.001
    assert is_shore.sum() > 50 and shown[rim[is_shore]].max() < 0.01
    for x, _, z in points[rim[~is_shore]][::7]:  # Where large triangles meet small ones.
        beside = [(x + dx, z + dz) for dx in (-0.1, 0.1) for dz in (-0.1, 0.1)]
        assert all(len(covering(surfaces, *it)) == 1 for it in beside if np.abs(it).max() < 80)


@pytest.mark.parametrize("seed", ["fieldwalk", "a", "b"])
def test_a_tributary_meets_its_river_and_dams_nothing(hills, seed):
    hills.fieldwalk_terrain.seed = seed
    add_road([(-30, 40), (30, 40)], preset="RIVER")
    add_road([(0, 75), (0, 40)], preset="RIVER")
    surfaces = water(hills)
    levels = assert_runs_downhill(surfaces, [(x, 40) for x in range(-30, 31)])
    assert_runs_downhill(surfaces, [(0, y) for y in range(45, 76)])
    assert all(len(covering(surfaces, 0, -y)) == 1 for y in np.arange(38, 50, 0.5))
    assert_nothing_hangs(hills)
    main = surfaces[0]
    is_mid = np.abs(main.positions[:, 2] + 40) < 1
    assert (main.flow[is_mid, 0] * np.sign(levels[0] - levels[-1]) > 0).all()
    assert causes(hills) == []


@pytest.mark.parametrize("seed", ["a", "b", "c"])
@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("way", [-1, 1])
def test_a_branch_that_runs_along_its_river_leaves_it_with_no_step(hills, seed, side, way):
    hills.fieldwalk_terrain.seed = seed
    add_road([(-70, 0), (70, 0)], preset="RIVER")
    points = [(0, 0), (20 * side, 2), (35 * side, 12), (45 * side, 60)]
    add_road(points[::way], preset="RIVER")
    _, branch = current_landscape(hills).rivers
    levels = np.array(branch.points)[::way, 1]
    shared = np.abs(np.array(branch.points)[::way, 2]) <= 4.5
    mouth = np.flatnonzero(shared)[-1]
    assert abs(levels[mouth + 1] - levels[mouth]) < 0.15
    falls = np.diff(levels[mouth:])
    assert (falls >= 0).all() or (falls <= 0).all()
    assert causes(hills) == []


def test_a_closed_curve_is_a_lake_at_its_own_height_and_a_river_runs_into_it(hills):
    lake = add_road([(-30, -30), (20, -35), (25, 10), (-25, 15)], preset="RIVER", cyclic=True)
    for point in lake.data.splines[0].bezier_points:
        point.co.z = 0
    lake.location.z = -2.5
    add_road([(0, 75), (0, 0)], preset="RIVER")
    surfaces, ground = water(hills), current_ground(hills)
    for x, y in ((0, -10), (-20, -20), (18, 5), (0, 8)):
        assert covering(surfaces, x, -y) == pytest.approx([-2.5])
        assert ground.water_height(x, -y) == pytest.approx(-2.5) and ground.height(x, -y) < -3
        assert ground.material_at(x, -y) == "sand"
    assert_runs_downhill(surfaces, [(0, y) for y in range(-5, 76)])
    assert_nothing_hangs(hills)
    assert ground.water_height(50, 0) is None


def test_a_river_enters_the_terrains_water_with_no_patch_over_it(hills):
    terrain, ground = hills.fieldwalk_terrain, current_ground(hills)
    places = [(x, y) for x in range(-60, 61, 10) for y in range(-60, 61, 10)]
    low, *_, high = sorted(places, key=lambda it: ground.height(it[0], -it[1]))
    terrain.use_water, terrain.water_level = True, ground.height(low[0], -low[1]) + 2
    add_road([high, low], preset="RIVER")
    levels = assert_runs_downhill(water(hills), np.linspace(high, low, 90))
    assert levels[-1] == pytest.approx(terrain.water_level, abs=1e-4) and levels[0] > levels[-1] + 3
    assert_nothing_hangs(hills)

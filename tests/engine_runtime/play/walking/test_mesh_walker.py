import math
from dataclasses import replace

import numpy as np
import pytest

from engine_runtime.geometry.placement import upright_bases
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.level.environment import Environment, Terrain
from engine_runtime.level.player import Movement, Player
from engine_runtime.play.game import Game
from engine_runtime.play.live import LivePlay
from engine_runtime.records import decode
from tests.support.levels.mesh_courses import (
    box,
    course,
    floor,
    hold,
    profile,
    quad,
    ramp,
    spiral,
    stairs,
    start_at,
    subdivided,
)

WALK, SPRINT = ("moveForward",), ("moveForward", "sprint")
GAITS = pytest.mark.parametrize("gait", [WALK, SPRINT, (*WALK, "crouch")], ids="+".join)


def in_the_open(ticks, *held, heading=0.0):
    """The same keys under the engine's own walker, on its level ground."""
    return hold(start_at(LoadedLevel(Level(), LazyAssets()), heading=heading), ticks, *held)


def wall(start, end, height=3.0):
    (a, b), (c, d) = start, end
    return quad((a, 0, b), (c, 0, d), (c, height, d), (a, height, b))


def doorway(width=0.8, height=2.0, z=3.0):
    half = width / 2
    posts = box((-5, 0, z), (-half, 3, z + 0.3)), box((half, 0, z), (5, 3, z + 0.3))
    return np.concatenate([*posts, box((-half, height, z), (half, 3, z + 0.3))])


@pytest.mark.parametrize(
    "held", [WALK, SPRINT, ("moveBack", "moveLeft"), (*WALK, "crouch"), (*SPRINT, "jump")]
)
def test_on_a_level_floor_it_moves_as_the_engine_s_walker_does(held):
    walked = hold(start_at(course(floor()), heading=0.4), 120, *held)
    assert walked == pytest.approx(in_the_open(120, *held, heading=0.4), abs=1e-9)


@pytest.mark.parametrize(
    ("width", "height", "passes"),
    [(0.8, 2, True), (0.62, 1.8, True), (0.55, 2, False), (0.8, 1.75, False)],
)
def test_a_doorway_lets_through_a_body_that_fits(width, height, passes):
    z = hold(start_at(course(floor(), doorway(width, height))), 120, *WALK)[-1, 2]
    assert z > 6 if passes else z < 3


def test_a_door_post_turns_a_shoulder_aside():
    assert hold(start_at(course(floor(), doorway()), (0.3, 0, 0)), 120, *WALK)[-1, 2] > 6


@GAITS
@pytest.mark.parametrize("degrees", [10, 30, 45])
def test_a_ramp_is_walked_up_and_down_at_full_speed(degrees, gait):
    game, ticks = start_at(course(floor(), subdivided(ramp(degrees, rise=1), 2))), 330
    ticks = ticks if "crouch" in gait else 150
    up = hold(game, ticks, *gait)
    game.state.teleport(game.state.player.position, math.pi)
    down = hold(game, ticks, *gait)
    assert up[:, 2] == pytest.approx(in_the_open(ticks, *gait)[:, 2], abs=1e-6)
    assert (up[-1, 1], down[-1, 1], down[-1, 2]) == pytest.approx((1, 0, 0), abs=1e-6)
    assert up[:, 3].all() and down[:, 3].all()


@pytest.mark.parametrize(("degrees", "heading"), [(47, 0), (47, 1.2), (60, 0.5), (85, 0.5)])
def test_a_ramp_past_the_limit_is_climbed_neither_by_walking_nor_by_jumping(degrees, heading):
    top = 2 + 6 / math.tan(math.radians(degrees))
    level = course(floor(60), subdivided(profile([(2, 0), (top, 6)], 60), 4))
    assert hold(start_at(level, heading=heading), 120, *SPRINT)[:, 1].max() == 0
    game = start_at(level, heading=heading)
    assert hold(game, 300, *SPRINT, "jump")[:, 1].max() < 1.06
    assert hold(game, 60)[-1, 1::2].tolist() == [0, 1]


@pytest.mark.parametrize("x", [-0.45, -0.3, -0.15, 0, 0.1])
def test_the_edge_of_a_steep_beam_is_no_ladder(x):
    level = course(floor(), profile([(2, 0), (5, 5)], half_width=0.2))
    assert hold(start_at(level, (x, 0, 0)), 200, *WALK, "jump")[:, 1].max() < 1.5


@pytest.mark.parametrize("degrees", [0.01, 10, 30])
def test_a_jump_leaves_a_floor_that_rises(degrees):
    game = start_at(course(floor(), profile([(1, 0), (21, 20 * math.tan(math.radians(degrees)))])))
    hold(game, 60, *WALK)
    assert not hold(game, 1, *WALK, "jump")[0, 3]
    assert not hold(game, 15, *WALK)[:, 3].any()


def test_the_slope_limit_is_a_setting():
    assert hold(start_at(course(floor(), ramp(60), slope_limit=65)), 120, *WALK)[-1, 1] == 3
    assert hold(start_at(course(floor(), ramp(30), slope_limit=25)), 120, *WALK)[-1, 1] == 0


@GAITS
@pytest.mark.parametrize(
    ("rise", "run", "bevel"),
    [(0.18, 0.28, 0), (0.25, 0.2, 0), (0.4, 0.4, 0), (0.2, 0.3, 0.04), (0.3, 1, 0)],
)
def test_stairs_are_walked_up_and_down_at_full_speed_and_grounded(rise, run, bevel, gait):
    game = start_at(course(floor(), stairs(rise, run, 5, start=1, bevel=bevel)))
    ticks = 240 if "crouch" in gait else 120
    up = hold(game, ticks, *gait)
    game.state.teleport(game.state.player.position, math.pi)
    down = hold(game, ticks, *gait)
    assert up[:, 2] == pytest.approx(in_the_open(ticks, *gait)[:, 2], abs=1e-6)
    assert (up[-1, 1], down[-1, 1], down[-1, 2]) == pytest.approx((5 * rise, 0, 0), abs=1e-6)
    assert up[:, 3].all() and down[:, 3].all()


def test_stairs_are_climbed_while_leaning_on_their_wall():
    level = course(floor(), stairs(0.2, 0.25, 10), wall((0.5, 0), (0.5, 20), 6))
    walked = hold(start_at(level, heading=0.5), 150, *WALK)
    assert walked[-1, :3] == pytest.approx(
        (0.2, 2, in_the_open(150, *WALK, heading=0.5)[-1, 2]), abs=0.02
    )


@pytest.mark.parametrize("gait", [WALK, SPRINT], ids="+".join)
def test_a_spiral_stair_is_walked_up_and_down(gait):
    game = start_at(course(floor(), spiral()), (-0.6, 0, 0.8))
    player, rows = game.state.player, []
    for way, is_there in ((1, lambda: player.y > 6), (-1, lambda: player.y < 0.01)):
        for _ in range(250):
            inwards = (math.hypot(player.x, player.z) - 0.8) * 2
            game.state.aim(math.atan2(player.x, player.z) + way * (math.pi / 2 + inwards))
            rows += [*hold(game, 1, *gait)]
            if is_there():
                break
        assert is_there()
        hold(game, 20)
    assert np.array(rows)[:, 3].all()


@pytest.mark.parametrize(
    ("height", "walks", "jumps"), [(0.4, 1, 1), (0.45, 0, 1), (1, 0, 1), (1.2, 0, 0)]
)
def test_a_block_is_stepped_on_or_jumped_on_by_its_height(height, walks, jumps):
    level = course(floor(), box((-5, 0, 2), (5, height, 29)))
    assert (hold(start_at(level), 90, *WALK)[-1, 2] > 3) == walks
    assert (hold(start_at(level), 150, *WALK, "jump")[-1, 2] > 3) == jumps


def test_a_low_sheet_and_a_pipe_are_stepped_over():
    turns = np.linspace(math.pi, 0, 9)
    pipe = profile([(4 + 0.15 * math.cos(a), 0.15 * math.sin(a) + 0.1) for a in turns])
    level = course(floor(), wall((-2, 2), (2, 2), 0.3), pipe)
    assert hold(start_at(level), 120, *WALK)[-1, 2] > 6


def test_a_jump_from_the_very_edge_of_a_ledge_lands_there_again():
    game = start_at(course(floor(), box((-5, 0, -5), (5, 2, 0))), (0, 2, 0.25))
    before = hold(game, 5)[-1]
    hold(game, 1, "jump")
    assert hold(game, 60)[-1] == pytest.approx(before)
    assert before[1] > 1.8


def test_a_ceiling_stops_a_jump_and_throws_nobody_aside():
    game = start_at(course(floor(), box((-3, 2.2, -3), (3, 2.4, 3))))
    jumped = np.concatenate([hold(game, 1, "jump"), hold(game, 30)])
    assert jumped[:, 1].max() == pytest.approx(0.4)
    assert jumped[-1].tolist() == [0, 0, 0, 1]


def test_a_duct_takes_a_crouch_which_lasts_until_there_is_room():
    game = start_at(course(floor(), box((-5, 1.2, 1), (5, 3, 4))))
    assert hold(game, 60, *WALK)[-1, 2] < 0.71
    hold(game, 60, *WALK, "crouch")
    under = hold(game, 30, "jump")
    assert game.state.player.crouched and not under[:, 1].any()
    hold(game, 150, *WALK)
    assert game.state.player.z > 5 and not game.state.player.crouched


def test_a_sloping_duct_is_crouched_down_and_up():
    below = [(-9, 0), (1, 0), (4, -2), (12, -2)]
    game = start_at(course(profile(below), profile([(z, y + 1.35) for z, y in below[1:]])))
    assert hold(game, 240, *WALK, "crouch")[-1, 1:3] == pytest.approx((-2, 6.2), abs=0.1)
    game.state.aim(math.pi)
    assert hold(game, 260, *WALK, "crouch")[-1, 1] == 0


@pytest.mark.parametrize("turn", [0.2, 0.7, 1.2])
def test_it_slides_along_a_turned_wall_of_many_panels_and_loses_no_speed(turn):
    along = np.array([math.sin(turn), math.cos(turn)])
    panels = [wall((0, 1) + along * n / 2, (0, 1) + along * (n + 1) / 2) for n in range(-8, 40)]
    walked = hold(
        start_at(course(floor(), subdivided(np.concatenate(panels), 2)), (0, 0, -1)), 180, *WALK
    )
    steps = np.diff(walked[-60:, ::2], axis=0)
    assert steps == pytest.approx(np.tile(along * along[1] * 3.5 / 60, (59, 1)), abs=1e-5)


def test_a_floor_of_separate_tiles_has_no_seam_to_snag_on():
    chance = np.random.default_rng(1)
    places = [(x, chance.uniform(0, 0.002), z) for x in range(-1, 12) for z in range(-1, 12)]
    level = course(box((0.002, -0.2, 0.002), (0.998, 0, 0.998)), positions=places)
    walked = hold(start_at(level, heading=0.7), 90, *SPRINT)
    assert walked[:, ::2] == pytest.approx(in_the_open(90, *SPRINT, heading=0.7)[:, ::2], abs=1e-9)
    assert walked[:, 3].all() and np.abs(walked[:, 1]).max() < 0.003


@pytest.mark.parametrize("heading", [0, 0.1, -0.25])
@pytest.mark.parametrize("degrees", [10, 30, 90, 140])
def test_a_corner_holds_it_still(degrees, heading):
    x, z = 9 * math.sin(math.radians(degrees / 2)), 9 * math.cos(math.radians(degrees / 2))
    level = course(floor(), wall((0, 6), (x, 6 - z)), wall((0, 6), (-x, 6 - z)))
    walked = hold(start_at(level, heading=heading), 240, *SPRINT)
    assert np.ptp(walked[-60:], axis=0).max() < 1e-6
    assert walked[-1, 2] == pytest.approx(6 - 0.3 / math.sin(math.radians(degrees / 2)), abs=0.02)


def test_a_gully_of_two_steep_faces_carries_it_and_lets_it_jump():
    game = start_at(course(profile([(-2, 4), (0, 0), (2, 4)], 20)), (0, 3, 0.5), math.pi / 2)
    assert hold(game, 60)[-1, 3]
    assert hold(game, 60, *WALK)[-1, 0] > 3
    resting = game.state.player.y
    assert hold(game, 30, "jump")[:, 1].max() > resting + 1


@pytest.mark.parametrize("side", [1, -1])
def test_a_sheet_stops_any_speed_from_either_side(side):
    level = course(floor(), wall((-9, 0), (9, 0)), player=Player(walk_speed=200))
    walked = hold(start_at(level, (0, 0, -5 * side), math.acos(side)), 20, *SPRINT)
    assert (walked[:, 2] * side).max() == pytest.approx(-0.3, abs=1e-3)


def test_a_sheet_ends_a_fall_of_kilometres():
    game = start_at(course(floor()[:, ::-1], floor(y=-50)), (0, 3000, 0))
    fell = hold(game, 1000)
    assert fell[:, 1].min() == 0 and fell[-1, 3]


@pytest.mark.parametrize(
    "basis",
    [np.diag([-1, 1, 1]), np.diag([3, 0.8, -1.5]), upright_bases(2.2)[0] @ np.diag([-1, 1.2, 2])],
)
@pytest.mark.parametrize("origin", [(0, 0, 0), (9000, -700, -25000)])
def test_any_transform_is_walked_anywhere(basis, origin):
    parts = subdivided(np.concatenate([floor(), doorway(1, 2.6, 1), stairs(0.2, 0.3, 8)]), 2)
    game = start_at(
        course(parts, positions=[origin], bases=[basis]), origin, math.atan2(*basis[::2, 2])
    )
    walked = hold(game, 200, *WALK)
    assert walked[-1, 1] - origin[1] == pytest.approx(1.6 * basis[1, 1], abs=1e-5)
    assert walked[:, 3].all()


def test_a_model_that_is_scaled_flat_is_still_a_floor():
    level = course(subdivided(box((-9, -1, -9), (9, 1, 9)), 3), bases=[np.diag([1, 0, 1])])
    assert hold(start_at(level, (0, 2, 0)), 60, *WALK)[-1, 1::2].tolist() == [0, 1]


def test_a_cellar_below_zero_has_no_floor_of_air():
    level = course(profile([(-5, 0), (1, 0), (5, -3), (20, -3)]))
    assert hold(start_at(level), 150, *WALK)[-1, 1] == -3


def test_play_starts_in_a_map_s_yard_and_not_in_the_hollow_hull_under_it():
    tops = [box((x, 0, -9), (x + 12, 6, 9)) for x in (-20, 8)]
    x, y, z = Game.start(course(floor(24, y=-9)[:, ::-1], floor(8), *tops)).state.player.position
    assert y == pytest.approx(0) and max(abs(x), abs(z)) < 8


def test_on_a_vast_plane_play_starts_near_what_stands_on_it():
    x, _, z = Game.start(course(floor(2000), box((-2, 0, -2), (2, 3, 2)))).state.player.position
    assert 2.3 < max(abs(x), abs(z)) < 20


def test_whoever_falls_out_of_the_level_comes_back_to_the_start():
    game = Game.start(course(floor(3, y=-7)))
    start = game.state.player.position
    while game.state.player.grounded:
        hold(game, 1, *WALK)
    assert hold(game, 120)[-1] == pytest.approx((*start, 1))
    assert [row.label for row in game.state.timeline.rows] == ["player.fell"]


@pytest.mark.parametrize("z", [2.8, 3.05, 3.15, 3.4])
def test_a_body_that_is_put_in_a_wall_comes_out_beside_it(z):
    x, y, z, _ = hold(start_at(course(floor(), doorway()), (2, 0, z)), 5)[-1]
    assert y == 0 and abs(x - 2) < 0.8 and 0.449 < abs(z - 3.15) < 1.2


def test_teleport_puts_the_feet_at_a_height_and_without_one_on_a_floor():
    game = Game.start(course(floor(y=-4), floor(y=-1), floor(y=6)))
    for given, y in (({"y": -4}, -4), ({"y": 3}, 3), ({}, -1)):
        assert game.command("teleport", {"x": 1, "z": 2} | given)
        assert game.state.player.position == (1, y, 2)


def hills(**terrain):
    return Environment(terrain=decode(Terrain, terrain))


def test_terrain_is_walked_as_by_the_engine_and_swum():
    ground = hills(height=6, seed="b", waterLevel=-0.3)
    player = Player(movement=Movement(swim=True))
    ours = course(floor(1, y=-30), environment=ground, player=player)
    theirs = replace(ours, level=replace(ours.level, mesh_collision=None))
    walked, wanted = (hold(start_at(it, (0, -0.3, 5), 1), 900, *SPRINT) for it in (ours, theirs))
    assert walked == pytest.approx(wanted, abs=1e-9)
    assert walked[:, 1].min() == -0.3 and walked[:, 1].max() > 0.5


def test_steep_terrain_is_not_climbed_by_jumping():
    pad = {"center": [0, 12], "radius": 6, "height": 12, "falloff": 3}
    game = start_at(course(floor(1, y=-30), environment=hills(flatten=[pad])))
    assert game.state.ground.height(0, 12) == 12
    assert hold(game, 400, *WALK, "jump")[:, 1].max() < 1.5


def test_a_cellar_under_terrain_can_be_teleported_to_and_walked():
    game = start_at(course(floor(9, y=-3), environment=hills()), (0, -3, 0))
    assert hold(game, 60, *WALK)[-1, 1:3] == pytest.approx((-3, 3.4), abs=0.1)
    game.state.teleport((20, -3, 0))
    assert game.state.player.y == 0


def test_props_can_be_made_passable():
    player = Player(movement=Movement(collide_objects=False))
    level = course(doorway(0.1), environment=hills(), player=player)
    assert hold(start_at(level), 90, *WALK)[-1, 2] > 4


def test_a_moving_box_stops_and_carries_it_but_pushes_it_through_no_wall():
    game = start_at(course(floor(), wall((-5, -1), (5, -1))))
    game.state.moving_boxes.append(lambda *_: [(-3, 0, 2, 3, 0.8, 9)])
    assert hold(game, 60, *WALK)[-1, 2] == pytest.approx(1.7)
    hold(game, 20, *WALK, "jump")
    assert hold(game, 40, *WALK)[-1, 1] == 0.8
    game.state.teleport((0, 0, -0.6))
    game.state.moving_boxes.append(lambda *_: [(-3, 0, -1.2, 3, 2, 1.5)])
    assert hold(game, 10)[:, 2].min() >= -0.7


def test_a_save_on_a_stair_goes_on_as_the_walk_does():
    level = course(floor(), stairs(0.35, 0.3, 9))
    game, again = start_at(level), Game.start(level)
    hold(game, 45, *WALK)
    again.restore(game.snapshot())
    assert np.array_equal(hold(again, 90, *SPRINT, "jump"), hold(game, 90, *SPRINT, "jump"))


def test_the_camera_climbs_a_stair_smoothly():
    live = LivePlay(start_at(course(floor(), stairs(0.35, 0.7, 6))))
    live.press("moveForward")
    eyes, feet = [], []
    for _ in range(180):
        live.advance(1 / 60)
        eyes.append(live.camera.position[1])
        feet.append(live.game.state.player.y)
    assert np.abs(np.diff(eyes, 2)).max() < np.abs(np.diff(feet, 2)).max() / 3
    assert eyes[-1] == pytest.approx(2.1 + 1.7, abs=1e-3)


@pytest.mark.parametrize("on_meshes", [True, False])
def test_the_body_turns_to_its_course_no_faster_than_its_turn_speed(on_meshes):
    player = Player(movement=Movement(turn_speed=1.5))
    boxes = LoadedLevel(Level(player=player), LazyAssets())
    game = start_at(course(floor(), player=player) if on_meshes else boxes)
    hold(game, 30, "moveLeft")
    assert game.state.player.facing == pytest.approx(1.5 * 0.5)
    hold(game, 60, "moveLeft")
    assert game.state.player.facing == pytest.approx(math.pi / 2)

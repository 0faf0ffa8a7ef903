"""Walls and upper floors of triangles part people from things, and stairs join them."""

import math
from dataclasses import replace

import numpy as np
import pytest

from engine_runtime.box_fitting.level import fit_boxes
from engine_runtime.play.game import Game
from engine_runtime.play.game_loop.pickups import Loot
from engine_runtime.play.game_loop.system import GameLoopSystem
from engine_runtime.world import World
from tests.support.levels.crowds import HUNGER, INN, ann, members, with_characters
from tests.support.levels.gameplay import level_of, wait
from tests.support.levels.mesh_courses import box, course, floor, ramp, spiral, stairs

WALL = box((1.2, 0, -9), (1.4, 3, 9))
UPSTAIRS = box((-9, 2.2, -9), (9, 2.4, 9))
CAR = {"cars": [{"id": "a", "position": [0, 0, 0], "drivable": True}]}


@pytest.fixture(params=["meshes", "fitted boxes"])
def game_on(request):
    def start(*triangles, **parts):
        loaded, given = course(floor(15), *triangles), level_of(**parts)
        names = "routes", "traffic", "characters", "game_loop"
        kept = {name: getattr(given, name) for name in names}
        level = replace(loaded.level, models=loaded.level.models | given.models, **kept)
        if request.param == "fitted boxes":
            fitted, _ = fit_boxes(World(level, loaded.assets))
            level = replace(level, mesh_collision=replace(level.mesh_collision, fitted=fitted))
        game = Game.start(replace(loaded, level=level))
        game.state.teleport((-12, 0, -12))
        return game

    return start


def on_route(points, width=1, **fields):
    walker = ann(position=points[0], behaviour="route", route="way", pause=0.1, speed=2, **fields)
    return with_characters(
        walker, level={"routes": [{"id": "way", "points": points, "width": width}]}
    )


def track(game, seconds):
    """x, y and z, each by character and moment."""
    rows = []
    for _ in range(seconds * 10):
        wait(game, 0.1)
        rows.append([member.body.position for member in members(game)])
    return np.transpose(rows)


@pytest.mark.parametrize(
    ("way", "slope"),
    [
        (ramp(30), math.tan(math.radians(30))),
        (ramp(55), math.tan(math.radians(55))),
        (stairs(0.2, 0.25, 15), 0.8),
        (
            np.concatenate(
                [
                    box(
                        (-2, n / 5 + 0.15, 2 + n * 0.3),
                        (2, n / 5 + 0.2, 2.17 + n * 0.3 + 9 * (n == 14)),
                    )
                    for n in range(15)
                ]
            ),
            2 / 3,
        ),
    ],
    ids=["ramp", "steep ramp", "stairs", "open treads"],
)
@pytest.mark.parametrize("count", [1, 6])
def test_a_route_is_followed_up_and_down(game_on, way, slope, count):
    game = game_on(way, **on_route([[0, 0, -1], [0, 0, 10]], count=count))
    _, y, z = track(game, 14)
    assert np.abs(y - np.clip((z - 2) * slope, 0, 3)).max() < 0.35
    assert np.ptp(y, axis=1) == pytest.approx(3)


def test_a_crowd_keeps_to_stairs_that_are_narrower_than_its_route(game_on):
    game = game_on(stairs(0.2, 0.3, 15), **on_route([[0, 0, -3], [0, 0, 10]], width=9, count=8))
    _, y, z = track(game, 20)
    assert y[z > 7] == pytest.approx(3)


def test_a_route_winds_up_a_spiral_and_down(game_on):
    turns = np.radians(np.arange(-30, 711, 10))
    points = [[math.sin(turn), 0, math.cos(turn)] for turn in turns]
    (x,), (y,), (z,) = track(game_on(spiral(), **on_route(points)), 14)
    treads = np.degrees(np.unwrap(np.arctan2(x, z))) / 20
    assert np.abs(y - np.maximum(0, treads + 0.5) * 0.18).max() < 0.3
    assert y.max() > 6.2 and y[y.argmax() :].min() < 0.2


def test_a_route_passes_under_an_upper_floor(game_on):
    _, y, z = track(game_on(UPSTAIRS, **on_route([[0, 0, -12], [0, 0, 12]])), 13)
    assert not y.any() and z.max() > 10


@pytest.mark.parametrize(("rise", "run"), [(0.15, 0.3), (0.2, 0.25)])
def test_stairs_are_taken_to_a_place(game_on, rise, run):
    inn = INN | {"position": [0, 12 * rise, 9]}
    guest = ann(position=[0, 0, 0], behaviour="needs", speed=2)
    game = game_on(stairs(rise, run, 12), **with_characters(guest, mind=HUNGER, places=[inn]))
    _, y, _ = track(game, 12)
    assert game.read("visitors:inn") == 1 and y[0, -1] == pytest.approx(12 * rise)


def test_wanderers_take_stairs(game_on):
    folk = ann(position=[0, 0, 0], behaviour="wander", count=8, spread=8, pause=0.1, speed=3)
    _, y, _ = track(game_on(stairs(0.18, 0.28, 10), **with_characters(folk)), 20)
    assert y[:, 0].max() < 1 and y.max() == pytest.approx(1.8)


@pytest.mark.parametrize(("height", "visitors"), [(0, 1), (2.4, 0)])
def test_nobody_arrives_upstairs_from_the_floor_below(game_on, height, visitors):
    inn, guest = INN | {"position": [0, height, 0]}, ann(behaviour="needs")
    game = game_on(UPSTAIRS, **with_characters(guest, mind=HUNGER, places=[inn]))
    wait(game, 8)
    assert members(game)[0].place.id == "inn" and game.read("visitors:inn") == visitors


@pytest.mark.parametrize(
    "parts", [{"traffic": CAR}, with_characters(ann(position=[0, 0, 0], greeting="wave"))]
)
def test_nothing_is_offered_through_a_wall_or_a_floor(game_on, parts):
    game = game_on(WALL, UPSTAIRS, **parts)
    for feet, is_offered in (((2, 0, 0), False), ((0, 2.4, 0), False), ((-2, 0, 0), True)):
        game.state.teleport(feet)
        assert (game.prompt() is not None) == is_offered


@pytest.mark.parametrize("is_garage", [False, True])
def test_a_car_is_left_on_its_own_side_of_a_wall(game_on, is_garage):
    sides = [box((x, 0, -3), (x + 0.05, 3, 3)) for x in (1.15, -1.2)]
    garage = [sides[1], box((-2, 0, -2.4), (2, 3, -2.35)), UPSTAIRS] * is_garage
    game = game_on(sides[0], *garage, traffic=CAR)
    assert game.command("car.enter", {"id": "a"}) and game.command("car.leave")
    wait(game, 0.5)
    x, y, z = game.state.player.position
    assert y == pytest.approx(0, abs=0.01)
    assert abs(x) < 1 and z > 2 if is_garage else x < -1


@pytest.mark.parametrize(
    ("position", "barred", "free"),
    [
        ((1.6, 0.5, 0), (0.8, 0, 0), (2.5, 0, 0)),
        ((0, 2.4, 0), (0, 0, 0), (-1, 2.4, 0)),
        ((0, 2.25, 0), (0, 0, 0), (-1, 2.4, 0)),
        ((0, 2.05, 0), (0, 2.4, 0), (-1, 0, 0)),
        ((1.7, -0.15, 0), (0.8, 0, 0), (2.5, 0, 0)),
        ((1.9, 0.8, 5), (0.8, 0, 5), (3, 0, 5)),
    ],
    ids=["wall", "upstairs", "sunk upstairs", "under the ceiling", "sunk", "on a table"],
)
def test_nothing_is_collected_through_a_wall_or_a_floor(game_on, position, barred, free):
    loop = {"pickups": [{"id": "coin", "position": list(position)}]}
    game = game_on(WALL, UPSTAIRS, box((1.4, 0, 4), (2.4, 0.8, 6)), gameLoop=loop)

    game.system(GameLoopSystem).pickups.drop(Loot("gem", 1, 1, None, position))
    for feet, left in ((barred, 1), (free, 0)):
        game.state.teleport(feet)
        wait(game, 0.1)
        assert (game.read("pickups"), game.read("loot")) == (left, left)


@pytest.mark.parametrize(("x", "z"), [(1.1, 0), (1.19, 0), (1.5, 0), (1.33, 0), (1.1, 4.9)])
def test_a_teleport_close_to_a_wall_stays_downstairs(game_on, x, z):
    game = game_on(WALL, box((-9, 0, 5), (9, 3, 5.2)), box((-9, 3, -9), (9, 3.2, 9)))
    assert game.command("teleport", {"x": x, "z": z})
    wait(game, 0.2)
    player = game.state.player
    assert player.y == pytest.approx(0, abs=0.01) and math.hypot(player.x - x, player.z - z) < 0.7
    assert player.x < 0.92 if x < 1.2 else abs(player.x - 1.3) > 0.38


def test_loot_lands_on_its_own_side_of_a_wall(game_on):
    mine = {
        "id": "mine",
        "position": [0.8, 0, 0],
        "blast": {"damage": {"type": "", "base": 0}, "triggerRadius": 5},
        "onDeath": {"dropMode": "world", "drops": [{"table": "chest", "when": {"reason": "any"}}]},
    }
    chest = {"id": "chest", "drops": [{"item": f"Gem {n}"} for n in range(30)]}
    game = game_on(WALL, gameLoop={"targets": [mine], "loot": [chest]})
    for x, standing in ((4, 1), (-3.5, 0)):  # Nor does the mine go off through the wall.
        game.state.teleport((x, 0, 0))
        wait(game, 0.1)
        assert game.read("targets") == standing
    loot = game.system(GameLoopSystem).pickups.loot
    assert len(loot) == 30 and max(item.position[0] for item in loot) < 1.2

"""Cars, characters, shots and sound in a level of triangles, below zero and with no terrain."""

import math
from dataclasses import replace

import numpy as np
import pytest

from engine_runtime.audio.occlusion import blocked_by
from engine_runtime.play.game import Game
from engine_runtime.play.game_loop.geometry import Scenery
from engine_runtime.play.traffic.footing import CarFooting
from engine_runtime.play.traffic.system import Cars
from engine_runtime.play.traffic.test_drive import Trial
from tests.support.levels.crowds import ann, members, with_characters
from tests.support.levels.gameplay import level_of, wait
from tests.support.levels.mesh_courses import box, course, floor, profile

DOORWAY = box((-9, -5, 5), (-0.6, -2, 5.3)), box((0.6, -5, 5), (9, -2, 5.3))


def game_on(*triangles, **parts):
    loaded, given = course(*triangles), level_of(**parts)
    kept = {name: getattr(given, name) for name in ("routes", "traffic", "characters")}
    level = replace(loaded.level, models=loaded.level.models | given.models, **kept)
    return Game.start(replace(loaded, level=level))


def test_a_car_drives_over_a_modelled_hump_and_under_a_bridge():
    road = profile([(-20, -5), (20, -5), (35, -2), (45, -2), (60, -5), (120, -5)], 6)
    route = {"id": "road", "points": [[0, -5, 0], [0, -5, 100]], "width": 4}
    cars = {"cars": [{"id": "a", "position": [0, -5, 0], "route": "road"}]}
    state = game_on(road, box((-9, -2, 75), (9, -1, 80)), routes=[route], traffic=cars).state
    drive = Trial(state.level, state.level.traffic.cars[0], CarFooting(state.solids))
    list(drive.run())
    heights = [y for _, y, _ in drive.track]
    assert drive.finished and not drive.marks
    assert (min(heights), max(heights), heights[-1]) == pytest.approx((-5, -2, -5))


def test_a_turned_wall_stops_a_car_where_the_wall_is():
    cars = {"cars": [{"id": "a", "position": [0, -5, 0], "drivable": True}]}
    game = game_on(floor(60, y=-5), box((-60, -5, 19.9), (60, -2, 20.1), 0.2), traffic=cars)
    assert game.command("car.enter", {"id": "a"})
    wait(game, 5, "moveForward")
    x, y, z = game.system(Cars).fleet.bodies["a"].position
    assert y == -5 and 0.9 < -x * math.sin(0.2) - (z - 20) * math.cos(0.2) < 2.4


def test_a_car_that_is_driven_off_the_edge_comes_back_with_its_driver():
    cars = {"cars": [{"id": "a", "position": [0, -5, 0], "drivable": True}]}
    game = game_on(floor(9, y=-5), traffic=cars)
    game.command("car.enter", {"id": "a"})
    while game.state.player.y > -8:
        game.tick(["moveForward"])
    wait(game, 3)
    assert game.state.player.position == (0, -5, 0)


def test_wanderers_keep_to_the_floor_and_out_of_its_walls():
    folk = ann(position=[0, -5, 2], behaviour="wander", count=12, spread=40, pause=0.2)
    game, tracks = game_on(floor(9, y=-5), *DOORWAY, **with_characters(folk)), []
    for _ in range(120):
        wait(game, 0.25)
        tracks.append([member.body.position for member in members(game)])
    x, y, z = np.transpose(tracks)
    assert (y == -5).all() and np.abs([x, z]).max() < 9.1
    assert np.ptp(x, axis=1).min() > 2
    assert not ((np.abs(x) > 0.6) & (np.abs(z - 5.15) < 0.15))[:, 4:].any()


def test_shots_and_sound_pass_a_doorway_and_no_ground_at_zero_stops_them():
    solids = game_on(floor(9, y=-5), *DOORWAY).state.solids
    scenery, is_blocked = Scenery(solids), blocked_by(solids)
    assert scenery.cast((0, -4, 0), (0, 0, 1), 8) is None
    assert scenery.cast((2, -4, 0), (0, 0, 1), 8) == (5, (0, 0, -1))
    assert scenery.floor_under((1, 3, 1)) == (1, -5, 1)
    assert is_blocked((2, -4, 0), (2, -4, 8)) and not is_blocked((0, -4, 0), (0, -4, 8))

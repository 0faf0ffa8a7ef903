import math

import pytest

from engine_runtime.errors import InputError
from engine_runtime.play.traffic.footing import CarFooting
from engine_runtime.play.traffic.system import Cars
from engine_runtime.play.traffic.test_drive import Trial
from tests.support.levels.crowds import ann, with_characters
from tests.support.levels.gameplay import (
    boxes,
    events,
    level_of,
    play,
    ring,
    start,
    through_json,
    wait,
)

RING = {"id": "ring", "points": ring(50, centre=(100, 0)), "closed": True, "width": 8}
STRAIGHT = {"id": "straight", "points": [[50, 0, 0], [50, 0, 200]], "width": 8}


def car(route=STRAIGHT, **settings):
    return {"id": "a", "position": route["points"][0], "route": route["id"]} | settings


def traffic(*cars, route=STRAIGHT, seed="test", settings=None, **parts):
    return start(seed, routes=[route], traffic={"cars": list(cars)} | (settings or {}), **parts)


def trial(route, *, parts=None, **settings):
    game = traffic(car(route, **settings), route=route, **parts or {})
    state = game.state
    drive = Trial(state.level, state.level.traffic.cars[0], CarFooting(state.solids))
    assert all(0 <= part <= 1 for part in drive.run())
    return drive


def kinds(drive):
    return {kind for kind, _ in drive.marks}


def test_a_level_without_cars_has_no_system():
    assert start(routes=[RING], traffic={}).system(Cars) is None


@pytest.mark.parametrize("tier", ["easy", "standard", "expert"])
@pytest.mark.parametrize(
    "route", [RING, STRAIGHT, STRAIGHT | {"width": 7}], ids=["ring", "8m", "7m"]
)
def test_every_driver_stays_on_an_ordinary_road(tier, route):
    drive = trial(route, profile={"tier": tier})
    assert drive.finished and not drive.marks
    assert drive.distance / drive.seconds > 6


def test_a_figure_of_eight_is_driven_in_order():
    turns = [math.tau * index / 80 for index in range(80)]
    eight = RING | {"points": [[90 * math.sin(t), 0, 45 * math.sin(2 * t)] for t in turns]}
    drive = trial(eight)
    across = [x for x, _, _ in drive.track]
    assert drive.finished and min(across) < -85 and max(across) > 85


@pytest.mark.parametrize(("keep", "x"), [("right", 48), ("left", 52)])
def test_cars_keep_to_a_side(keep, x):
    game = traffic(car(), settings={"keep": keep})
    wait(game, 8)
    assert game.read("car:a:x") == pytest.approx(x, abs=0.5)


def test_a_reversed_car_goes_the_other_way():
    game = traffic(car(reverse=True, position=[52, 0, 150]))
    wait(game, 5)
    assert game.read("car:a:z") < 120


def test_a_car_told_to_stop_stays_at_the_end():
    game = traffic(car(atEnd="stop", position=[50, 0, 120]))
    wait(game, 20)
    stopped = game.read("car:a:z")
    wait(game, 3)
    assert game.read("car:a:arrived") and 193 < game.read("car:a:z") == stopped < 201


def test_cars_follow_the_terrain():
    game = traffic(car(), environment={"terrain": {"height": 8}})
    for _ in range(8):
        wait(game, 1)
        x, y, z = (game.read(f"car:a:{axis}") for axis in "xyz")
        assert y == pytest.approx(game.state.ground.height(x, z), abs=0.05)
    assert z > 50


def test_a_bridge_carries_one_route_and_lets_another_pass_under():
    pit = {"terrain": {"flatten": [{"center": [50, 100], "radius": 15, "height": -6}]}}
    parts = {"environment": pit} | boxes(((45, -0.4, 75), (55, 0.1, 125)))
    over = trial(STRAIGHT, parts=parts)
    under = trial(STRAIGHT | {"points": [[0, 0, 100], [100, 0, 100]]}, parts=parts)
    assert min(y for _, y, _ in over.track) == 0 and not over.marks
    assert {y for x, y, _ in under.track if 45 < x < 55} == {-6} and not under.marks


def test_a_car_waits_for_the_player_and_then_goes_round():
    game = traffic(car(patience=6))
    game.command("teleport", {"x": 48, "z": 60})
    wait(game, 11)
    assert abs(game.read("car:a:speed")) < 0.1 and 45 < game.read("car:a:z") < 56
    wait(game, 8)
    assert game.read("car:a:z") > 70 and (game.read("x"), game.read("z")) == (48, 60)


def test_a_car_brakes_for_a_character():
    parts = with_characters(ann(position=[48, 0, 60]))
    game = traffic(car(patience=100), **parts)
    wait(game, 12)
    assert abs(game.read("car:a:speed")) < 0.1 and 45 < game.read("car:a:z") < 56


def test_a_car_follows_a_slower_one_until_its_patience_ends():
    slow = car(id="slow", speedLimit=3, position=[48, 0, 35])
    patient, hasty = (traffic(car(patience=seconds), slow) for seconds in (100, 2))
    for _ in range(18):
        wait(patient, 1)
        wait(hasty, 1)
        assert patient.read("car:slow:z") - patient.read("car:a:z") > 6
    assert hasty.read("car:a:z") > hasty.read("car:slow:z") + 10
    assert hasty.read("car:a:x") == pytest.approx(48, abs=0.6)


def test_a_crate_in_the_lane_is_passed():
    drive = trial(STRAIGHT, parts=boxes(((47, 0, 80), (49, 2, 82))))
    assert drive.finished and not drive.marks


def test_a_walled_in_car_backs_out_and_is_put_back_beyond_the_wall():
    parts = boxes(((20, 0, 80), (80, 3, 81)))
    game, speeds = traffic(car(), **parts), []
    while not events(game, "car.put-back"):
        wait(game, 0.25)
        speeds.append(game.read("car:a:speed"))
        assert game.state.seconds < 90
    assert min(speeds) < -2 and game.read("car:a:stuck") == 3 and game.read("car:a:z") > 82
    drive = trial(STRAIGHT, parts=parts, atEnd="stop")
    assert drive.finished and kinds(drive) == {"stuck", "put-back"}
    assert all(74 < z < 80 for _, (_, _, z) in drive.marks)


def test_a_cliff_is_a_wall():
    mesa = {"flatten": [{"center": [50, 100], "radius": 30, "height": 12, "falloff": 2}]}
    drive = trial(STRAIGHT, parts={"environment": {"terrain": mesa}}, atEnd="stop")
    assert drive.marks[0][0] == "stuck" and drive.marks[0][1][1] < 2


def test_test_drive_marks_a_corner_that_is_too_sharp():
    corner = {"id": "corner", "points": [[0, 0, 0], [0, 0, 120], [100, 0, 100]], "width": 5}
    fast = trial(corner, speedLimit=24, atEnd="stop")
    assert kinds(fast) == {"left-road"}
    assert math.dist(fast.marks[0][1], (0, 0, 120)) < 20


def test_crossing_streams_keep_moving():
    across = {"id": "across", "points": [[-30, 0, 100], [130, 0, 100]], "width": 8}
    cars = [car(count=4), car(across, id="b", count=4)]
    game = start(routes=[STRAIGHT, across], traffic={"cars": cars})
    wait(game, 90)
    assert min(game.read(f"car:{name}/{n + 1}:travelled") for name in "ab" for n in range(4)) > 400


def test_a_pace_band_waits_for_the_player_and_chases_a_lead_car():
    band = {"ease": 1, "easeAt": 20, "push": 0.8, "pushAt": 10, "tolerance": 2}
    waiting = traffic(car(paceBand=band, atEnd="stop"))
    waiting.command("teleport", {"x": 60, "z": 20})
    wait(waiting, 15)
    assert 35 < waiting.read("car:a:z") < 55

    lead = car(RING, id="lead", speedLimit=13, position=[150, 0, 0])
    chaser = car(RING, speedLimit=10, paceBand=band | {"margin": -35}, lead="lead")
    game = traffic(chaser, lead, route=RING)
    wait(game, 40)
    assert game.read("car:a:gap") == pytest.approx(-41, abs=4)


def test_roads_are_quicker_than_grass_and_grass_than_water():
    def speed(**environment):
        game = start(
            traffic={"cars": [{"id": "a", "position": [0, 0, 3]}]}, environment=environment
        )
        game.command("car.enter")
        wait(game, 3, "moveForward")
        return game.read("car:a:speed")

    road = speed(roads=[{"path": [[0, 0], [0, 200]]}])
    assert road > speed() + 3 > speed(terrain={"waterLevel": 1}) + 10


def test_a_script_gets_in_drives_and_gets_out():
    def run():
        game = traffic({"id": "own", "position": [2.5, 0, 0]}, car(count=3))
        return play(
            game,
            steps=[
                {"tick": 0, "action": "use", "actionId": "interact"},
                {"tick": 1, "ticks": 120, "action": "move", "move": "forward"},
                {"tick": 90, "ticks": 30, "action": "move", "move": "right"},
                {"tick": 130, "action": "use", "actionId": "interact"},
            ],
            expect=[
                {"id": "in", "at": 2, "read": "driving", "test": {"op": "==", "value": "own"}},
                {"id": "far", "read": "z", "test": {"op": ">", "value": 12}},
                {"id": "right", "read": "car:own:heading", "test": {"op": "<", "value": -0.5}},
                {"id": "out", "read": "runs:car.leave"},
                {"id": "halted", "read": "car:own:speed", "test": {"op": "==", "value": 0}},
                {"id": "others", "read": "car:a/2:travelled", "test": {"op": ">", "value": 20}},
            ],
            ticks=300,
        )

    first, second = run(), run()
    assert first.passed, first.failures
    assert (first.digest, first.snapshot) == (second.digest, second.snapshot)
    assert "carrier" not in first.snapshot and "viewpoint" not in first.snapshot


def test_walls_and_cars_stop_the_player():
    parked = [{"id": "a", "position": [0, 0, 6]}, {"id": "locked", "position": [9, 0, 0]}]
    parked[1]["drivable"] = False
    game = start(traffic={"cars": parked}, **boxes(((-9, 0, 40), (9, 3, 41))))
    wait(game, 3, "moveForward")
    assert 3 < game.read("z") < 4
    assert not game.command("car.enter", {"id": "locked"}) and game.command("car.enter")
    wait(game, 6, "moveForward")
    assert game.read("car:a:z") == pytest.approx(37.9, abs=0.05)
    assert game.hud()[0].label == "Speed" and game.state.camera.position[2] < 32


def test_a_snapshot_in_mid_drive_restores_exactly():
    def new(seed):
        return traffic(car(RING, count=6, profile={"tier": "easy"}), route=RING, seed=seed)

    game, other = new("one"), new("another")
    game.command("car.enter", {"id": "a/1"})
    wait(game, 2.05, "moveForward", "moveLeft")
    other.restore(through_json(game.snapshot()))
    for each in (game, other):
        wait(each, 1, "moveBack")
        each.command("car.leave")
        wait(each, 4)
    assert game.snapshot() == other.snapshot()


def test_dangling_references_are_named_and_the_rest_drives():
    broken = car(id="b", model="van", paceBand={}, lead="nobody") | {"route": "gone"}
    game = traffic(car(count=500), broken | {"position": [0, 0, 20]}, names={"b": "Van"})
    told = " ".join(map(str, game.state.problems))
    assert all(word in told for word in ("Van: ", '"gone"', '"van"', '"nobody"', "of its 500"))
    wait(game, 0.2)
    assert game.read("cars") > 20 and game.read("car:b:z") == 20


@pytest.mark.parametrize(
    ("settings", "place"),
    [({"count": 0}, "count"), ({"position": [1e300, 0, 0]}, "position"), ({"lane": 1e9}, "lane")],
)
def test_impossible_cars_are_refused_by_path(settings, place):
    with pytest.raises(InputError, match=rf"cars\[0\]\.{place}"):
        level_of(traffic={"cars": [car(**settings)]})

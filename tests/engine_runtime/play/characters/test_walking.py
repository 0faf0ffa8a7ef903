import math

import pytest

from engine_runtime.errors import InputError
from engine_runtime.play.characters.system import Crowd
from engine_runtime.play.events import PlaySound
from tests.support.levels.crowds import BENCH, HUNGER, INN, RIG, ann, crowd_game, members
from tests.support.levels.gameplay import boxes, play, ring, start, through_json, wait

LINE = {"routes": [{"id": "lane", "points": [[0, 0, 5], [10, 0, 5]]}]}


def check(read, op, value, at=None):
    return {"id": read, "read": read, "test": {"op": op, "value": value}, "at": at}


def command(tick, name, /, **given):
    return {"tick": tick, "action": "command", "name": name, "input": given}


def with_graph(*layers):
    return RIG | {"animation": {"graph": {"layers": list(layers)}}}


def test_a_level_without_characters_has_no_such_system():
    assert start().system(Crowd) is None


def test_a_script_sees_a_character_walk_its_route_and_come_back():
    game = crowd_game(ann(behaviour="route", route="lane", pause=1), level=LINE)
    expect = [
        check("character:ann:clip", "==", "Walk", at=120),
        check("character:ann:x", "==", 10, at=490),
        check("character:ann:clip", "==", "Idle", at=495),
        check("character:ann:x", "<", 5),
        check("character:ann:z", "==", 5),
        check("character:ann:events:step", ">", 10),
    ]
    assert play(game, ticks=900, expect=expect).failures == []


def test_a_crowd_spreads_round_a_closed_route_and_keeps_to_the_ground():
    level = {
        "routes": [{"id": "ring", "points": ring(20), "closed": True}],
        "environment": {"terrain": {"height": 4, "seed": 3}},
    }
    game = crowd_game(ann(behaviour="route", route="ring", count=12, variation=0.2), level=level)
    wait(game, 10)
    bodies = [member.body for member in members(game)]
    assert all(18 < math.hypot(body.x, body.z) < 22 for body in bodies)
    assert all(abs(body.y - game.state.ground.height(body.x, body.z)) < 0.05 for body in bodies)
    assert len({(body.x > 0, body.z > 0) for body in bodies}) == 4
    assert max(body.y for body in bodies) - min(body.y for body in bodies) > 0.2
    assert len({round(member.walked, 2) for member in members(game)}) > 6


def test_wanderers_stay_in_their_circle():
    game = crowd_game(ann(behaviour="wander", count=5, spread=4, pause=0.5))
    for _ in range(20):
        wait(game, 1)
        assert all(math.hypot(it.body.x, it.body.z - 5) <= 4 for it in members(game))
    assert all(member.walked > 5 for member in members(game))


def test_it_finds_the_way_out_of_a_yard_and_never_enters_a_wall():
    walls = [((4, 0, -4), (5, 3, 4)), ((-2, 0, 4), (5, 3, 5)), ((-2, 0, -5), (5, 3, -4))]
    visitor = ann(behaviour="needs", position=[0, 0, 0], schedule=[{"hour": 0, "place": "inn"}])
    game = crowd_game(visitor, places=[INN], level=boxes(*walls))
    body = members(game)[0].body
    for _ in range(50 * 60):
        game.tick()
        assert not any(lo[0] < body.x < hi[0] and lo[2] < body.z < hi[2] for lo, hi in walls)
    assert game.read("character:ann:place") == "inn"


def test_a_route_over_a_low_deck_is_walked_on_top_of_it():
    level = LINE | boxes(((3, 0, 3), (7, 0.3, 7)))
    game = crowd_game(ann(behaviour="route", route="lane"), level=level)
    wait(game, 4)
    assert game.read("character:ann:y") == 0.3


def test_a_one_shot_stops_it_for_a_while_and_death_for_good():
    game = crowd_game(ann(behaviour="route", route="lane"), level=LINE)
    steps = [
        command(60, "character.trigger", id="ann", name="wave"),
        command(240, "character.trigger", id="ann", name="death"),
    ]
    expect = [
        check("character:ann:state", "==", "wave", at=100),
        check("character:ann:speed", "==", 0, at=100),
        check("character:ann:speed", "==", 1.3, at=200),
        check("character:ann:state", "==", "death"),
        check("character:ann:speed", "==", 0),
    ]
    assert play(game, ticks=600, steps=steps, expect=expect).failures == []


def test_gestures_use_every_variant():
    game, seen = crowd_game(ann(gesture="fidget", pause=0.2)), set()
    for _ in range(30):
        wait(game, 0.5)
        seen.add(game.read("character:ann:clip"))
    assert seen == {"Idle", "Look", "Stretch"}


def test_the_player_greets_a_character_who_turns_and_waves():
    game = crowd_game(ann(position=[0, 0, 2], greeting="wave", gesture="fidget"))
    wait(game, 0.2)
    assert game.read("character:ann:state") == "fidget"
    assert game.prompt().label == "Greet ann"
    wait(game, 0.7, "interact")
    assert game.read("character:ann:clip") == "Wave"
    assert abs(game.read("character:ann:heading")) == pytest.approx(math.pi, abs=0.01)
    game.command("character.trigger", {"id": "ann", "name": "death"})
    wait(game, 0.1)
    assert game.prompt() is None


def test_root_motion_moves_it_the_way_it_faces_until_a_wall():
    states = {
        "idle": {"kind": "clip", "clip": "Idle"},
        "roll": {"kind": "clip", "clip": "Roll", "loop": False, "rootMotion": True},
    }
    transitions = [
        {"from": "idle", "to": "roll", "trigger": "roll", "duration": 0},
        {"from": "roll", "to": "idle", "exitTime": 1},
    ]
    rig = with_graph({"id": "base", "entry": "idle", "states": states, "transitions": transitions})
    roller = ann(rotationY=math.pi / 2, scale=1.5)
    game = crowd_game(roller, rig=rig, level=boxes(((5, 0, 0), (6, 3, 9))))
    for reached in (3, 4.7):
        game.command("character.trigger", {"id": "ann", "name": "roll"})
        wait(game, 2)
        assert game.read("character:ann:x") == pytest.approx(reached, abs=0.06)


def test_a_root_motion_walk_sets_the_pace_on_a_route():
    states = {"go": {"kind": "clip", "clip": "Roll", "rootMotion": True}}
    rig = with_graph({"id": "base", "entry": "go", "states": states, "transitions": []})
    game = crowd_game(ann(behaviour="route", route="lane", speed=0.1), rig=rig, level=LINE)
    wait(game, 3)
    assert game.read("character:ann:x") == pytest.approx(6, abs=0.1)


def test_layers_follow_authored_fed_and_commanded_parameters():
    points = [{"at": [0, 0], "clip": "Idle"}, {"at": [1, 1], "clip": "Run"}]
    blend = {"kind": "blend2D", "params": ["x", "grounded"], "points": points}
    base = {"id": "base", "entry": "a", "states": {"a": blend}, "transitions": []}
    near = [{"param": "playerDistance", "op": "<", "value": 3}]
    arms = {
        "id": "arms",
        "entry": "down",
        "states": {
            "down": {"kind": "clip", "clip": "Idle"},
            "up": {"kind": "clip", "clip": "Wave"},
        },
        "transitions": [{"from": "down", "to": "up", "when": near}],
    }
    game = crowd_game(ann(params={"x": 1}), rig=with_graph(base, arms))
    wait(game, 0.1)
    assert (game.read("character:ann:clip"), game.read("character:ann:state:arms")) == (
        "Run",
        "down",
    )
    game.command("character.set", {"id": "ann", "name": "x", "value": -1})
    wait(game, 1, "moveForward")
    assert (game.read("character:ann:clip"), game.read("character:ann:state:arms")) == (
        "Idle",
        "up",
    )


def test_clip_events_play_their_sound_within_earshot():
    audio = {"sounds": {"tap": {"id": "tap", "bus": "sfx", "falloff": {"maxDistance": 8}}}}
    walker = ann(behaviour="route", route="lane")
    game = crowd_game(walker, rig=RIG | {"sounds": {"step": "tap"}}, level=LINE | {"audio": audio})
    heard = []
    game.state.listen(PlaySound, heard.append)
    wait(game, 7)
    assert {sound.sound for sound in heard} == {"tap"}
    assert 4 <= len(heard) < game.read("character:ann:events:step")
    assert heard[0].position[0] < heard[-1].position[0] < 8


def test_the_scheduler_steps_a_far_graph_rarely_and_loses_no_time():
    scheduling = {"bands": [{"maxDistance": 10, "interval": 0}], "beyondInterval": 0.5}
    cast = ann(), ann(id="far", position=[0, 0, 50])
    game, times = crowd_game(*cast, scheduling=scheduling | {"stagger": False}), (set(), set())
    for _ in range(130):
        game.tick()
        for seen, member in zip(times, members(game), strict=True):
            seen.add(member.animator.layers[0].time)
    assert (len(times[0]), len(times[1])) == (130, 5)
    lag = game.system(Crowd).lag(members(game)[1])
    assert max(times[1]) + lag == pytest.approx(130 / 60)


def town(seed):
    cast = [
        ann(behaviour="needs", count=6, spread=4, variation=0.2, gesture="fidget"),
        ann(id="bo", behaviour="route", route="lane", count=3, gesture="wave", pause=0.5),
        ann(id="cy", behaviour="wander", count=3, spread=6, gesture="fidget", pause=1),
    ]
    mind = HUNGER | {"needs": [{"id": "hunger", "rate": 6, "start": 70}]}
    return crowd_game(
        *cast,
        seed=seed,
        mind=mind,
        places=[INN | {"capacity": 2, "mood": 0.2, "trigger": "wave"}, BENCH],
        choosing={"jitter": 0.1},
        scheduling={
            "bands": [{"maxDistance": 6, "interval": 0}, {"maxDistance": 99, "interval": 0.2}]
        },
        level=LINE | boxes(((3, 0, -1), (4, 2, 3))),
    )


def test_a_seed_gives_one_run_and_another_seed_another():
    expect = [{"id": "x", "read": "character:cy/2:x"}]
    first, again, other = (play(town(seed), ticks=400, expect=expect) for seed in "aab")
    assert (first.digest, first.snapshot) == (again.digest, again.snapshot)
    assert first.digest != other.digest


@pytest.mark.parametrize("ticks", [0, 1, 157, 611])
def test_a_snapshot_in_mid_run_restores_exactly_through_json(ticks):
    game, other = town("a"), town("b")
    wait(game, ticks / 60)
    wait(other, 1)
    game.command("character.trigger", {"id": "cy", "name": "wave"})
    other.runs, saved = {}, game.snapshot()
    other.restore(through_json(saved))
    assert other.snapshot() == saved == through_json(saved)
    wait(game, 8)
    wait(other, 8)
    assert other.snapshot() == game.snapshot()


def test_a_save_for_other_characters_is_refused_and_changes_nothing():
    game = town("a")
    before = game.snapshot()
    with pytest.raises(InputError, match="characters"):
        game.restore(crowd_game(ann()).snapshot())
    assert game.snapshot() == before


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("character.trigger", None),
        ("character.trigger", {"id": "nobody", "name": "wave"}),
        ("character.trigger", {"id": "ann", "name": ["wave"]}),
        ("character.set", {"id": "ann", "name": "x", "value": "1"}),
        ("character.mood", {"id": "ann", "amount": 0.5}),
        ("character.greet", {"id": []}),
    ],
)
def test_a_bad_command_is_rejected_with_a_reason(name, given):
    game = crowd_game(ann())
    assert not game.command(name, given)
    assert game.state.timeline.rows[-1].values["reason"]


def test_dangling_references_are_named_and_the_rest_plays():
    cast = [
        ann(behaviour="route", route="gone", gesture="bow"),
        ann(id="bo", model="ghost"),
        ann(id="cy", behaviour="needs", schedule=[{"hour": 9, "place": "pub"}]),
        ann(id="ed", behaviour="needs"),
        ann(id="di", behaviour="route", route="lane"),
    ]
    rig = RIG | {"clips": {"Idle": {"duration": 1}}, "sounds": {"step": "tap"}}
    level = LINE | {"names": {"ann": "Ann Lee"}}
    game = crowd_game(*cast, rig=rig, places=[INN], level=level)
    found = [str(problem) for problem in game.state.problems]
    for wanted in (
        "Ann Lee: Its route is missing",
        'Ann Lee: There is no clip "Walk"',
        'Ann Lee: There is no sound "tap"',
        'Ann Lee: There is no one-shot or trigger "bow"',
        'bo: There is no model "ghost"',
        "cy: The place of its stop at 9 h is missing",
        "ed: It follows its needs, but has nowhere to go",
        'inn: There is no need "hunger"',
        'inn: There is no activity "eat"',
    ):
        assert any(problem.startswith(wanted) for problem in found), (wanted, found)
    wait(game, 3)
    assert game.read("characters") == 4
    assert game.read("character:ann:walked") == 0 < game.read("character:di:walked")


def test_the_hud_counts_them():
    lines = {line.label: line.value for line in town("a").hud()}
    assert (lines["Characters"], lines["Time of day"]) == ("12, 0 walking", "08:00")

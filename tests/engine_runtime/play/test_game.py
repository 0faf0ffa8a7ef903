import json
from dataclasses import replace

import pytest

from engine_runtime.errors import InputError
from engine_runtime.level.document import Marker, SceneDocument, Volume, Xyz
from engine_runtime.level.environment import Road
from engine_runtime.level.models import Box
from engine_runtime.level.player import Movement, Player
from engine_runtime.play.events import Footstep, VolumeEntered, VolumeLeft
from engine_runtime.play.game import Game
from engine_runtime.play.state import State
from engine_runtime.play.system import Action, Phase, Prompt, System
from engine_runtime.play.timeline import MAX_EVENTS
from engine_runtime.records import decode
from tests.support.levels.play_levels import grove

FORWARD = {"moveForward"}


def run(game, ticks, held=()):
    for _ in range(ticks):
        game.tick(held)


def heard(game, *kinds):
    events = []
    for kind in kinds:
        game.state.listen(kind, events.append)
    return events


def test_the_player_starts_at_the_spawn_and_never_below_the_ground():
    spawn = Marker(id="s", kind="player_spawn", position=Xyz(x=3, y=-9, z=4), rotation_y=1.5)
    state = Game.start(grove(document=SceneDocument(markers=(spawn,)))).state
    assert (state.player.position, state.heading) == ((3, 0, 4), 1.5)


def test_a_prop_stops_the_player():
    game = Game.start(grove([(0, 0, 5)]))
    run(game, 120, FORWARD)
    assert game.read("z") == pytest.approx(3.7, abs=0.002)


def test_a_system_can_add_boxes_and_change_the_walk():
    game = Game.start(grove())
    game.state.walk = replace(game.state.walk, walk_speed=4)
    game.state.moving_boxes.append(lambda *_: [(-1, 0, 10, 1, 2, 11)])
    run(game, 60, FORWARD)
    assert game.read("speed") == 7
    run(game, 60, FORWARD)
    assert game.read("z") == pytest.approx(9.7, abs=0.002)


def test_nobody_swims_on_a_box_above_the_water():
    pier = {"tree": (Box(center=(0, 1, 0), half_extents=(2, 1, 4)),)}
    swimmer = Player(movement=Movement(swim=True))
    game = Game.start(grove([(0, 0, 0)], water_level=1, collision=pier, player=swimmer))
    game.state.teleport((0, 2, 0))
    run(game, 30, FORWARD)
    assert (game.read("y"), game.read("swimming"), game.read("speed")) == (2, False, 3.5)
    run(game, 18, {"jump"})
    assert game.read("y") == 3.05
    run(game, 180, FORWARD)
    assert (game.read("y"), game.read("swimming"), game.read("speed")) == (1, True, 2.275)


def test_footsteps_follow_the_distance_walked_and_name_what_is_underfoot():
    loaded = grove([(0, 0, 22)])
    environment = replace(loaded.level.environment, roads=(Road(path=((-9, 10), (9, 10))),))
    game = Game.start(replace(loaded, level=replace(loaded.level, environment=environment)))
    steps = heard(game, Footstep)
    run(game, 400, FORWARD)
    assert 11 <= len(steps) <= 13
    assert all((step.footing == "road") == (6 <= step.position[2] <= 14) for step in steps)
    assert {step.material for step in steps} == {"grass"}
    steps.clear()
    run(game, 120, FORWARD)
    assert not steps  # Against the tree.
    run(game, 60, {"jump"})
    assert len(steps) == 1  # The landing.


@pytest.mark.parametrize(
    "shape",
    [
        {"shape": "sphere", "radius": 2},
        {"shape": "cylinder", "radius": 2, "height": 0.1},
        {"shape": "box", "half_extents": Xyz(x=1, y=0.1, z=2)},
    ],
)
def test_a_volume_is_entered_and_left_at_its_edges(shape):
    volume = Volume(id="gate", kind="zone", center=Xyz(x=0, y=1, z=40), **shape)
    above = replace(volume, id="above", center=Xyz(x=0, y=4, z=40))
    game = Game.start(grove((), document=SceneDocument(volumes=(volume, above))))
    crossings = []
    for kind in VolumeEntered, VolumeLeft:
        game.state.listen(kind, lambda event: crossings.append((event, round(game.read("z")))))
    run(game, 800, FORWARD)
    assert crossings == [(VolumeEntered(volume), 38), (VolumeLeft(volume), 42)]
    assert (game.read("entered:gate"), game.read("in:gate")) == (1, False)


def test_flight_passes_through_props_and_ends_in_a_fall():
    game = Game.start(grove([(0, 0, 5)]))
    run(game, 1, {"fly"})
    run(game, 60, FORWARD)
    run(game, 30, {"jump"})
    assert (game.read("z"), game.read("y")) == (12, 6)
    run(game, 90, {"fly"})
    assert (game.read("y"), game.state.carrier) == (0, None)


def test_teleport_refuses_bad_input():
    game = Game.start(grove())
    assert game.command("teleport", {"x": 5, "z": 6, "yaw": 1})
    assert not any(game.command("teleport", bad) for bad in (None, {"x": 1}, {"x": 1e300, "z": 0}))
    assert (game.state.player.position, game.state.heading) == ((5, 0, 6), 1)


class Shop(System):
    name = "shop"

    def actions(self):
        return [Action("Slot1")]

    def commands(self):
        return dict.fromkeys(("buy", "Slot1"), lambda _given: None)

    def prompts(self):
        yield Prompt("near", "Buy", (0, 0, 1), 3, "buy")
        yield Prompt("urgent", "Buy", (0, 50, 2), 3, "buy", priority=1)
        yield Prompt("out of reach", "Buy", (0, 0, 3), 3, "buy", priority=2)


def test_interact_runs_the_first_prompt_in_reach_once_a_press():
    state = State(grove())
    run(Game(state, [Shop(state)]), 5, {"interact", "Slot1"})
    assert [row.label for row in state.timeline.rows] == ["prompt urgent"]


def test_the_player_walks_after_early_systems_and_before_the_rest():
    state, seen = State(grove()), []

    def spy(phase):
        def tick(_self, _dt):
            seen.append((phase, state.player.z > 0))

        return type("Spy", (System,), {"phase": phase, "tick": tick})(state)

    Game(state, map(spy, reversed(Phase))).tick(FORWARD)
    assert seen == [(phase, phase != Phase.EARLY) for phase in Phase]


def test_the_timeline_is_truncated_after_its_last_event():
    game = Game.start(grove())
    for _ in range(MAX_EVENTS + 5):
        game.state.log("ping")
    game.command("fly")
    assert [row.to_json()[2:] for row in game.state.timeline.rows[MAX_EVENTS - 1 :]] == [
        ["ping", None],
        ["timeline truncated", {"maxEvents": MAX_EVENTS}],
        ["command fly", {"status": "applied"}],
    ]


def test_a_snapshot_from_mid_jump_plays_on_exactly():
    first, second = Game.start(grove(), "a"), Game.start(grove(), "b")
    first.state.aim(0.3, -0.2)
    run(first, 12, {"moveForward", "jump"})
    assert not first.read("grounded")
    second.restore(json.loads(json.dumps(first.snapshot())))
    for game in first, second:
        run(game, 90, {"moveLeft", "jump"})
    assert first.snapshot() == second.snapshot()
    assert first.state.rng() == second.state.rng()


def test_a_snapshot_that_does_not_fit_changes_nothing():
    game = Game.start(grove())
    saved = game.snapshot()
    run(game, 30, FORWARD)
    before = game.snapshot()
    saved["systems"]["footsteps"]["walked"] = "far"
    with pytest.raises(InputError, match=r"\$\.systems\.footsteps\.walked"):
        game.restore(saved)
    assert game.snapshot() == before


def test_walk_settings_out_of_range_are_refused_by_path():
    with pytest.raises(InputError, match=r"\$\.movement\.feel\.groundFriction"):
        decode(Player, {"movement": {"feel": {"groundFriction": -1e9}}})

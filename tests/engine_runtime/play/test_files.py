import json
import random

import pytest

from engine_runtime.errors import InputError
from engine_runtime.play.game import Game
from engine_runtime.play.save_files import prepare_game, write_save
from engine_runtime.play.scripts.replay import run_script
from engine_runtime.play.scripts.script import load_script
from tests.support.levels.play_levels import grove

SCRIPT = {
    "seed": 1,
    "dt": 0.02,
    "steps": [
        {"tick": 0, "action": "move", "move": "left", "ticks": 5},
        {"tick": 1, "action": "aim", "yaw": 1, "pitch": 0.5, "label": "turn"},
        {"tick": 2, "action": "use", "actionId": "jump"},
        {"tick": 3, "action": "command", "name": "teleport", "input": {"x": 1, "z": 2}},
    ],
    "expect": [{"id": "moved", "at": 4, "read": "x", "test": {"op": ">", "value": 0}}],
}
ODD = [None, True, -1, 0, 0.5, 1e308, -1e308, 1e-320, "", " ", "x", "runs:", [], [0], {}, {"a": 1}]


def mutated(value, chance):
    """One value somewhere inside replaced or removed."""
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.05:
        return chance.choice(ODD)
    copy = value.copy()
    key = chance.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if chance.random() < 0.1:
        del copy[key]
    else:
        copy[key] = mutated(copy[key], chance)
    return copy


def refusals(path, original, use):
    chance, refused = random.Random(1), 0
    for _ in range(400):
        path.write_text(json.dumps(mutated(original, chance)))
        try:
            use()
        except InputError as error:
            assert error.place and error.cause and error.cure
            refused += 1
    return refused


def test_a_damaged_script_is_played_or_clearly_refused(tmp_path):
    path, loaded = tmp_path / "walk.json", grove()
    refused = refusals(path, SCRIPT, lambda: run_script(Game.start(loaded), load_script(path)))
    assert 100 < refused < 400


def test_a_damaged_save_is_played_or_clearly_refused(tmp_path):
    path, loaded = tmp_path / "save.json", grove()
    write_save(path, Game.start(loaded))

    def play_on():
        game = prepare_game(loaded, None, path)
        game.tick({"moveForward", "jump"})
        write_save(tmp_path / "again.json", game)

    assert 100 < refusals(path, json.loads(path.read_text()), play_on) < 400


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"steps": [{"tick": 0, "action": "jump"}]}, r"steps\[0\]\.action.*\"use\""),
        ({"steps": [{"tick": 0, "action": "move"}]}, r"steps\[0\]\.move"),
        ({"expect": [{"id": "a", "read": "height"}]}, r"expect\[0\]\.read.*x, y, z"),
        ({"expect": [{"id": "a", "read": "x:y"}]}, r"expect\[0\]\.read.*colon"),
        ({"ticks": 1e12}, "over 10,000,000 ticks"),
    ],
)
def test_a_refusal_names_the_place_and_the_cure(change, message, tmp_path):
    path = tmp_path / "walk.json"
    path.write_text(json.dumps(SCRIPT | change))
    with pytest.raises(InputError, match=message):
        run_script(Game.start(grove()), load_script(path))


def test_what_a_script_names_in_vain_is_warned_of_once(tmp_path):
    steps = [{"tick": n, "action": "use", "actionId": "Jump", "tiks": 3} for n in range(3)]
    steps.append({"tick": 0, "action": "command", "name": "warp"})
    path, game = tmp_path / "walk.json", Game.start(grove())
    path.write_text(json.dumps(SCRIPT))
    run_script(game, load_script(path))
    assert not game.state.problems
    path.write_text(json.dumps({"seed": 1, "steps": steps, "expects": []}))
    assert run_script(game, load_script(path)).passed
    named = [problem.cause.split('"')[1] for problem in game.state.problems]
    assert sorted(named) == ["Jump", "expects", "tiks", "warp"]


def test_a_newer_save_is_refused(tmp_path):
    path = tmp_path / "save.json"
    path.write_text('{"format": "fieldwalk-save", "version": 2}')
    with pytest.raises(InputError, match=r"save\.json.*Update Fieldwalk"):
        prepare_game(grove(), None, path)

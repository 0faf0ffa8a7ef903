import copy
import json
import random

import pytest

from engine_runtime.level.gameplay.characters import Rig
from engine_runtime.play.characters.rigs import MAX_LAYERS, playable_graph
from engine_runtime.records import decode
from tests.conformance.harness import HERE
from tests.support.levels.crowds import RIG, ann, crowd_game
from tests.support.levels.gameplay import through_json, wait

JUNK = [
    None,
    True,
    0,
    -1,
    0.5,
    1e308,
    -1e308,
    5e-324,
    "",
    " ",
    "*",
    "a",
    "Roll",
    [],
    {},
    [[]],
    [0, 0],
]


def slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def test_a_damaged_graph_is_refused_clearly_or_plays():
    cases = json.loads((HERE / "vectors" / "anim-graph.json").read_bytes())["cases"]
    chance, outcomes = random.Random(8), []
    for _ in range(400):
        given = chance.choice(cases)["input"]
        graph = copy.deepcopy(given["graph"])
        for _ in range(chance.choice((1, 1, 2))):
            holder, key = chance.choice(list(slots(graph)) or [({0: 0}, 0)])
            holder[key] = copy.deepcopy(chance.choice(JUNK))
            if chance.random() < 0.2:
                del holder[key]
        clips = given["clips"].items()
        rig = {
            "animation": {"graph": graph},
            "clips": {name: it if isinstance(it, dict) else {"duration": it} for name, it in clips},
        }
        game = crowd_game(ann(behaviour="wander", params={"x": 0.3}), rig=rig)
        for trigger in ("t", "u", "roll", "hit"):
            game.command("character.trigger", {"id": "ann", "name": trigger})
            wait(game, 0.1)
        game.restore(through_json(game.snapshot()))
        errors = [problem for problem in game.state.problems if problem.severity == "error"]
        assert all(error.subject == "ann" and error.cause and error.cure for error in errors)
        outcomes.append(bool(errors))
    assert 20 < outcomes.count(False) < 380


def test_a_rejected_graph_names_each_fault_and_gives_way_to_the_clips():
    layer = {"id": "a", "entry": "x", "states": {}, "transitions": [], "weight": 2}
    rig = RIG | {"animation": RIG["animation"] | {"graph": {"layers": [layer]}}}
    game = crowd_game(ann(), rig=rig)
    assert [str(problem) for problem in game.state.problems] == [
        'ann: Animation graph, at layers[0].entry: There is no state "x". '
        "Add it, or name one that the layer has (none).",
        "ann: Animation graph, at layers[0].weight: Found 2. Write a number from 0 to 1.",
    ]
    wait(game, 0.1)
    assert game.read("character:ann:clip") == "Idle"


@pytest.mark.parametrize(("param", "cures"), [("Speed ", ['Write "speed"']), ("speed2", [])])
def test_a_misspelt_parameter_is_named(param, cures):
    states = {"a": {"kind": "blend1D", "param": param, "points": []}}
    graph = {"layers": [{"id": "a", "entry": "a", "states": states, "transitions": []}]}
    game = crowd_game(ann(), rig=RIG | {"animation": {"graph": graph}})
    assert [problem.cure for problem in game.state.problems] == cures


@pytest.mark.parametrize(("count", "paths"), [(MAX_LAYERS, []), (MAX_LAYERS + 1, ["layers"])])
def test_the_limit_on_layers(count, paths):
    layer = {"entry": "a", "states": {"a": {"kind": "clip", "clip": "Idle"}}, "transitions": []}
    graph = {"layers": [layer | {"id": str(n)} for n in range(count)]}
    _, faults = playable_graph(decode(Rig, {"animation": {"graph": graph}}))
    assert [fault.place for fault in faults] == paths

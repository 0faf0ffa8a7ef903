"""Whatever one value of a level or a save is changed to, it is refused clearly or it plays."""

import copy
import random

import pytest

from engine_runtime.errors import InputError
from engine_runtime.records import encode
from tests.support.levels.gameplay import boxes, level_of, ring, start, through_json, wait

COUNT = 300
ODD = (0, -1, 0.5, 1e-300, 1e9, -1e9, 1e300, -1e300, "", "x", None, True, [], {})
DAMAGE = {"type": "fire", "base": 70}
CONTACT = {
    "damage": DAMAGE,
    "falloff": {"start": 1, "end": 9, "endScale": 0.9},
    "penetration": {"count": 1},
    "splash": {"radius": 2},
    "ricochet": {"count": 2},
}
THROW = {"kind": "body", "speed": 40, "gravity": 1, "homing": 1, "fuse": 0.2, "lifetime": 3}
PARTS = {
    "routes": [{"id": "ring", "points": ring(12, centre=(20, 0), count=5), "closed": True}],
    "traffic": {
        "cars": [
            {"id": "a", "position": [20, 0, 12], "route": "ring", "count": 2, "lane": 1}
            | {"paceBand": {"ease": 1, "push": 1}, "profile": {"overrides": {"reactionSeconds": 0}}}
        ]
    },
    "gameLoop": {
        "changes": [{"id": "Fog"}],
        "pickups": [{"id": "coin", "position": [0, 0, 0]}],
        "banks": [{"volume": "zone"}],
        "hazards": [{"volume": "zone", "damage": DAMAGE}],
        "groups": [{"id": "hands", "cooldownMs": 10}],
        "abilities": [
            {"id": "Gun", "cooldownMs": 50, "castType": "channel", "groups": ["hands"]}
            | {"shot": {"delivery": {"kind": "trace"}, "contact": CONTACT}},
            {"id": "Bomb", "cooldownMs": 50, "action": "ability1", "dash": 1, "heal": 1}
            | {"shot": {"delivery": THROW, "contact": CONTACT}},
        ],
        "targets": [
            {"id": "t", "position": [0, 0, 6], "respawnSeconds": 0.1, "blast": {"damage": DAMAGE}}
            | {"onDeath": {"drops": "chest", "dropMode": "world"}}
        ],
        "loot": [{"id": "chest", "drops": [{"item": "Gem"}, {}]}],
        "damage": {"types": [{"id": "fire", "vs": {"": 1}}]},
    },
}
SCENERY = boxes(((-2, 0, 9), (2, 3, 10))) | {
    "document": {
        "volumes": [
            {"id": "zone", "kind": "zone", "shape": "sphere", "radius": 0.5}
            | {"center": {"x": 0, "y": 0, "z": 1.2}}
        ]
    }
}


def places(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value)
    for key, item in items:
        yield (*path, key)
        if isinstance(item, dict | list):
            yield from places(item, (*path, key))


def mutations(document, count):
    rng, every = random.Random(8), list(places(document))
    for _ in range(count):
        changed = holder = copy.deepcopy(document)
        (*path, key), value = rng.choice(every), rng.choice(ODD)
        for step in path:
            holder = holder[step]
        holder[key] = value
        yield (*path, key, value), changed


def exercise(game):
    wait(game, 0.05, "ability1")
    wait(game, 0.1, "fire", "moveForward")
    game.command("choice1")
    game.command("car.enter", {"id": "a/1"})
    wait(game, 0.1, "moveForward")
    game.hud()
    through_json(game.snapshot())


def refusals(cases, attempt):
    refused = 0
    for change, document in cases:
        try:
            attempt(document)
        except InputError as error:
            assert error.place and error.cure
            refused += 1
        except Exception as error:
            pytest.fail(f"{change}: {error!r}")
    return refused


def test_a_level_with_one_value_changed_is_refused_or_plays():
    whole = {key: part for key, part in encode(level_of(**PARTS)).items() if key in PARTS}
    refused = refusals(mutations(whole, COUNT), lambda parts: exercise(start(**parts, **SCENERY)))
    assert 0.1 < refused / COUNT < 0.9


def test_a_save_with_one_value_changed_is_refused_or_plays():
    game = start(**PARTS, **SCENERY)
    wait(game, 0.1, "fire")
    wait(game, 0.05, "ability1")
    game.command("car.enter", {"id": "a/2"})
    saved = through_json(game.snapshot())

    def attempt(systems):
        game.restore(saved | {"systems": saved["systems"] | systems})
        exercise(game)

    own = {name: saved["systems"][name] for name in ("traffic", "loop")}
    assert 0.1 < refusals(mutations(own, COUNT), attempt) / COUNT < 0.9

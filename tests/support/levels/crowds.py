"""Small levels with characters, written as level.json would hold them."""

from engine_runtime.play.characters.system import Crowd
from tests.support.levels.gameplay import start

RIG = {
    "animation": {
        "states": {"idle": "Idle", "walk": "Walk", "run": "Run", "walkSpeed": 1.3, "runSpeed": 4},
        "oneShots": {"wave": "Wave", "fidget": ["Look", "Stretch"], "death": "Fall"},
    },
    "clips": {
        name: {"duration": 1} for name in ("Idle", "Walk", "Run", "Wave", "Look", "Stretch", "Fall")
    }
    | {"Roll": {"duration": 1, "rootTrack": {"times": [0, 1], "values": [0, 0, 0, 0, 0, 2]}}},
    "events": [{"clip": "Walk", "atSec": 0.25, "name": "step"}],
}
HUNGER = {
    "needs": [{"id": "hunger", "rate": 2}],
    "options": [
        {"id": "eat", "terms": [{"need": "hunger"}]},
        {"id": "rest", "base": 0.4},
    ],
}
INN = {"id": "inn", "position": [10, 0, 0], "radius": 1, "option": "eat", "refills": {"hunger": 20}}
BENCH = {"id": "bench", "position": [-5, 0, 0], "radius": 1, "option": "rest"}


def ann(**fields):
    return {"id": "ann", "model": "person", "position": [0, 0, 5]} | fields


def with_characters(*cast, rig=RIG, level=None, **settings):
    """The parts of a level. `level` holds its other parts."""
    level = level or {}
    models = level.get("models", {}) | {"person": {"url": "person.glb"}}
    characters = {"rigs": {"person": rig}, "cast": list(cast)} | settings
    return level | {"models": models, "characters": characters}


def crowd_game(*cast, seed="test", **options):
    return start(seed, **with_characters(*cast, **options))


def members(game):
    return game.system(Crowd).members

"""Small levels with cars or a game loop, written as level.json would hold them."""

import json
import math

from engine_runtime.level import LazyAssets, LoadedLevel
from engine_runtime.play.game import Game
from engine_runtime.play.scripts.replay import run_script
from engine_runtime.play.scripts.script import Script
from engine_runtime.records import decode
from engine_runtime.storage import level_from_json


def level_of(**parts):
    return level_from_json({"format": "fieldwalk-level", "version": 1} | parts)


def start(seed="test", **parts):
    return Game.start(LoadedLevel(level_of(**parts), LazyAssets()), seed)


def boxes(*spans):
    """The parts for props that each fill a (least corner, greatest corner)."""
    collision = {
        f"box{index}": [
            {
                "center": [(a + b) / 2 for a, b in zip(low, high, strict=True)],
                "halfExtents": [(b - a) / 2 for a, b in zip(low, high, strict=True)],
            }
        ]
        for index, (low, high) in enumerate(spans)
    }
    return {
        "models": {name: {"url": "box.glb"} for name in collision},
        "collision": collision,
        "placements": [{"id": name, "model": name, "position": [0, 0, 0]} for name in collision],
    }


def ring(radius, *, centre=(0, 0), count=48):
    turns = [math.tau * index / count for index in range(count)]
    return [[centre[0] + radius * math.sin(t), 0, centre[1] + radius * math.cos(t)] for t in turns]


def wait(game, seconds, *held):
    for _ in range(round(seconds * 60)):
        game.tick(held)


def play(game, **script):
    return run_script(game, decode(Script, {"seed": game.state.seed} | script))


def events(game, label):
    return [row.values for row in game.state.timeline.rows if row.label == label]


def through_json(snapshot):
    return json.loads(json.dumps(snapshot, allow_nan=False))

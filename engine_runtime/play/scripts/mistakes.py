"""What the engine lets pass in a script, though it does nothing and is probably a slip."""

import json
from collections.abc import Iterator

from engine_runtime.errors import Problem
from engine_runtime.play.game import Game
from engine_runtime.play.walking.box_walker import MOVES
from engine_runtime.records import Record
from engine_runtime.records.base import stored_fields

from .script import Script

_MOST = 20


def likely_mistakes(game: Game, script: Script) -> list[Problem]:
    return list(dict.fromkeys(_slips(game, script)))[:_MOST]


def _slips(game: Game, script: Script) -> Iterator[Problem]:
    tests = [item.test for item in script.expect if item.test]
    records: list[Record] = [script, *script.steps, *script.expect, *tests]
    for record in records:
        for key in record.extra:
            yield _unknown("key", key, [item.key for item in stored_fields(type(record))])
    for step in script.steps:
        if step.holds and step.holds not in game.bindings.actions:
            yield _unknown(
                "action", step.holds, [a for a in game.bindings.actions if a not in MOVES]
            )
        if step.action == "command" and step.name not in game.commands:
            yield _unknown("command", step.name or "", list(game.commands))


def _unknown(kind: str, name: str, known: list[str]) -> Problem:
    cause = f"The {kind} {json.dumps(name)} does nothing here"
    return Problem("warning", "The script", cause, f"Choose from {', '.join(known)}")

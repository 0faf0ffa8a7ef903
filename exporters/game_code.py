"""The parts of a level that an engine gets only as data, for the game's own code to run."""

from collections.abc import Iterator, Mapping, Sequence

from engine_runtime.errors import Problem
from engine_runtime.level import Level

_MOST_NAMED = 8


def gameplay_parts(level: Level) -> dict[str, Sequence[str]]:
    """What no engine runs by itself."""
    loop = level.game_loop
    things = [thing.id for thing in (*loop.pickups, *loop.targets)] if loop else []
    return {
        "traffic": [car.id for car in level.traffic.cars] if level.traffic else [],
        "characters": [one.id for one in level.characters.cast] if level.characters else [],
        "gameLoop": things or ["Game loop"] * bool(loop),
    }


def game_code_problems(
    level: Level, parts: Mapping[str, Sequence[str]], cause: str
) -> Iterator[Problem]:
    """`parts` has ids or plain names, by their path in level.json."""
    for part, ids in parts.items():
        if names := list(dict.fromkeys(map(level.name_of, ids))):
            more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
            cure = f"Run it in the game from level.json's {part}"
            yield Problem("warning", ", ".join(names[:_MOST_NAMED]) + more, cause, cure, ids[0])

"""The parts of a level that an engine gets only as data, for the game's own code to run."""

from collections.abc import Iterator

from engine_runtime.errors import Problem
from engine_runtime.level import Level

_MOST_NAMED = 8


def game_code_problems(
    level: Level, engine: str, *, has_speakers: bool = False
) -> Iterator[Problem]:
    audio, loop = level.audio, level.game_loop
    things = [*loop.pickups, *loop.targets] if loop else []
    parts = {
        "lighting.lamps": [lamp.id for lamp in level.lighting.lamps],
        "movers": [mover.id for mover in level.movers],
        "traffic": [car.id for car in level.traffic.cars] if level.traffic else [],
        "characters": [one.id for one in level.characters.cast] if level.characters else [],
        "gameLoop": [thing.id for thing in things],
        "audio.speakers": [] if has_speakers else [speaker.id for speaker in audio.speakers],
        "audio.triggers": [trigger.volume for trigger in audio.triggers],
    }
    for part, ids in parts.items():
        if names := list(dict.fromkeys(map(level.name_of, ids))):
            more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
            yield _only_data(", ".join(names[:_MOST_NAMED]) + more, engine, part, ids[0])
    if loop and not parts["gameLoop"]:
        yield _only_data("Game loop", engine, "gameLoop")
    if level.lighting.panorama:
        yield _only_data("World", engine, "lighting.panorama")
    if audio.footsteps:
        yield _only_data("Footsteps", engine, "audio.footsteps")


def _only_data(place: str, engine: str, part: str, subject: str = "") -> Problem:
    cause = f"{engine} gets this as data alone"
    return Problem("warning", place, cause, f"Run it in the game from level.json's {part}", subject)

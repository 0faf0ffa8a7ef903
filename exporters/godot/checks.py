"""What the Godot scene cannot represent."""

from collections.abc import Iterator

from engine_runtime.errors import Problem
from exporters.export_input import ExportInput
from exporters.game_code import game_code_problems
from exporters.zones import zone_problems

from .scripted import is_playable


def problems(given: ExportInput) -> Iterator[Problem]:
    level = given.level
    for name, sound in level.audio.sounds.items():
        if sound.url and not is_playable(sound.url):
            cause = "Godot plays only WAV, Ogg and MP3 files, so this sound is silent there"
            yield Problem("warning", level.name_of(name), cause, "Convert the file")
    yield from zone_problems(level, "Godot")
    yield from game_code_problems(level, "Godot", has_speakers=True)

"""What the Godot scene cannot represent."""

from collections.abc import Iterator

from engine_runtime.audio.occlusion import resolve
from engine_runtime.errors import Problem
from engine_runtime.level.audio import Occlusion, VoiceBudget
from exporters.export_input import ExportInput
from exporters.game_code import game_code_problems, gameplay_parts
from exporters.light import view_problems

from .lighting import TONE_MAPS
from .player import KNOWN_SURFACES


def problems(given: ExportInput) -> Iterator[Problem]:
    level, audio = given.level, given.level.audio
    yield from view_problems(level.lighting, "Godot", TONE_MAPS)
    cause = "Godot gets this as nodes with data, and they do nothing by themselves"
    yield from game_code_problems(level, gameplay_parts(level), cause)
    if any(surface not in KNOWN_SURFACES for surface in audio.footsteps):
        cause = (
            "In Godot the player tells only water, ground and props apart, and no material or road"
        )
        parts = {"audio.footsteps and audio.floors": ["Footsteps"]}
        yield from game_code_problems(level, parts, cause)
    ducking = {"audio.sounds": [key for key, sound in audio.sounds.items() if sound.duck]}
    yield from game_code_problems(level, ducking, "In Godot this sound turns no bus down")
    has_limits = audio.voices != VoiceBudget()
    has_limits |= resolve(audio.occlusion).max_tests_per_tick not in (
        0,
        Occlusion().max_tests_per_tick,
    )
    limits = {"audio.voices and audio.occlusion.maxTestsPerTick": ["Mix"] * has_limits}
    yield from game_code_problems(level, limits, "Godot limits neither voices nor wall tests")
    for key in (key for key, sound in audio.sounds.items() if not sound.url):
        yield Problem("warning", key, "It has no file, so it is silent in Godot", "Give it one")

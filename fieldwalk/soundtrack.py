"""What a play script hears, as a WAV file."""

import io
import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from engine_runtime.audio.channels import Mix
from engine_runtime.audio.clips import Clip
from engine_runtime.audio.files import SoundFiles
from engine_runtime.audio.formats import Header
from engine_runtime.audio.render import Recorder
from engine_runtime.audio.system import AudioSystem
from engine_runtime.errors import InputError, Problem
from engine_runtime.files import first_bytes, refuse_other_kind, replace_file
from engine_runtime.play.game import Game

LONGEST_MINUTES = 60


@contextmanager
def soundtrack(game: Game, path: Path, seconds: float) -> Iterator[None]:
    """Record the ticks that run inside, and write the file only if they all do."""
    if seconds > LONGEST_MINUTES * 60:
        cause = f"The script lasts over {LONGEST_MINUTES} minutes, which is too long to record"
        raise InputError(str(path), cause, "Shorten it")
    refuse_other_kind(path, "a WAV file", lambda old: first_bytes(old, 12)[8:] == b"WAVE")
    state, system, file = game.state, game.system(AudioSystem), io.BytesIO()
    files = system.mixer.files if system else SoundFiles({}, state.assets, state.report)
    with closing(Recorder(file, files, _decode_in_blender)) as recorder:
        if system:
            system.outputs.append(recorder.follow)
        yield
        if not system:
            state.report(Problem("warning", str(path), "The level has no sounds", "Add a zone"))
            recorder.follow(Mix(0.0, seconds, []))
    if recorder.peak > 1:
        cause = f"The mix clips, by {20 * math.log10(recorder.peak):.1f} dB at its loudest"
        state.report(Problem("warning", str(path), cause, "Turn down a bus or a sound"))
    replace_file(path, file.getvalue())


def _decode_in_blender(data: bytes, header: Header) -> Clip:
    from blender_addon.audio.decoding import decode_sound

    return decode_sound(data, header)

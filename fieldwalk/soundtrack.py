"""What a play script hears, as a WAV file."""

import io
import math
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from engine_runtime.audio.channels import Mix
from engine_runtime.audio.clips import Clip
from engine_runtime.audio.files import SoundFiles
from engine_runtime.audio.formats import Header
from engine_runtime.audio.render import RATE, Recorder
from engine_runtime.audio.system import AudioSystem
from engine_runtime.errors import InputError, Problem
from engine_runtime.files import refuse_other_kind, replace_file
from engine_runtime.play.game import Game

LONGEST_MINUTES = 60

_HEADER = struct.Struct("<4sI8sIHHIIHH4sI")
_MARK = b"LIST\x16\0\0\0INFOISFT\x0a\0\0\0Fieldwalk\0"  # The software's name, after the samples.


@contextmanager
def soundtrack(game: Game, path: Path, seconds: float) -> Iterator[None]:
    """Record the ticks that run inside, and write the file only if they all do."""
    if seconds > LONGEST_MINUTES * 60:
        cause = f"The script lasts over {LONGEST_MINUTES} minutes, which is too long to record"
        raise InputError(str(path), cause, "Shorten it")
    refuse_other_kind(path, "a WAV file that Fieldwalk recorded", _is_recording)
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
    samples = file.getbuffer()[_HEADER.size :]
    replace_file(path, b"".join((_header(len(samples), _MARK), samples, _MARK)))


def _header(length: int, mark: bytes) -> bytes:
    """For `length` bytes of 16-bit stereo."""
    whole = _HEADER.size - 8 + length + len(mark)
    return _HEADER.pack(
        b"RIFF", whole, b"WAVEfmt ", 16, 1, 2, RATE, 4 * RATE, 4, 16, b"data", length
    )


def _is_recording(path: Path) -> bool:
    """Release 1 wrote no mark, so only its exact header tells its files from others."""
    size = path.stat().st_size
    with path.open("rb") as file:
        header = file.read(_HEADER.size)
        file.seek(max(0, size - len(_MARK)))
        mark = _MARK if file.read() == _MARK else b""
    length = size - _HEADER.size - len(mark)
    return 0 <= length < 2**31 and header == _header(length, mark)


def _decode_in_blender(data: bytes, header: Header) -> Clip:
    from blender_addon.audio.decoding import decode_sound

    return decode_sound(data, header)

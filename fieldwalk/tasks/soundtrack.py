"""What a play script hears, as a WAV file."""

import io
import math
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from engine_runtime.audio.channels import Mix
from engine_runtime.audio.files import SoundFiles
from engine_runtime.audio.render import RATE, WavWriter
from engine_runtime.errors import InputError, Problem
from engine_runtime.files import first_bytes, refuse_other_kind, replace_file
from engine_runtime.play.game import Game
from engine_runtime.play.sound.system import AudioSystem
from fieldwalk.codecs import decode_sound

LONGEST_MINUTES = 60

_KIND = "a WAV file that Fieldwalk recorded"
_HEADER = struct.Struct("<4sI8sIHHIIHH4sI")
_MARK = b"LIST\x16\0\0\0INFOISFT\x0a\0\0\0Fieldwalk\0"  # The software's name, after the samples.


@contextmanager
def soundtrack(game: Game, path: Path, seconds: float) -> Iterator[None]:
    """Record the ticks that run inside, and write the file only if they all do."""
    if seconds > LONGEST_MINUTES * 60:
        cause = f"The script lasts over {LONGEST_MINUTES} minutes, which is too long to record"
        raise InputError(str(path), cause, "Shorten it")
    _refuse_own_sound(game, path)
    refuse_other_kind(path, _KIND, lambda it: _is_marked(it) or _lasts(it, seconds))
    state, system, file = game.state, game.system(AudioSystem), io.BytesIO()
    files = system.mixer.files if system else SoundFiles({}, state.assets, state.report)
    with closing(WavWriter(file, files, decode_sound)) as recorder:
        if system:
            system.outputs.append(recorder.follow)
        yield
        if not system:
            state.report(Problem("warning", str(path), "The level has no sounds", "Add a zone"))
            recorder.follow(Mix(0.0, seconds, []))
    if recorder.peak > 1:
        cause = f"The mix clips, by {20 * math.log10(recorder.peak):.1f} dB at its loudest"
        state.report(Problem("warning", str(path), cause, "Turn down a bus or a sound"))
    file.seek(0, io.SEEK_END)
    file.write(_MARK)
    file.seek(0)
    file.write(_header(4 * recorder.frames, _MARK))
    content = file.getvalue()
    if recorder.frames % RATE == 0:  # Many sounds last whole seconds, so that proves nothing.
        refuse_other_kind(path, _KIND, lambda it: _is_marked(it) or _sounds_like(it, content))
    replace_file(path, content)


def _header(length: int, mark: bytes) -> bytes:
    """For `length` bytes of 16-bit stereo."""
    whole = _HEADER.size - 8 + length + len(mark)
    return _HEADER.pack(
        b"RIFF", whole, b"WAVEfmt ", 16, 1, 2, RATE, 4 * RATE, 4, 16, b"data", length
    )


def _refuse_own_sound(game: Game, path: Path) -> None:
    """By content, since a .blend's sounds and an export's copies go by other names."""
    if not path.is_file() or not (size := path.stat().st_size):
        return
    for sound in game.state.level.audio.sounds.values():
        content = b""
        with suppress(InputError, OSError):  # Play names a sound that it cannot read.
            content = game.state.assets.read(sound.url) if sound.url else b""
        if len(content) == size and content == path.read_bytes():
            cause = f'This file is the level\'s sound "{sound.id}"'
            raise InputError(str(path), cause, "Choose another name for the recording")


def _length(path: Path, mark: bytes) -> int | None:
    """The samples' bytes, if the file has our header and ends in `mark`."""
    length = path.stat().st_size - _HEADER.size - len(mark)
    if not 0 <= length < 2**31 or first_bytes(path, _HEADER.size) != _header(length, mark):
        return None
    with path.open("rb") as file:
        file.seek(_HEADER.size + length)
        return length if file.read() == mark else None


def _is_marked(path: Path) -> bool:
    return _length(path, _MARK) is not None


def _lasts(path: Path, seconds: float) -> bool:
    """Release 1 wrote no mark, and a header that many programs write. Its length tells more."""
    length = _length(path, b"")
    return length is not None and abs(length / 4 - seconds * RATE) < 1


def _sounds_like(path: Path, recording: bytes) -> bool:
    """To within rounding."""
    theirs = np.fromfile(path, "<i2", offset=_HEADER.size)
    ours = np.frombuffer(recording, "<i2", offset=_HEADER.size)[: -len(_MARK) // 2]
    return len(ours) == len(theirs) and bool((abs(ours.astype(np.int32) - theirs) <= 1).all())

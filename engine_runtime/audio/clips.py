"""Decoded sound, and how it is made to loop without a click."""

import io
import wave
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError

from .formats import Header, WavHeader, read_header

type Samples = NDArray[np.float32]  # (frames, 1 or 2)

_SEAM_SECONDS = 0.03
_LONGEST_PADDING_SECONDS = 0.08
_SHORTEST_PADDING = 32
_SILENCE = 1e-4
_LOUDEST = 16.0


@dataclass(frozen=True, eq=False)
class DecodedSound:
    samples: Samples
    rate: int


# Takes a file that `read_header` accepts. Raises InputError, with no place.
type SoundDecoder = Callable[[bytes, Header], DecodedSound]


def decode_clip(data: bytes, decoder: SoundDecoder) -> DecodedSound:
    """Plain WAV is read here, and all else by the decoder."""
    header = read_header(data)
    samples = _plain_wav(data, header) if isinstance(header, WavHeader) else None
    clip = decoder(data, header) if samples is None else DecodedSound(samples, header.rate)
    if not len(clip.samples) or not np.abs(clip.samples).max() <= _LOUDEST:
        raise InputError("", "The file's samples are damaged", "Save it again")
    return clip


def _plain_wav(data: bytes, header: WavHeader) -> Samples | None:
    width, count = header.sample_bytes, header.frames * header.channels
    if header.channels > 2:
        return None
    if header.encoding == 3 and width in (4, 8):
        with np.errstate(all="ignore"):
            values = np.frombuffer(data, f"<f{width}", count, header.start).astype(np.float32)
    elif header.encoding == 1 and width <= 4:
        stored = np.frombuffer(data, np.uint8, count * width, header.start).reshape(-1, width)
        widened = np.zeros((count, 4), np.uint8)
        widened[:, 4 - width :] = stored ^ 0x80 if width == 1 else stored  # 8 bits have no sign.
        values = widened.view("<i4").astype(np.float32) * np.float32(2**-31)
    else:
        return None
    return values.reshape(-1, header.channels)


def seamless(clip: DecodedSound) -> DecodedSound:
    """Drop an encoder's padding, and blend the ends if they do not meet. A clean loop is kept."""
    samples = _without_padding(clip)
    overlap = min(round(_SEAM_SECONDS * clip.rate), len(samples) // 4)
    if overlap < 8 or _ends_meet(samples, overlap):
        return DecodedSound(samples, clip.rate)
    head, tail = samples[:overlap], samples[-overlap:]
    rising = (0.5 - 0.5 * np.cos(np.linspace(0, np.pi, overlap, dtype=np.float32)))[:, None]
    # Unrelated ends add in power and like ends in amplitude. Either way the level should hold.
    energy = float(np.linalg.norm(head) * np.linalg.norm(tail))
    likeness = max(0.0, float((head * tail).sum()) / energy) if energy else 1.0
    power = 1 - 2 * (1 - likeness) * rising * (1 - rising)
    blend = (head * rising + tail * (1 - rising)) / np.sqrt(power)
    return DecodedSound(
        np.concatenate([blend, samples[overlap:-overlap]], dtype=np.float32), clip.rate
    )


def _without_padding(clip: DecodedSound) -> Samples:
    samples, longest = clip.samples, round(_LONGEST_PADDING_SECONDS * clip.rate)

    def padding(end: Samples) -> int:
        silent = int(np.argmax(np.abs(end[:longest]).max(axis=1) > _SILENCE))
        return silent if silent >= _SHORTEST_PADDING else 0

    return samples[padding(samples) : len(samples) - padding(samples[::-1])]


def _ends_meet(samples: Samples, reach: int) -> bool:
    """Whether the wave bends no more at the seam than it does beside it."""
    if np.abs(samples[-reach:]).max() <= _SILENCE:
        return True  # After a rest, a sharp start is meant.
    bends = np.abs(np.diff(np.concatenate([samples[-reach:], samples[:reach]]), 2, axis=0))
    seam = slice(reach - 2, reach)
    beside = np.delete(bends, seam, axis=0).max(axis=0)
    return bool((bends[seam] <= 1.25 * beside + _SILENCE).all())


def wav_bytes(clip: DecodedSound) -> bytes:
    """As plain 16-bit PCM, which every program reads."""
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((clip.samples.shape[1], 2, clip.rate, 0, "NONE", ""))
        file.writeframes((clip.samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return content.getvalue()

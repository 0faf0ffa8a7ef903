"""What a sound file's headers say. A game needs only lengths, so it needs no decoder."""

import struct
from dataclasses import dataclass

from engine_runtime.errors import InputError

MAX_BYTES = 512 * 2**20
MAX_SECONDS = 20 * 60
RATES = range(1000, 384001)
SUFFIXES = (".wav", ".ogg", ".flac", ".mp3")

_SAVE_AGAIN = "Save it again as WAV, Ogg, FLAC or MP3"
_MP3_RATES = (44100, 48000, 32000)
_MP3_KILOBITS = (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
_MP3_LOW_RATE_KILOBITS = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)


@dataclass(frozen=True)
class Header:
    suffix: str
    rate: int
    channels: int
    frames: int

    @property
    def seconds(self) -> float:
        return self.frames / self.rate


@dataclass(frozen=True)
class WavHeader(Header):
    encoding: int  # 1 for integers and 3 for floats. The others need a decoder.
    sample_bytes: int
    start: int


def read_header(data: bytes) -> Header:
    """Raises InputError, with no place, for anything but a whole sound file within the limits."""
    if len(data) > MAX_BYTES:
        raise InputError("", f"The file is over {MAX_BYTES >> 20} MB", "Shorten or compress it")
    try:
        header = _header(data)
    except (struct.error, IndexError):
        raise _cut_off() from None
    if header.rate not in RATES or not header.channels:
        raise InputError("", "The file's header is damaged", _SAVE_AGAIN)
    if header.frames <= 0:
        raise InputError("", "The file holds no sound, or does not say how much", _SAVE_AGAIN)
    if header.seconds > MAX_SECONDS:
        raise InputError("", f"The sound lasts over {MAX_SECONDS // 60} minutes", "Shorten it")
    return header


def _header(data: bytes) -> Header:
    if data[:4] == b"RIFF" and data[8:12] == b"WAVE":
        return _wav(data)
    if data[:4] == b"OggS":
        return _ogg(data)
    start = 0
    while data[start : start + 3] == b"ID3":
        size = sum(byte << 7 * place for place, byte in enumerate(data[start + 9 : start + 5 : -1]))
        start += size + (20 if data[start + 5] & 0x10 else 10)
    if data[start : start + 4] == b"fLaC":
        return Header(".flac", *_flac_stream(data, start))
    if start or _mp3_frame(data, 0):
        return _mp3(data, start)
    cause = "This is not a WAV, Ogg, FLAC or MP3 file" if data else "The file is empty"
    raise InputError("", cause, "Choose another, or convert it")


def _cut_off() -> InputError:
    return InputError("", "The file is cut off", "Copy or save it again")


def _wav(data: bytes) -> WavHeader:
    at, layout = 12, b""
    while True:
        name, size = struct.unpack_from("<4sI", data, at)
        at += 8
        if name == b"data":
            break
        if name == b"fmt ":
            layout = data[at : at + size]
        at += size + size % 2
    if size >= 0x7FFF0000:  # A program that writes to a pipe cannot know the size.
        size = len(data) - at
    if at + size > len(data):
        raise _cut_off()
    encoding, channels, rate, per_second, block, _ = struct.unpack_from("<HHIIHH", layout)
    if encoding == 0xFFFE:
        (encoding,) = struct.unpack_from("<H", layout, 24)
    if not (channels and block and per_second) or (encoding in (1, 3) and block % channels):
        raise InputError("", "The file's header is damaged", _SAVE_AGAIN)
    frames = size // block if encoding in (1, 3) else size * rate // per_second
    return WavHeader(".wav", rate, channels, frames, encoding, block // channels, at)


def _flac_stream(data: bytes, start: int) -> tuple[int, int, int]:
    (bits,) = struct.unpack_from(">Q", data, start + 18)
    return bits >> 44, (bits >> 41 & 7) + 1, bits & (2**36 - 1)


def _ogg(data: bytes) -> Header:
    first, stream = 27 + data[26], data[14:18]
    skipped = 0
    if data[first : first + 7] == b"\x01vorbis":
        channels, rate = struct.unpack_from("<BI", data, first + 11)
    elif data[first : first + 8] == b"OpusHead":
        (channels, skipped), rate = struct.unpack_from("<BH", data, first + 9), 48000
    elif data[first : first + 5] == b"\x7fFLAC":
        rate, channels, _ = _flac_stream(data, first + 9)
    else:
        raise InputError("", "This Ogg file is not Vorbis, Opus or FLAC", _SAVE_AGAIN)
    at = frames = 0
    while data[at : at + 4] == b"OggS":
        if data[at + 14 : at + 18] == stream:
            frames = max(frames, struct.unpack_from("<q", data, at + 6)[0])
        body = at + 27 + data[at + 26]
        at = body + sum(data[at + 27 : body])
    if at > len(data):
        raise _cut_off()
    return Header(".ogg", rate, channels, frames - skipped)


def _mp3(data: bytes, at: int) -> Header:
    at = data.find(b"\xff", at)  # Some taggers pad beyond the size that they state.
    first, frames = _mp3_frame(data, at), 0
    if first is None:
        raise InputError("", "The file has tags but no MP3 sound", _SAVE_AGAIN)
    while frame := _mp3_frame(data, at):
        frames += frame[0].frames
        at += frame[1]
    return Header(".mp3", first[0].rate, first[0].channels, frames)


def _mp3_frame(data: bytes, at: int) -> tuple[Header, int] | None:
    """A Layer III frame, and its size."""
    bits = int.from_bytes(data[at : at + 4])
    version, speed, rate_index = bits >> 19 & 3, bits >> 12 & 15, bits >> 10 & 3
    if bits & 0xFFE60000 != 0xFFE20000 or version == 1 or speed in (0, 15) or rate_index == 3:
        return None
    rate = _MP3_RATES[rate_index] // {3: 1, 2: 2, 0: 4}[version]
    frames, table = (1152, _MP3_KILOBITS) if version == 3 else (576, _MP3_LOW_RATE_KILOBITS)
    size = frames * table[speed - 1] * 125 // rate + (bits >> 9 & 1)
    return Header(".mp3", rate, 1 if bits >> 6 & 3 == 3 else 2, frames), size

"""Godot plays plain WAV, Ogg Vorbis and MP3. Any other sound that we accept becomes a WAV."""

import struct
from pathlib import PurePosixPath

from engine_runtime.audio.clips import DecodedSound, decode_clip, wav_bytes
from engine_runtime.audio.formats import Header, WavHeader, read_header
from engine_runtime.errors import InputError
from engine_runtime.files import digest_of
from exporters.export_input import ExportInput
from exporters.models import blaming

IMPORTERS = {".wav": "wav", ".ogg": "oggvorbisstr", ".mp3": "mp3"}


def playable(given: ExportInput, url: str) -> tuple[str, bytes]:
    content, stem, tools = given.assets.read(url), PurePosixPath(url).stem, given.tools
    with blaming(url):
        if _is_playable(content, header := read_header(content)):
            return stem + header.suffix, content

        def convert() -> bytes:
            return wav_bytes(decode_clip(content, tools.decode_sound or _no_decoder))

        kept = tools.build_cache.get(
            ("WAV", url), digest_of(content), lambda: tools.build_cache.spool.put(convert())
        )
    return f"{stem}.wav", bytes(kept)


def _is_playable(content: bytes, header: Header) -> bool:
    if header.channels > 2:
        return False
    if not isinstance(header, WavHeader):
        return header.suffix == ".mp3" or content[27 + content[26] :].startswith(b"\x01vorbis")
    # Its layout comes first, says plain integers, and is followed by a true count of bytes.
    (size,) = struct.unpack_from("<I", content, header.start - 4)
    is_plain = content[12:16] == b"fmt " and content[20:22] == b"\x01\0"
    return is_plain and header.sample_bytes <= 2 and header.start + size <= len(content)


def _no_decoder(_content: bytes, _header: Header) -> DecodedSound:
    raise InputError(
        "", "Godot cannot play it, and Blender is not here to convert it", "Save it as WAV"
    )

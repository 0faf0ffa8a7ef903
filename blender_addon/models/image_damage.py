"""Why an image file cannot be used whole. PNG, JPEG and WebP are judged without being decoded."""

import struct
import zlib

from engine_runtime.errors import InputError
from engine_runtime.landscape.tiff import read_tiff

from .codecs import blender_reads

_AGAIN = "Copy or save the file again"


def image_damage(content: bytes) -> tuple[str, str] | None:
    """What the file is, and the cure."""
    if content.startswith(b"version https://git-lfs"):
        return "only a Git LFS pointer", "Run git lfs pull"
    if not content:
        return "empty", _AGAIN
    try:
        if content.startswith(b"\x89PNG"):
            is_whole = _is_whole_png(content)
        elif content.startswith(b"\xff\xd8\xff"):
            is_whole = _is_whole_jpeg(content)
        elif content[8:12] == b"WEBP":
            is_whole = 20 < struct.unpack_from("<I", content, 4)[0] + 8 <= len(content)
        else:
            read_tiff(content)  # Blender fills in what a TIFF lacks.
            if not blender_reads(content):
                return "cut off or of an unknown format", f"{_AGAIN}, as PNG or JPEG"
            is_whole = True
    except (struct.error, InputError):
        is_whole = False
    return None if is_whole else ("cut off or damaged", _AGAIN)


def _is_whole_png(content: bytes) -> bool:
    at, view, seen = 8, memoryview(content), set[bytes]()
    while b"IEND" not in seen:
        length, kind = struct.unpack_from(">I4s", content, at)
        end = at + 8 + length
        (check,) = struct.unpack_from(">I", content, end)
        if kind[:1].isupper() and zlib.crc32(view[at + 4 : end]) != check:
            return False
        seen.add(kind)
        at = end + 4
    return seen >= {b"IHDR", b"IDAT"}


def _is_whole_jpeg(content: bytes) -> bool:
    """It must end after its own scan, not just after that of its thumbnail."""
    at = 2
    while (at := content.find(b"\xff", at)) >= 0:
        marker, length = struct.unpack_from(">BH", content, at + 1)
        if marker == 0xDA:
            return content.find(b"\xff\xd9", at) > 0
        at += 1 if marker in (0, 0xFF) else 2 + length
    return False

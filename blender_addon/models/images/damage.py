"""Why an image file cannot be used whole. PNG, JPEG and WebP are judged without being decoded."""

import re
import struct
import zlib

from engine_runtime.authoring.heightmaps.tiff import read_tiff
from engine_runtime.errors import InputError

from .codecs import blender_reads

_AGAIN = "Copy or save the file again"
_MARKER = re.compile(rb"\xff[^\0\xff]")
_ZEROS = bytes(256)
_PADDING = b"\0\xff"  # Some cameras put it before a marker.
_TABLES, _END, _SCAN, _FIRST_RESTART = 0xC4, 0xD9, 0xDA, 0xD0
_BETWEEN_SCANS = {_TABLES, 0xCC, _SCAN, 0xDB, 0xDC, 0xDD, *range(0xE0, 0xF0), 0xFE}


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
                return "cut off or of an unknown format", f"{_AGAIN}, as PNG, JPEG or OpenEXR"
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
    """It must end after its own scans, not just after that of its thumbnail."""
    at, has_scan, zero_symbols = 2, False, dict[int, int]()
    while found := _MARKER.search(content, at):
        marker, start = found[0][1], found.end()
        if has_scan and content[at : found.start()].strip(_PADDING):
            return False
        if marker == _END:
            return has_scan
        if has_scan and marker not in _BETWEEN_SCANS:
            return False
        at = start + struct.unpack_from(">H", content, start)[0]
        if marker == _TABLES:
            zero_symbols |= _zero_symbols(content[start + 2 : at])
        elif marker == _SCAN:
            end, has_scan = _scan_end(content, at), True
            is_dense = _zeros_are_noise(content[start + 2 : at], zero_symbols)
            if is_dense and _ZEROS in content[at:end].rstrip(_PADDING):
                return False
            at = end
    return False


def _scan_end(content: bytes, at: int) -> int:
    """At the first marker that is not the next of the eight restart markers."""
    for count, found in enumerate(_MARKER.finditer(content, at)):
        if found[0][1] != _FIRST_RESTART + count % 8:
            return found.start()
    return len(content)


def _zero_symbols(tables: bytes) -> dict[int, int]:
    """What zero bits stand for in each Huffman table: its first symbol."""
    found, at = {}, 0
    while at + 17 < len(tables):
        found[tables[at]] = tables[at + 17]
        at += 17 + sum(tables[at + 1 : at + 17])
    return found


def _zeros_are_noise(header: bytes, zero_symbols: dict[int, int]) -> bool:
    """Whether zeros would give every frequency the same negative strength, which no picture has.

    In other scans they may well stand for a flat area.
    """
    first, last, precision = struct.unpack("3B", header[-3:])
    symbols = (zero_symbols.get(0x10 | tables & 15, 0) for tables in header[2:-3:2])
    return last - first >= 16 and precision < 16 and any(0 < it < 16 for it in symbols)

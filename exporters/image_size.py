"""An image's size from its header, since Blender's Python has no Pillow."""

import re
import struct

from engine_runtime.png import png_size

_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def image_size(data: bytes) -> tuple[int, ...]:
    """Width and height of a PNG, JPEG, WebP, HDR or KTX2 image. Zeros for anything else."""
    try:
        if data.startswith(b"\x89PNG"):
            return png_size(data)
        if data.startswith(b"\xabKTX 20"):
            return struct.unpack_from("<II", data, 20)
        if data.startswith(b"\xff\xd8"):
            return _jpeg_size(data)
        if data.startswith(b"#?") and (
            found := re.search(rb"\n-Y (\d{1,9}) \+X (\d{1,9})", data[:4096])
        ):
            return int(found[2]), int(found[1])
        if data[8:12] == b"WEBP":
            return _webp_size(data)
    except struct.error:
        pass
    return 0, 0


def _jpeg_size(data: bytes) -> tuple[int, ...]:
    start = 2
    while True:
        marker, length = struct.unpack_from(">xBH", data, start)
        if marker in _JPEG_FRAMES:
            return struct.unpack_from(">HH", data, start + 5)[::-1]
        start += 1 if marker == 0xFF else 2 + length  # 0xFF is padding.


def _webp_size(data: bytes) -> tuple[int, ...]:
    if data[12:16] == b"VP8X":
        return tuple(1 + int.from_bytes(data[at : at + 3], "little") for at in (24, 27))
    if data[12:16] == b"VP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return 1 + (bits & 0x3FFF), 1 + (bits >> 14 & 0x3FFF)
    return tuple(side & 0x3FFF for side in struct.unpack_from("<HH", data, 26))

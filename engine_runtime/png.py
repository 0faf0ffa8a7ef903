"""PNG on NumPy and zlib alone, for Blender's Python, which has no imaging library."""

import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]

IMAGE_SIDE = 16_384  # A larger image is not read.
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_PALETTE = 3
# Each pass of an interlaced image: first column, first row, column step, row step.
_PASSES = (
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
)


def encode_png(pixels: Array, *, quickly: bool = False) -> bytes:
    """From (height, width, 4) uint8. Alpha is left out if it is all opaque."""
    opaque = pixels[..., 3].min() == 255
    rows = pixels[..., : 3 if opaque else 4].reshape(len(pixels), -1)
    differences = np.diff(rows, axis=0, prepend=np.zeros_like(rows[:1]))
    filtered = np.pad(differences, ((0, 0), (1, 0)), constant_values=2)  # Filter 2 is "up".
    header = struct.pack(">IIBBBBB", pixels.shape[1], len(pixels), 8, 2 if opaque else 6, 0, 0, 0)
    packed = zlib.compress(filtered.tobytes(), 1 if quickly else -1)
    chunks = (b"IHDR" + header, b"IDAT" + packed, b"IEND")
    return _SIGNATURE + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def png_size(data: bytes) -> tuple[int, int]:
    """From its header. Zeros if it has none."""
    is_png = data.startswith(_SIGNATURE) and len(data) >= 24
    return struct.unpack_from(">II", data, 16) if is_png else (0, 0)


def decode_png(data: bytes) -> Array | None:
    """(height, width, 4) uint8, or None if it is not a whole PNG."""
    if not data.startswith(_SIGNATURE):
        return None
    chunks: dict[bytes, bytearray] = {}
    start = len(_SIGNATURE)
    while start + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, start)
        chunks.setdefault(kind, bytearray()).extend(data[start + 8 : start + 8 + size])
        start += size + 12
    try:
        return _decode(chunks)
    except (LookupError, ValueError, struct.error, zlib.error):
        return None


def _decode(chunks: dict[bytes, bytearray]) -> Array:
    width, height, depth, kind, _, _, interlaced = struct.unpack(">IIBBBBB", chunks[b"IHDR"])
    if not 0 < width * height <= IMAGE_SIDE**2 or max(width, height) > IMAGE_SIDE:
        raise ValueError("size")
    if depth not in (1, 2, 4, 8, 16):
        raise ValueError("depth")
    channels = _CHANNELS[kind]
    most = 2 * height * (2 + width * channels * depth // 8) + 64
    stream = np.frombuffer(zlib.decompressobj().decompress(chunks[b"IDAT"], most), np.uint8)
    samples = np.empty((height, width, channels), np.uint16 if depth == 16 else np.uint8)
    for x, y, across, down in _PASSES if interlaced else ((0, 0, 1, 1),):
        if (part := samples[y::down, x::across]).size:
            row_bytes = 1 + -(-part.shape[1] * channels * depth // 8)
            rows = stream[: len(part) * row_bytes].reshape(len(part), row_bytes)
            stream = stream[rows.size :]
            values = _unpack(_unfilter(rows, max(1, channels * depth // 8)), depth)
            part[:] = values[:, : part[0].size].reshape(part.shape)

    transparency = bytes(chunks.get(b"tRNS", b""))
    if kind == _PALETTE:
        colours = np.frombuffer(chunks[b"PLTE"], np.uint8).reshape(-1, 3)
        alphas = np.frombuffer(transparency.ljust(len(colours), b"\xff"), np.uint8)
        return np.column_stack([colours, alphas])[samples[..., 0]]
    shades = (samples >> 8 if depth == 16 else samples * (255 // (2**depth - 1))).astype(np.uint8)
    pixels = np.full((height, width, 4), 255, np.uint8)
    pixels[..., :3] = shades[..., : 3 if channels > 2 else 1]
    if channels in (2, 4):
        pixels[..., 3] = shades[..., -1]
    elif transparency:
        pixels[(samples == np.frombuffer(transparency, ">u2")).all(axis=2), 3] = 0
    return pixels


def _unpack(rows: Array, depth: int) -> Array:
    if depth >= 8:
        return rows.view(">u2") if depth == 16 else rows
    shifts = np.arange(8 - depth, -1, -depth, dtype=np.uint8)
    return (rows[..., None] >> shifts & (2**depth - 1)).reshape(len(rows), -1)


def _unfilter(rows: Array, pixel_bytes: int) -> Array:
    """A pixel depends on those to its left and above, so each diagonal is undone at once."""
    height, filters = len(rows), rows[:, :1].astype(np.intp)
    if not filters.any():
        return np.ascontiguousarray(rows[:, 1:])
    if (filters == 2).all():  # As `encode_png` writes them.
        return np.cumsum(rows[:, 1:], axis=0, dtype=np.uint8)
    image = np.pad(rows[:, 1:].reshape(height, -1, pixel_bytes), ((1, 0), (1, 0), (0, 0)))
    width, flat = image.shape[1] - 1, image.reshape(-1, pixel_bytes)
    for diagonal in range(width + height - 1):
        top, bottom = max(0, diagonal - width + 1), min(height, diagonal + 1)
        first = (top + 1) * (width + 1) + diagonal - top + 1
        here, left, above, corner = (
            flat[first - back :: width][: bottom - top] for back in (0, 1, width + 1, width + 2)
        )
        a, b, c = left.astype(np.int16), above.astype(np.int16), corner.astype(np.int16)
        off_a, off_b, off_c = np.abs(b - c), np.abs(a - c), np.abs(a + b - 2 * c)
        paeth = np.where((off_a <= off_b) & (off_a <= off_c), a, np.where(off_b <= off_c, b, c))
        here += np.choose(filters[top:bottom], [0, a, b, (a + b) >> 1, paeth]).astype(np.uint8)
    return np.ascontiguousarray(image[1:, 1:]).reshape(height, -1)

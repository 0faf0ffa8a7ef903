"""What a TIFF's tags say of its first image. Blender decodes the pixels, but does not tell this."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError

_WIDTH, _HEIGHT, _BITS, _COMPRESSION, _PHOTOMETRIC, _SAMPLES = 256, 257, 258, 259, 262, 277
_PREDICTOR, _TILE_WIDTH, _FORMAT, _NO_DATA = 317, 322, 339, 42113
_BLOCKS = ((273, 279), (324, 325))  # The offsets and lengths of strips, and of tiles.
_TYPES = {1: "u1", 2: "u1", 3: "u2", 4: "u4", 16: "u8"}
_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


@dataclass(frozen=True)
class Tiff:
    content: bytes
    order: str
    word: str  # The struct letter of an offset, which BigTIFF widens.
    tags: dict[int, tuple[int, NDArray[Any]]]  # Where each entry lies, and its values.

    def tag(self, number: int, default: int = 0) -> int:
        return int(self.tags[number][1][0]) if number in self.tags else default

    @property
    def size(self) -> tuple[int, int]:
        return self.tag(_WIDTH), self.tag(_HEIGHT)

    @property
    def channels(self) -> int:
        return self.tag(_SAMPLES, 1)

    @property
    def sample(self) -> str:
        """As NumPy names it, such as "i2"."""
        return {2: "i", 3: "f"}.get(self.tag(_FORMAT), "u") + str(-(-self.tag(_BITS, 1) // 8))

    @property
    def no_data(self) -> float | None:
        """GDAL's mark for a missing value."""
        try:
            return float(self.tags[_NO_DATA][1].tobytes().strip(b"\0"))
        except (KeyError, ValueError):
            return None

    def as_bytes(self) -> bytes:
        """The file relabelled as 8-bit grey, so that any decoder gives its samples' bytes."""
        patched, step = bytearray(self.content), int(self.sample[1:])
        block = self.tag(_TILE_WIDTH, self.size[0])
        width = -(-self.size[0] // block) * block
        changes = {_WIDTH: width * step, _TILE_WIDTH: block * step, _BITS: 8}
        for number, value in (changes | {_PHOTOMETRIC: 1, _PREDICTOR: 1, _FORMAT: 1}).items():
            if number in self.tags:
                layout = f"{self.order}H{self.word}I"
                struct.pack_into(layout, patched, self.tags[number][0] + 2, 4, 1, value)
        return bytes(patched)

    def samples(self, rows: NDArray[np.uint8]) -> NDArray[Any]:
        """From the decoded rows of `as_bytes`."""
        step, predictor = int(self.sample[1:]), self.tag(_PREDICTOR) * (self.tag(_COMPRESSION) > 1)
        blocks = np.ascontiguousarray(rows).reshape(-1, self.tag(_TILE_WIDTH, self.size[0]) * step)
        values: NDArray[Any]
        if predictor == 3:  # Differences of bytes, with each row's highest bytes first.
            planes = blocks.cumsum(axis=1, dtype=np.uint8).reshape(len(blocks), step, -1)
            values = np.ascontiguousarray(planes.transpose(0, 2, 1)).view(f">{self.sample}")
        elif predictor == 2:
            differences = blocks.view(f"{self.order}u{step}")
            values = differences.cumsum(axis=1, dtype=f"u{step}").view(self.sample)
        else:
            values = blocks.view(self.order + self.sample)
        return values.reshape(len(rows), -1)[:, : self.size[0]]


def read_tiff(content: bytes) -> Tiff | None:
    """None for any other kind of file."""
    if not content.startswith(_MARKS):
        return None
    order, is_big = "<" if content[:1] == b"I" else ">", b"+" in content[2:4]
    word, counter, size = ("Q", "Q", 8) if is_big else ("I", "H", 4)
    tags = {}
    try:
        (start,) = struct.unpack_from(order + word, content, size)
        (count,) = struct.unpack_from(order + counter, content, start)
        for index in range(min(count, 2**16)):
            at = start + struct.calcsize(counter) + index * (4 + 2 * size)
            number, kind, length, offset = struct.unpack_from(f"{order}HH{word}{word}", content, at)
            if kind in _TYPES and length:
                item = np.dtype(order + _TYPES[kind])
                offset = at + 4 + size if length * item.itemsize <= size else offset
                tags[number] = at, np.frombuffer(content, item, length, offset)
        for offsets, lengths in _BLOCKS:
            if offsets in tags and lengths in tags:
                ends = tags[offsets][1].astype(float) + tags[lengths][1]
                if ends.max() > len(content):
                    raise ValueError
    except (struct.error, ValueError, OverflowError):
        raise InputError("", "The TIFF is cut off or damaged", "Copy or save it again") from None
    return Tiff(content, order, word, tags)

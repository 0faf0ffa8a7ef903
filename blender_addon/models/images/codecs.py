"""Blender's image codecs. The baker borrows those for JPEG and WebP, and has its own for PNG."""

import io
import tempfile
from pathlib import Path

import bpy  # noqa: F401  Brings imbuf.
import imbuf
import numpy as np

from bake import Codecs
from bake.geometry.arrays import Array


def _decode(data: bytes) -> Array | None:
    if not data.startswith((b"\xff\xd8\xff", b"RIFF")):
        return None
    try:
        image = imbuf.load_from_buffer(data)
    except ValueError:
        return None
    with image.with_buffer() as pixels:
        return np.array(pixels)[::-1].copy()  # Blender's rows run upward.


def _encode(pixels: Array, media_type: str) -> bytes | None:
    if media_type != "image/jpeg":
        return None
    image = imbuf.new((pixels.shape[1], pixels.shape[0]), planes=24)
    with image.with_buffer(write=True) as buffer:
        np.asarray(buffer)[:] = pixels[::-1]
    image.file_type, image.quality = "JPEG", 90
    with tempfile.TemporaryDirectory() as folder:  # imbuf cannot write JPEG to memory.
        path = Path(folder) / "image.jpg"
        imbuf.write(image, filepath=str(path))
        return path.read_bytes()


def blender_reads(data: bytes) -> bool:
    try:
        imbuf.load_from_buffer(data).free()
    except ValueError:
        return False
    return True


def as_png(data: bytes) -> bytes | None:
    """What Blender shows of an image of any format, which may be a part."""
    if not blender_reads(data):
        return None
    image, file = imbuf.load_from_buffer(data), io.BytesIO()
    image.file_type = "PNG"
    imbuf.write_to_buffer(image, file)
    return file.getvalue()


CODECS = Codecs(_decode, _encode)
LENT_CODECS = {name: codec for name, codec in vars(CODECS).items() if codec}  # To a child process.


def as_radiance(data: bytes) -> bytes | None:
    """An OpenEXR picture as a Radiance HDR file. None if it cannot be read."""
    try:
        image, file = imbuf.load_from_buffer(data), io.BytesIO()
    except ValueError:
        return None
    image.file_type = "HDR"
    imbuf.write_to_buffer(image, file)
    image.free()
    return file.getvalue()

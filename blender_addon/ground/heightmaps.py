"""A heightmap's values. An Image names the file, also one that Blender cannot decode."""

import struct
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

import bpy
import imbuf
import numpy as np
from numpy.typing import NDArray

from blender_addon.models.images.damage import image_damage
from blender_addon.models.images.sources import image_path
from engine_runtime import cures
from engine_runtime.authoring.heightmaps.raw import SAMPLES, RawLayout, read_raw
from engine_runtime.authoring.heightmaps.tiff import Tiff, read_tiff
from engine_runtime.authoring.heightmaps.voids import fill_voids, find_voids
from engine_runtime.errors import InputError
from engine_runtime.files import settled_version
from engine_runtime.png import png_size

MAX_PIXELS = 8193 * 8193
MAX_WIDE_PIXELS = 4097 * 4097  # Of 64-bit samples.
MAX_BYTES = 2**30
_WORTH_REMEMBERING = 100_000  # Bytes.
CHOOSE = "Choose a 16-bit PNG, an EXR, a TIFF or a RAW file"

_ORDERS = {"AUTO": "", "LITTLE": "<", "BIG": ">"}
_SAMPLES = {"AUTO": "", "UINT8": "u1", "UINT16": "u2", "INT16": "i2", "FLOAT32": "f4"}


class Heightmap(NamedTuple):
    values: NDArray[Any]  # The top row first. 0 is Black, and 1 is White.
    in_metres: bool
    warnings: list[tuple[str, str]]  # The cause and the cure of each.
    is_scaled: bool = False  # Signed samples, as shares of their range.


def is_raw(image: bpy.types.Image) -> bool:
    return image.source == "FILE" and image_path(image).suffix.lower() in SAMPLES


def layout_of(width: int, samples: str, byte_order: str) -> RawLayout:
    return RawLayout(width, _SAMPLES[samples], _ORDERS[byte_order])


def read_heightmap(image: bpy.types.Image, layout: RawLayout, *, whole_metres: bool) -> Heightmap:
    """Without `whole_metres`, signed samples are shares of their range, as Blender has them."""
    content, mark, sample, shares = _content(image), None, "", None
    warnings: list[tuple[str, str]] = []
    if is_raw(image):
        if content.startswith(b"version https://git-lfs"):
            _refuse_damage(content)
        values, warnings = read_raw(content, image_path(image).suffix.lower(), layout)
        _check_size(*values.shape)
        sample = values.dtype.str[1:]
    elif tiff := read_tiff(content):
        (values, shares), mark, sample = _tiff_values(image, tiff), tiff.no_data, tiff.sample
    else:
        _check_size(*_stated_size(content))
        if content:
            _refuse_damage(content)
        values = _pixels(image)

    if sample in ("u1", "i1") or not (sample or image.is_float):
        cause = "The heightmap has 8 bits, so slopes come out as terraces"
        warnings.append((cause, "Use a 16-bit PNG or an EXR"))
    elif not is_raw(image) and image.colorspace_settings.name == "sRGB":
        cause = "The heightmap is read as a colour, which bends its heights"
        warnings.append((cause, "Set its Color Space to Non-Color"))

    if image.source == "FILE" and not image.is_dirty:
        image.buffers_free()  # Four floats a sample.
    is_signed, values = sample[:1] == "i", values.astype(np.float32, copy=False)
    voids = find_voids(values, mark, in_metres=whole_metres or not is_signed)
    if voids.all():
        raise InputError("", "The heightmap has no data at all", "Export an area that has heights")
    if count := np.count_nonzero(voids):
        values = fill_voids(values, voids)
        cause = f"{count:,} of its {voids.size:,} samples have no data, and are filled from around"
        warnings.append((cause, "Fill them in the program that made it, to choose how"))
    if sample[:1] == "u" or (is_signed and not whole_metres):
        if shares is None or count:
            shares = values / np.float32(np.iinfo(sample).max)
        return Heightmap(shares, False, warnings, is_signed)
    return Heightmap(values, is_signed or bool(sample and np.abs(values).max() > 2), warnings)


def file_version(image: bpy.types.Image) -> object:
    """Changes with its samples. None if only Blender's pixels hold them."""
    if image.source != "FILE" or image.is_dirty:
        return None
    known = image.session_uid, image.name, image.filepath_raw, image.colorspace_settings.name
    if image.packed_file:
        return known, zlib.crc32(image.packed_file.data)
    with suppress(OSError):
        version = settled_version(path := image_path(image))
        return version and path.stat().st_size > _WORTH_REMEMBERING and (known, version)
    return None


def _content(image: bpy.types.Image) -> bytes:
    """Nothing, if only Blender's pixels hold the image."""
    if image.source != "FILE":
        return b""
    if image.packed_file:
        return image.packed_file.data
    if not (path := image_path(image)).is_file():
        if image.is_dirty:
            return b""
        cause = f"The heightmap's file cannot be read: it is missing from {path}"
        raise InputError("", cause, cures.FIND_FILES)
    if path.stat().st_size > (MAX_PIXELS * 4 if is_raw(image) else MAX_BYTES):
        _check_size(MAX_PIXELS, 2)
    try:
        return path.read_bytes()
    except OSError as error:
        cause = f"The heightmap's file cannot be read ({error.strerror})"
        raise InputError("", cause, "Give yourself access to it") from None


def _refuse_damage(content: bytes) -> None:
    is_exr = content.startswith(b"v/1\x01")  # Which takes a decoding to judge, as `_pixels` does.
    if not is_exr and (fault := image_damage(content)):
        raise InputError("", f"The heightmap is {fault[0]}", f"{fault[1]}. {CHOOSE}")


def _stated_size(content: bytes) -> tuple[int, int]:
    """From the header of a PNG or an EXR, before anything is decoded."""
    window = b"dataWindow\0box2i\0\x10\0\0\0"
    if any(size := png_size(content)):
        return size
    if 0 < (at := content.find(window, 0, 2**16)) < len(content) - len(window) - 16:
        left, top, right, bottom = struct.unpack_from("<4i", content, at + len(window))
        return right - left + 1, bottom - top + 1
    return 0, 0


def _check_size(width: int, height: int, most: int = MAX_PIXELS) -> None:
    if width * height > most:
        cure = f"Crop or scale it to {most**0.5:.0f} pixels a side"
        raise InputError("", "The heightmap is too large", cure)


def _tiff_values(image: bpy.types.Image, tiff: Tiff) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """As the file has them, and as Blender scales integers. It reads the rarer kinds wrongly."""
    _check_size(*tiff.size, MAX_WIDE_PIXELS if tiff.sample[1:] == "8" else MAX_PIXELS)
    if tiff.sample in ("u1", "u2", "u4", "i2", "i4", "f2", "f4"):
        shares = _pixels(image)
        if tiff.sample[0] == "f":
            return shares, None
        return np.rint(shares * np.float32(np.iinfo(tiff.sample).max)), shares
    cure = "Save it as one band of 32-bit floats"
    if tiff.channels != 1 or tiff.sample not in ("i1", "i8", "u8", "f8"):
        raise InputError("", "This kind of TIFF sample cannot be read", cure)
    try:
        with imbuf.load_from_buffer(tiff.as_bytes()).with_buffer() as pixels:
            values = tiff.samples(np.asarray(pixels)[::-1, :, 0].copy())
    except (ValueError, ZeroDivisionError, struct.error):
        raise InputError("", "The TIFF is damaged, or its compression is unknown", cure) from None
    return values.clip(-3e38, 3e38) if tiff.sample == "f8" else values, None


def _pixels(image: bpy.types.Image) -> NDArray[np.float32]:
    """The first channel, with the row that lies towards +Y first."""
    width, height = image.size
    _check_size(width, height)
    if not width * height:
        cause = "The heightmap's file cannot be read: it is cut off, or its compression is unknown"
        raise InputError("", cause, CHOOSE)
    values = np.empty(width * height * image.channels, dtype=np.float32)
    image.pixels.foreach_get(values)
    return values.reshape(height, width, -1)[::-1, :, 0].copy()

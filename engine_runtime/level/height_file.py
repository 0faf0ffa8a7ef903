"""A large sculpt's offsets as a file of whole millimetres."""

import struct
from dataclasses import replace

import numpy as np

from engine_runtime.errors import InputError

from .assets import Assets
from .environment import LARGE_GRID, Sculpt

HEIGHTS = ".heights"

_MAGIC = b"FWHGTS01"
_HEADER = struct.Struct("<8sII")


def belongs_in_a_file(sculpt: Sculpt) -> bool:
    """It is large, and the file would give the very same offsets back."""
    offsets = sculpt.offsets
    if len(offsets) <= LARGE_GRID or len(offsets) != sculpt.grid.size:
        return False
    bands = np.array_split(offsets, 64)
    return all(np.abs(it).max() < 2e6 and np.array_equal(it.round(3), it) for it in bands)


def height_bytes(sculpt: Sculpt) -> bytes:
    bands = (np.rint(it * 1000).astype("<i4").tobytes() for it in np.array_split(sculpt.grid, 64))
    return b"".join([_HEADER.pack(_MAGIC, sculpt.cols + 1, sculpt.rows + 1), *bands])


def at_url(sculpt: Sculpt, url: str) -> Sculpt:
    return replace(sculpt, offsets=np.empty(0), url=url)


def with_offsets(sculpt: Sculpt, assets: Assets) -> Sculpt:
    """Read from its file, if it has one."""
    if not (url := sculpt.url):
        return sculpt
    content, columns, rows = assets.read(url), sculpt.cols + 1, sculpt.rows + 1
    if not content.startswith(_HEADER.pack(_MAGIC, columns, rows)):
        cause = f"This is not a file of {columns} by {rows} heights"
        raise InputError(url, cause, "Export the level again")
    if len(content) != _HEADER.size + 4 * columns * rows:
        raise InputError(url, "The file is cut off, or has been added to", "Export the level again")
    return replace(
        sculpt, offsets=np.frombuffer(content, "<i4", offset=_HEADER.size) / 1000, url=None
    )

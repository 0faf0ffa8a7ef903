"""Saves the open file as a .blend, whole or not at all."""

import io
import os
import struct
from contextlib import redirect_stdout
from pathlib import Path

import bpy

from engine_runtime.errors import InputError
from engine_runtime.files import replacing

_FOOTER = struct.Struct("<IBI")  # Of seekable Zstandard: frames, flags and a mark.
_SEEKABLE_MARK = 0x8F92EAB1


def save_file(path: Path) -> None:
    """As Save Copy does. Blender itself takes a full disk for success, so its file is checked."""
    cure = "Free some space, or choose a folder that you may write to"
    with replacing(path) as staged, redirect_stdout(io.StringIO()):  # It names the staged file.
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(staged.absolute()), compress=True, copy=True)
        except RuntimeError as error:
            reason = str(error).strip().rpartition(": ")[2]
            raise InputError(str(path), f"It cannot be saved ({reason})", cure) from None
        if not _is_whole(staged):
            raise InputError(str(path), "It cannot be saved (the disk took only a part)", cure)


def _is_whole(blend: Path) -> bool:
    """It ends in a table of its frames, whose sizes must add up to its own."""
    size = blend.stat().st_size
    if size < _FOOTER.size:
        return False
    with blend.open("rb") as file:
        file.seek(-_FOOTER.size, os.SEEK_END)
        frames, _flags, mark = _FOOTER.unpack(file.read())
        table = 8 * frames + _FOOTER.size
        if mark != _SEEKABLE_MARK or table > size:
            return False
        file.seek(-table, os.SEEK_END)
        stored = sum(row[0] for row in struct.iter_unpack("<II", file.read(8 * frames)))
    return stored + 8 + table == size

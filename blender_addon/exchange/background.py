"""Checks and exports a level away from Blender's main loop."""

from collections.abc import Container
from pathlib import Path
from typing import Any

import bpy

from blender_addon.audio.decoding import decode_sound
from blender_addon.background import exporting
from blender_addon.background.process import ChildProcess
from blender_addon.models.files.cache import meshoptimizer_path
from blender_addon.models.images.codecs import LENT_CODECS, as_radiance
from engine_runtime.audio.clips import DecodedSound
from engine_runtime.audio.formats import Header
from engine_runtime.errors import InputError, Problem
from engine_runtime.level import LoadedLevel
from engine_runtime.progress import Steps
from exporters.export import ExportReport, refuse_errors
from exporters.options import GltfOptions
from exporters.target import ExportTarget

# It stays for the sake of its build cache. Without a window, nobody is kept waiting: there is none.
child = None if bpy.app.background else ChildProcess()


def check(
    loaded: LoadedLevel, target: ExportTarget, unmade: Container[str]
) -> Steps[tuple[Problem, ...]]:
    """`loaded` is detached from its scene."""
    given = loaded, target.name, meshoptimizer_path(), unmade
    if not child:
        return exporting.check(*given)
    return (yield from child.run("Checking", exporting.check, *given))


def export(
    loaded: LoadedLevel, target: ExportTarget, folder: Path, options: GltfOptions
) -> Steps[ExportReport]:
    """Cancelled, it leaves the folder untouched, or else finishes the writing that has begun."""
    refuse_errors(loaded)  # Such a level is still tied to its scene.
    given = loaded, target.name, meshoptimizer_path(), folder, options
    lent: dict[str, Any] = {"decode_sound": _decoded, "as_radiance": as_radiance, **LENT_CODECS}
    if not child:
        return exporting.export(*given, **lent)
    asked = {"before_writing": child.let_finish, **lent}
    return (yield from child.run("Checking", exporting.export, *given, asked=asked))


def _decoded(data: bytes, header: Header) -> DecodedSound | InputError:
    """The error is an answer, so that the export can name the sound."""
    try:
        return decode_sound(data, header)
    except InputError as error:
        return error


def forget() -> None:
    """Drops all that earlier exports have built."""
    exporting.build_cache.clear()
    if child:
        child.stop()

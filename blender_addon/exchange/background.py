"""Checks and exports a level away from Blender's main loop."""

from collections.abc import Container
from pathlib import Path

import bpy

from blender_addon.background import exporting
from blender_addon.background.process import ChildProcess
from blender_addon.models.files.cache import meshoptimizer_path
from blender_addon.models.images.codecs import LENT_CODECS
from engine_runtime.errors import Problem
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
    if not child:
        return exporting.export(*given, **LENT_CODECS)
    asked = {"before_writing": child.let_finish, **LENT_CODECS}
    return (yield from child.run("Checking", exporting.export, *given, asked=asked))


def forget() -> None:
    """Drops all that earlier exports have built."""
    exporting.build_cache.clear()
    if child:
        child.stop()

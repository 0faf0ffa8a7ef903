"""A scene's problems, for one target."""

from dataclasses import replace

import bpy

from blender_addon.core.conversion import read_scene
from blender_addon.core.jobs import in_thread
from blender_addon.exchange.preparing import baked_level, detached, has_errors
from blender_addon.models.files.cache import meshoptimizer_path
from engine_runtime.errors import Problem
from engine_runtime.level.urls import urls_in
from engine_runtime.progress import Steps
from exporters.assets import folder_for
from exporters.build_cache import BuildCache
from exporters.checks import check_level
from exporters.options import Tools
from exporters.target import ExportTarget

build_cache = BuildCache()  # Lasts until another file is opened.


def session_tools() -> Tools:
    return Tools(library=meshoptimizer_path(), build_cache=build_cache)


def check_scene(scene: bpy.types.Scene, target: ExportTarget) -> Steps[tuple[Problem, ...]]:
    """Bakes only if there are budgets to measure against."""
    loaded, tools, unmade = read_scene(scene), session_tools(), set()
    if loaded.level.budgets:
        loaded = yield from baked_level(scene, loaded)
    if not loaded.level.budgets or has_errors(loaded):
        urls = urls_in(loaded.level)
        unmade = {url for url, keys in urls.items() if folder_for(url, keys) == "models"}
        unbudgeted = replace(loaded, level=replace(loaded.level, budgets=None))
        loaded = yield from detached(unbudgeted, unmade)
    return (
        yield from in_thread(
            "Checking", lambda _progress: check_level(loaded, target, tools=tools, unmade=unmade)
        )
    )

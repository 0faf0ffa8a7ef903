"""A scene's problems, for one target."""

from dataclasses import replace

import bpy

from blender_addon.core.conversion import read_scene
from blender_addon.exchange import background
from blender_addon.exchange.preparing import baked_level, detached, has_errors
from blender_addon.models.files.scene_assets import SceneAssets
from engine_runtime.errors import Problem
from engine_runtime.level.urls import urls_in
from engine_runtime.progress import Steps
from exporters.assets import folder_for
from exporters.target import ExportTarget


def check_scene(scene: bpy.types.Scene, target: ExportTarget) -> Steps[tuple[Problem, ...]]:
    """Bakes only if there are budgets to measure against."""
    loaded, unmade = read_scene(scene), set()
    if loaded.level.budgets:
        loaded = yield from baked_level(scene, loaded)
    if not loaded.level.budgets or has_errors(loaded):
        urls = urls_in(loaded.level)
        unmade = {url for url, keys in urls.items() if folder_for(url, keys) == "models"}
        files = SceneAssets(loaded.assets)
        unmade |= files.panoramas.keys() | files.textures.keys()
        unbudgeted = replace(loaded, level=replace(loaded.level, budgets=None))
        loaded = yield from detached(unbudgeted, unmade)
    return (yield from background.check(loaded, target, unmade))

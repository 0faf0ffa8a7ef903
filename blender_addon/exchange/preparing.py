"""Gets a scene's level ready for work that must not touch Blender."""

from collections.abc import Container
from dataclasses import replace
from functools import partial

import bpy

from blender_addon.background.exporting import raise_error
from blender_addon.core.conversion import read_scene
from blender_addon.core.scene import by_session_uid
from blender_addon.models.files.baking import Baking
from engine_runtime.errors import InputError
from engine_runtime.level import LazyAssets, LoadedLevel
from engine_runtime.level.urls import urls_in
from engine_runtime.progress import JobStep, Steps
from engine_runtime.spool import Spool

from . import background


def baked_level(scene: bpy.types.Scene, loaded: LoadedLevel | None = None) -> Steps[LoadedLevel]:
    """With its files made. One that has errors is given back at once, unbaked."""
    uid, loaded = scene.session_uid, loaded or read_scene(scene)
    if has_errors(loaded):
        return loaded
    baking = Baking(loaded)
    yield from baking.steps()
    if baking.problems:
        found = dict.fromkeys((*baking.problems, *loaded.problems))  # A full disk fails them all.
        return replace(loaded, problems=tuple(found))
    # Its warnings of stale bakes no longer hold. Undo may have moved the scene in memory.
    if baking.baked and (scene := by_session_uid(uid, bpy.data.scenes)):
        loaded = read_scene(scene)
    return (yield from detached(loaded)) if background.child else loaded


def has_errors(loaded: LoadedLevel) -> bool:
    return any(problem.severity == "error" for problem in loaded.problems)


def detached(loaded: LoadedLevel, unmade: Container[str] = ()) -> Steps[LoadedLevel]:
    """With the files read out of the scene, fit to pickle. Those in `unmade` cannot be read."""
    urls, assets = [url for url in urls_in(loaded.level) if loaded.assets.exists(url)], LazyAssets()
    spool = Spool(is_shared=True)
    for done, url in enumerate(urls):
        yield JobStep("Reading models and sounds", done / len(urls))
        try:
            if url in unmade:
                raise InputError(url, "It is not baked", "Bake the level")
            assets.add(url, partial(bytes, spool.put(loaded.assets.read(url))))
        except InputError as error:
            assets.add(url, partial(raise_error, error))
    return replace(loaded, assets=assets)

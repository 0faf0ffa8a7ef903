"""A loaded level into a scene of its own, whole or not at all."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import bpy

from blender_addon.core.conversion import restore_scene
from blender_addon.core.scene import is_level
from blender_addon.core.space import Space
from blender_addon.core.ui.base import viewports
from blender_addon.ground.preview import show_ground_colours
from blender_addon.level.operators import show_outdoors
from engine_runtime.errors import InputError, Problem
from engine_runtime.level import LoadedLevel
from engine_runtime.storage import level_text
from exporters.checks import check_level
from exporters.options import Tools


@dataclass(frozen=True)
class Imported:
    scene: bpy.types.Scene
    problems: tuple[Problem, ...]


def import_level(loaded: LoadedLevel, current: bpy.types.Scene, tools: Tools) -> Imported:
    """Into `current` if that is empty, and otherwise into a new scene, which the window shows."""
    replace(loaded, problems=check_level(loaded, tools=tools)).raise_errors()
    if broken := re.search("[\ud800-\udfff]", level_text(loaded.level)):
        cause = f"A text holds {broken[0]!a}, which is half of a character"
        raise InputError("$", cause, "Remove it, since Blender cannot store it")
    window = bpy.context.window
    with _removing_on_failure(current):
        is_free = not current.objects and not is_level(current) and current.is_editable
        scene = current if is_free else bpy.data.scenes.new(loaded.level.name)
        window.scene = scene
        problems = restore_scene(scene, loaded)
    scene.name = loaded.level.name
    for viewport in viewports(window.screen):
        show_outdoors(viewport, Space.of(scene))
        show_ground_colours(scene, viewport.shading)
    return Imported(scene, (*loaded.problems, *problems))


@contextmanager
def _removing_on_failure(current: bpy.types.Scene) -> Iterator[None]:
    before = {block.session_uid for block in bpy.data.all_ids}
    version, world = current.fieldwalk.data_version, current.world
    try:
        yield
    except BaseException:
        bpy.context.window.scene = current
        current.fieldwalk.data_version, current.world = version, world
        bpy.data.batch_remove([b for b in bpy.data.all_ids if b.session_uid not in before])
        raise
    if world and world != current.world and world.is_editable:
        world.use_fake_user = True  # Or saving would drop it.

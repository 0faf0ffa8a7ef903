"""The ground as the scene now has it."""

import functools

import bpy

from engine_runtime.world.ground import Ground

from ..core.conversion import read_scene
from .changes import edit_count


def current_ground(scene: bpy.types.Scene) -> Ground:
    return _ground(scene, edit_count())


@functools.lru_cache(1)
def _ground(scene: bpy.types.Scene, _edits: int) -> Ground:
    return Ground.of(read_scene(scene).level)

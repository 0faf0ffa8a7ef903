"""Opening a .blend from a script or the command line."""

from pathlib import Path

import bpy

from engine_runtime.errors import InputError

from . import register
from .core.scene import is_level, require_readable


def open_blend(path: Path) -> bpy.types.Scene:
    """Replace the open file, running none of its scripts, and give its level or its scene."""
    register()
    if not path.is_file():
        raise InputError(str(path), "There is no such file", "Check the path")
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=False)
    except RuntimeError:
        cure = "Open it in Blender and save it again, or use its .blend1 backup"
        raise InputError(str(path), "This is not a whole Blender file", cure) from None
    scene = next(filter(is_level, [bpy.context.scene, *bpy.data.scenes]), bpy.context.scene)
    try:
        require_readable(scene)
    except InputError as error:
        raise error.within(path) from None
    bpy.context.window.scene = scene
    return scene


def start_empty_file() -> bpy.types.Scene:
    register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene

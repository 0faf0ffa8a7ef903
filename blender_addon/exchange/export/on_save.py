"""Export on Save."""

from contextlib import suppress
from pathlib import Path

import bpy

from blender_addon.core.jobs import JobOperator
from blender_addon.core.watching import Timer
from blender_addon.exchange.properties import export_of

_RETRY_SECONDS = 0.25


def after_saving(path: str) -> None:
    """Not after Save Copy, whose file is not the one that the folder lies beside."""
    scene = bpy.context.scene
    if not export_of(scene).on_save:
        return
    if not path or Path(path) != Path(bpy.data.filepath):
        return
    if bpy.app.background:  # No timer would ever fire.
        with suppress(RuntimeError):  # Blender has printed the operator's report.
            bpy.ops.fieldwalk.export_level()
    else:
        _timer.start()


def _start() -> float | None:
    if JobOperator.running:  # It read the level before this save.
        return _RETRY_SECONDS
    for window in bpy.context.window_manager.windows:
        if export_of(window.scene).on_save:
            with bpy.context.temp_override(window=window):
                if bpy.ops.fieldwalk.export_level.poll():
                    bpy.ops.fieldwalk.export_level("INVOKE_DEFAULT")
            break
    return None


_timer = Timer(_start)

"""Objects as Blender evaluates them, also those that it skips because they are hidden."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import bpy
import numpy as np

from ..core.reading import evaluated_depsgraph
from .digests import column


def by_session_uid(session_uid: int, *lists: bpy.types.bpy_prop_collection) -> bpy.types.ID | None:
    for blocks in lists:
        for row in np.flatnonzero(column(blocks, "session_uid", kind=np.int32) == session_uid):
            return blocks[int(row)]
    return None


@contextmanager
def scratch_scene() -> Iterator[bpy.types.Scene]:
    scene = bpy.data.scenes.new(".Fieldwalk Scratch")
    try:
        yield scene
    finally:
        bpy.data.scenes.remove(scene)


def evaluated_geometry(
    obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph, cleanup: ExitStack
) -> tuple[bpy.types.Object, bpy.types.GeometrySet]:
    """The evaluated object and its geometry. They last until `cleanup` closes."""
    with suppress(TypeError, ValueError, RuntimeError):
        evaluated = obj.evaluated_get(depsgraph)
        return evaluated, evaluated.evaluated_geometry()
    scene, shown = cleanup.enter_context(scratch_scene()), obj.copy()
    cleanup.callback(bpy.data.objects.remove, shown)
    scene.frame_current = depsgraph.scene.frame_current
    shown.animation_data_clear()
    shown.hide_viewport = False
    scene.collection.objects.link(shown)
    evaluated = shown.evaluated_get(evaluated_depsgraph(scene))
    return evaluated, evaluated.evaluated_geometry()

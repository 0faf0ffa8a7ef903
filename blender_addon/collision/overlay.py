"""The selected models' collision boxes, drawn in the viewport."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from blender_addon.core.ui.overlay_shapes import draw_polylines
from blender_addon.models.level_collision import collides_by_meshes
from blender_addon.models.properties import MESH_MODES, active_block, settings_of

from .boxes import CUBE_CORNERS, bounds_of, box_matrix, model_to_world, rough_bounds

_EDGE_WALK = [0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4]
_BOX, _ACTIVE, _BOUND = (0.2, 0.9, 0.45, 0.9), (0.85, 1.0, 0.6, 1.0), (0.2, 0.9, 0.45, 0.35)


def draw_boxes(context: bpy.types.Context) -> None:
    """The active model's boxes and, in a level that collides by boxes, their upright bounds."""
    obj, block = context.object, active_block(context)
    if block is None or not obj.select_get():
        return
    settings = settings_of(context.scene, block)
    if block.id_type == "COLLECTION" and not settings.is_whole:
        return
    by_meshes = collides_by_meshes(context.scene)
    if by_meshes and settings.collision in MESH_MODES:
        return
    for number, matrix in enumerate(_cubes(settings, block, obj)):
        placed = np.array(model_to_world(obj, block) @ matrix)
        corners = CUBE_CORNERS @ placed[:3, :3].T + placed[:3, 3]
        low, high = bounds_of(corners)
        if not by_meshes:
            upright = CUBE_CORNERS * (high - low) + (low + high) / 2
            draw_polylines([upright[_EDGE_WALK]], _BOUND, width=1)
        if by_meshes or settings.collision == "BOXES":
            draw_polylines(
                [corners[_EDGE_WALK]], _ACTIVE if number == settings.active_box else _BOX
            )


def _cubes(settings: Any, block: bpy.types.ID, obj: bpy.types.Object) -> Iterator[Matrix]:
    if settings.collision == "BOXES":
        yield from map(box_matrix, settings.boxes)
    elif settings.collision != "NONE" and not obj.fieldwalk.role and obj != block:
        low, high = rough_bounds(block, obj)
        yield Matrix.LocRotScale((low + high) / 2, None, high - low)

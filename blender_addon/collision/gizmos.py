"""A handle on each face of the active collision box."""

from functools import partial
from itertools import product

import bpy
from mathutils import Matrix

from blender_addon.models.properties import (
    CollisionBoxProperties,
    active_block,
    is_locked,
    settings_of,
)

from .boxes import model_to_world

_FACES = list(product(range(3), (-1, 1)))  # An axis, and a side.


def _active_box() -> tuple[CollisionBoxProperties, Matrix] | None:
    """With the world matrix of the model's origin, turned as the box is."""
    context = bpy.context
    if not (block := active_block(context)):
        return None
    settings, obj = settings_of(context.scene, block), context.view_layer.objects.active
    is_shown = settings.collision == "BOXES" and obj.select_get() and obj.visible_get()
    if not is_shown or is_locked(settings.id_data) or settings.active_box >= len(settings.boxes):
        return None
    box = settings.boxes[settings.active_box]
    return box, model_to_world(obj, block) @ Matrix.Rotation(box.rotation, 4, "Z")


def _reach(axis: int, side: int) -> float:
    """How far a face lies out from the model's origin, in the world's units."""
    if not (found := _active_box()):
        return 0.0
    box, frame = found
    centre = Matrix.Rotation(-box.rotation, 3, "Z") @ box.center
    return (side * centre[axis] + box.size[axis] / 2) * frame.col[axis].xyz.length


def _move_face(axis: int, side: int, reach: float) -> None:
    """The opposite face stays where it is."""
    if not (found := _active_box()) or not (scale := found[1].col[axis].xyz.length):
        return
    box = found[0]
    growth = max((reach - _reach(axis, side)) / scale, -box.size[axis])
    box.size[axis] += growth
    box.center += Matrix.Rotation(box.rotation, 3, "Z").col[axis] * side * growth / 2


class FIELDWALK_GGT_collision_box(bpy.types.GizmoGroup):
    bl_label = "Collision Box"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.mode == "OBJECT" and _active_box() is not None

    def setup(self, _context: bpy.types.Context) -> None:
        for face in _FACES:
            arrow = self.gizmos.new("GIZMO_GT_arrow_3d")
            arrow.draw_style, arrow.length, arrow.use_undo = "BOX", 0.15, True
            arrow.color, arrow.color_highlight = (0.2, 0.9, 0.45), (1, 1, 1)
            get, put = partial(_reach, *face), partial(_move_face, *face)
            # Blender accepts only plain functions.
            arrow.target_set_handler("offset", get=lambda f=get: f(), set=lambda v, f=put: f(v))

    def draw_prepare(self, _context: bpy.types.Context) -> None:
        if not (found := _active_box()):
            return
        box, frame = found
        for arrow, (axis, side) in zip(self.gizmos, _FACES, strict=True):
            start = Matrix.Rotation(-box.rotation, 3, "Z") @ box.center
            start[axis] = 0
            aim = (frame.col[axis].xyz * side).to_track_quat("Z", "Y")
            arrow.matrix_basis = Matrix.LocRotScale(frame @ start, aim, None)

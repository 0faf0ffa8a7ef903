"""Movers as objects with keyframes."""

import bpy
import numpy as np
from bpy_extras.anim_utils import animdata_get_channelbag_for_assigned_slot
from mathutils import Matrix

from blender_addon.audio.library import restored_sound
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import world_matrix
from blender_addon.models.mover_settings import mover_of
from engine_runtime.geometry.tracks import key_rows, pose_matrices
from engine_runtime.level.gameplay.movers import Mover

COLLECTION = "Movers"


def restore(restoring: Restoring) -> None:
    movers, objects = restoring.level.movers, restoring.objects
    placed = {key: objects.get(key) for mover in movers for key in mover.members}
    keyed = {mover.id: _keyed_object(restoring, mover) for mover in movers}
    rests = {obj: world_matrix(obj).copy() for obj in keyed.values()}
    for mover in movers:
        obj, settings = keyed[mover.id], mover_of(keyed[mover.id])
        children = [placed[member] for member in mover.members]
        children += [keyed[other.id] for other in movers if other.parent == mover.id]
        for child in (it for it in children if it and it != obj):
            inverse = child.matrix_parent_inverse.copy()
            child.parent, child.matrix_parent_inverse = obj, rests[obj].inverted_safe() @ inverse
        settings.from_record(mover, restoring.space)
        settings.start, settings.leader = mover.start.upper(), keyed.get(mover.leader or "")
        settings.volume = objects.get(mover.volume or "")
        settings.sound = restored_sound(restoring, mover.sound)


def _keyed_object(restoring: Restoring, mover: Mover) -> bpy.types.Object:
    """The member of the same id, or else a new empty."""
    poses, render = pose_matrices(key_rows(mover.keys)), restoring.scene.render
    matrices = restoring.space.matrices(poses[:, :3, 3], poses[:, :3, :3])
    obj = restoring.objects.get(mover.id) if mover.id in mover.members else None
    if obj and not obj.parent:
        matrices = matrices @ np.linalg.inv(matrices[0]) @ np.array(obj.matrix_basis)
    else:
        obj = restoring.new_object(mover.id, "", collection=COLLECTION)
    obj.rotation_mode, before = "QUATERNION", None
    frames = 1 + mover.keys.times * render.fps / render.fps_base
    for frame, matrix in list(zip(frames.round(3).tolist(), matrices.tolist(), strict=True))[::-1]:
        obj.location, turn, obj.scale = Matrix(matrix).decompose()
        if before and turn.dot(before) < 0:
            turn.negate()
        obj.rotation_quaternion = before = turn
        for path in ("location", "rotation_quaternion", "scale"):
            obj.keyframe_insert(path, frame=frame)
    for curve in animdata_get_channelbag_for_assigned_slot(obj.animation_data).fcurves:
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"
    return obj

"""The matrices that take a collection or an object into the space of its model."""

import bpy
import numpy as np

from blender_addon.core.scene import world_matrix
from engine_runtime.records import Floats

from .shapes import IDENTITY


def offset_of(collection: bpy.types.Collection) -> Floats:
    matrix = IDENTITY.copy()
    matrix[:3, 3] = collection.instance_offset
    return matrix


def pose_of(obj: bpy.types.Object) -> Floats:
    """The object's scale and tilt, without its place and its turn about Z."""
    basis = np.array(world_matrix(obj).to_3x3())
    turn = np.arctan2(basis[1, 0], basis[0, 0])
    cosine, sine = np.cos(turn), np.sin(turn)
    pose = IDENTITY.copy()
    pose[:3, :3] = np.round([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]] @ basis, 6) + 0.0
    return IDENTITY if np.allclose(pose, IDENTITY, atol=1e-5) else pose

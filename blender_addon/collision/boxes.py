"""Where a model's collision boxes lie in the scene."""

from itertools import product

import bpy
import numpy as np
from mathutils import Matrix, Vector

from blender_addon.core.scene import world_matrix
from blender_addon.models.properties import (
    CollisionBoxProperties,
    instanced_collection,
    model_block,
)
from engine_runtime.records import Floats

CUBE_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


def model_to_world(obj: bpy.types.Object, block: bpy.types.ID) -> Matrix:
    if block.id_type == "COLLECTION" and not instanced_collection(obj):
        return Matrix.Translation(block.instance_offset)
    return world_matrix(obj)


def box_matrix(box: CollisionBoxProperties) -> Matrix:
    """From a unit cube to the model's space."""
    return Matrix.LocRotScale(box.center, Matrix.Rotation(box.rotation, 3, "Z"), box.size)


def rough_bounds(block: bpy.types.ID, obj: bpy.types.Object | None) -> Floats:
    """The least and the greatest corner, from the objects' own bounding boxes."""
    if block.id_type == "COLLECTION":
        members, to_model = block.all_objects, Matrix.Translation(-block.instance_offset)
    else:
        users = (user for user in (obj, *bpy.data.objects) if user and model_block(user) == block)
        obj = next(users)
        members = [obj, *(obj.children_recursive if obj == block else ())]
        to_model = world_matrix(obj).inverted_safe()
    corners = [
        to_model @ world_matrix(member) @ Vector(corner)
        for member in members
        if member.data
        for corner in member.bound_box
    ]
    return bounds_of(np.array(corners or CUBE_CORNERS))


def bounds_of(points: Floats) -> Floats:
    return np.array([points.min(axis=0), points.max(axis=0)])

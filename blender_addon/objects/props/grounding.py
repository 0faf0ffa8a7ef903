"""Objects that stay on the ground. Reading does not rely on their having been moved there yet."""

import bpy
import numpy as np

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import world_matrix
from blender_addon.core.space import Space
from blender_addon.models.scene.shapes import tidy_array
from engine_runtime.ground.ground import Ground
from engine_runtime.records import Floats

POSITION_DECIMALS, BASIS_DECIMALS = 4, 6


def ground_level(ground: Ground, space: Space, location: Floats) -> float:
    """The ground's Z under a location, in the scene's units."""
    x, _, z = tidy_array(space.points(location), POSITION_DECIMALS).tolist()
    return space.units(ground.height(x, z))


def standing_matrix(obj: bpy.types.Object, ground: Ground, space: Space) -> Floats:
    """The world matrix, once the object or its nearest such ancestor is back on the ground."""
    matrix, holder = np.array(world_matrix(obj), dtype=np.float64), obj
    while holder and not holder.fieldwalk_prop.on_ground:
        holder = holder.parent
    if holder and np.isfinite(location := np.array(world_matrix(holder).translation)).all():
        offset = space.units(space.metres(holder.fieldwalk_prop.ground_offset))
        matrix[2, 3] += ground_level(ground, space, location) + offset - location[2]
    return matrix


def settle(obj: bpy.types.Object, ground: Ground, space: Space) -> None:
    """Move an object to where reading will find it. One that is there already is not touched."""
    matrix = world_matrix(obj).copy()
    rise = standing_matrix(obj, ground, space)[2, 3] - matrix[2][3]
    if abs(rise) > 1e-6 * max(abs(matrix[2][3]), space.units(10)) and obj.is_editable:
        if obj.parent:
            matrix[2][3] += rise
            obj.matrix_world = matrix
        else:
            obj.location.z += rise


def store_grounded(reading: Reading, feature: str, objects: list[bpy.types.Object]) -> None:
    offsets = {
        reading.id_of(obj): reading.space.metres(obj.fieldwalk_prop.ground_offset)
        for obj in objects
        if obj.fieldwalk_prop.on_ground
    }
    if offsets:
        reading.store_for_import(feature, offsets)


def restore_grounded(restoring: Restoring, feature: str) -> None:
    for identifier, offset in (restoring.authored(feature, dict[str, float]) or {}).items():
        if obj := restoring.objects.get(identifier):
            obj.fieldwalk_prop.on_ground = True
            obj.fieldwalk_prop.ground_offset = restoring.space.units(offset)

"""Which authored object a piece of a preview stands for."""

import bpy
from mathutils import Matrix, Vector

from blender_addon.core.display.previews import owner_of
from blender_addon.core.ids import object_ids
from blender_addon.core.space import Space
from blender_addon.core.visibility import evaluated_depsgraph
from blender_addon.ground.current import current_landscape
from blender_addon.ground.tracker import PREVIEW_KEY
from engine_runtime.authoring.pointing import region_at, road_at, trail_at, water_at
from engine_runtime.surfaces.parts import Kind


def author_along(
    scene: bpy.types.Scene, origin: Vector, heading: Vector
) -> bpy.types.Object | None:
    """Of the first thing that a ray meets. None if that is bare ground or an ordinary object."""
    depsgraph = evaluated_depsgraph(scene)
    is_hit, location, _, _, obj, matrix = scene.ray_cast(depsgraph, origin, heading)
    if not is_hit:
        return None
    if part := obj.original.get(PREVIEW_KEY):
        identifier = _of_ground(scene, part, location)
    else:
        identifier = _of_instance(depsgraph, matrix)
    if not identifier:
        return None
    ids = object_ids(scene)
    return next((it for it in scene.objects if ids.get(it.session_uid) == identifier), None)


def _of_ground(scene: bpy.types.Scene, part: str, location: Vector) -> str | None:
    landscape, point = current_landscape(scene), Space.of(scene).ground_point(location)
    if part.startswith(Kind.TERRAIN):
        return trail_at(landscape, point) or region_at(landscape, point)
    return (water_at if part.startswith((Kind.RIVER, Kind.WATER)) else road_at)(landscape, point)


def _of_instance(depsgraph: bpy.types.Depsgraph, matrix: Matrix) -> str | None:
    """A ray names what is instanced, and not what instances it."""
    for instance in depsgraph.object_instances:
        if instance.is_instance and instance.matrix_world == matrix:
            return owner_of(instance.parent.original)
    return None

"""What objects that are being dropped or added come to rest on."""

from collections.abc import Sequence
from typing import Any

import bpy

from blender_addon.core.conversion import world_of
from blender_addon.core.ids import object_ids
from blender_addon.core.space import Space
from blender_addon.ground.placing import has_ground
from blender_addon.models.level_collision import collides_by_meshes
from engine_runtime.collision.solids import RayHit
from engine_runtime.level.level import source_id
from engine_runtime.records import Point3

_SUNK = 0.6  # An object that is this deep in a floor is lifted on to it.
_DOWN = (0.0, -1.0, 0.0)


def landing(scene: bpy.types.Scene, operator: Any) -> tuple[Sequence[float], bool]:
    """Where to add a thing, and whether that is on the ground, where it should then stay.

    At the 3D cursor it lands on a modelled floor. A script's `location` is not searched under.
    """
    is_given = operator.properties.is_property_set("location")
    location = operator.location if is_given else scene.cursor.location
    if collides_by_meshes(scene) and not is_given:
        space = Space.of(scene)
        if hit := Floors(scene, ()).under(space.point(location)):
            return space.location(hit.point), False
    return tuple(location), has_ground(scene)


class Floors:
    def __init__(self, scene: bpy.types.Scene, moving: Sequence[bpy.types.Object]) -> None:
        self._world = world = world_of(scene)
        self.has_ground, ids = world.has_ground, object_ids(scene)
        family = (member for obj in moving for member in (obj, *obj.children_recursive))
        own = {ids.get(obj.session_uid) for obj in family}
        unseen = world.level.mesh_collision.placements.ids if world.level.mesh_collision else ()
        self._ignored = {key for key in (*world.instances.ids, *unseen) if source_id(key) in own}

    def under(self, base: Point3) -> RayHit | None:
        """None where the terrain comes first. With no terrain, the next floor up will also do."""
        (x, y, z), solids = base, self._world.solids
        ground = solids.ground.height(x, z)
        hit = self._first(x, max(y, ground) + _SUNK, z, ground)
        if hit is None and not self.has_ground and solids.bounds:
            height = solids.bounds[1][1] + 1
            while above := self._first(x, height, z, y):
                hit, height = hit if above.is_from_behind else above, above.point[1] - 0.01
        return hit

    def _first(self, x: float, y: float, z: float, lowest: float) -> RayHit | None:
        ignored = set(self._ignored)
        while hit := self._world.solids.ray((x, y, z), _DOWN, y - lowest, ignored):
            if any(hit.normal):
                return hit
            ignored.add(hit.id)  # The ray began in a box, such as that of a tree's crown.
        return None

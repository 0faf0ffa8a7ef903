"""What objects that are being dropped come to rest on."""

from collections.abc import Sequence

import bpy

from engine_runtime.collision.solids import RayHit
from engine_runtime.level.level import source_id
from engine_runtime.records import Point3

from ..core.conversion import world_of
from ..core.ids import object_ids

_SUNK = 0.6  # An object that is this deep in a floor is lifted on to it.
_DOWN = (0.0, -1.0, 0.0)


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

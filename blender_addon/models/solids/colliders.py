"""Which object each collision-only mesh stands for."""

from functools import cached_property

import bpy
import numpy as np

from blender_addon.core.scene import world_matrix
from blender_addon.models.properties import (
    GEOMETRY_TYPES,
    instanced_collection,
    model_block,
    settings_of,
)
from blender_addon.models.scene.collision_names import convention_of, without_copy_number
from engine_runtime.records import Floats

type _Objects = list[bpy.types.Object]


class NamedColliders:
    def __init__(self, scene: bpy.types.Scene) -> None:
        self._scene = scene
        self._bounds: dict[bpy.types.Object, Floats] = {}  # Of namesakes, by the first of them.
        self.owners: dict[bpy.types.Object, bpy.types.Object] = {}  # By collider.
        self._by_block: dict[bpy.types.ID, dict[bpy.types.Object, _Objects]] = {}
        for obj in bpy.data.objects:
            convention = convention_of(obj)
            if not convention or convention.is_drawn or not obj.users:
                continue
            found = (self._namesakes.get((name, obj.library)) for name in convention.names)
            if namesakes := next(filter(None, found), None):
                owner = self.owners[obj] = self._nearest(obj, namesakes)
                self._by_block.setdefault(model_block(owner), {}).setdefault(owner, []).append(obj)

    def of(self, block: bpy.types.ID, obj: bpy.types.ID) -> _Objects:
        """The object's own, or else those of the first other object that places the block."""
        by_owner = self._by_block.get(block)
        return (by_owner.get(obj) or next(iter(by_owner.values()))) if by_owner else []

    def matrix(self, collider: bpy.types.Object) -> Floats:
        """To its owner's space."""
        owner = np.array(world_matrix(self.owners[collider]), dtype=np.float64)
        return np.linalg.pinv(owner) @ np.array(world_matrix(collider))

    @cached_property
    def _namesakes(self) -> dict[tuple[str, bpy.types.Library | None], _Objects]:
        found: dict[tuple[str, bpy.types.Library | None], _Objects] = {}
        for obj in filter(self._is_one_model, bpy.data.objects):
            name = without_copy_number(obj.name)
            for key in {name, name.removesuffix("_LOD0")}:
                found.setdefault((key, obj.library), []).append(obj)
        return found

    def _is_one_model(self, obj: bpy.types.Object) -> bool:
        if collection := instanced_collection(obj):
            return bool(settings_of(self._scene, collection).is_whole)
        convention = convention_of(obj)
        is_drawn = not convention or convention.is_drawn
        return bool(obj.users) and obj.type in GEOMETRY_TYPES and is_drawn

    def _nearest(self, collider: bpy.types.Object, namesakes: _Objects) -> bpy.types.Object:
        """`UCX_Wall.001` may be a second hull of `Wall`, or the hull of `Wall.001`."""
        if len(namesakes) == 1:
            return namesakes[0]
        if collider.parent and collider.parent in namesakes:
            return collider.parent
        if namesakes[0] not in self._bounds:
            self._bounds[namesakes[0]] = np.array([_world_bounds(obj) for obj in namesakes])
        bounds, (low, high) = self._bounds[namesakes[0]], _world_bounds(collider)
        middle = (low + high) / 2
        gaps = np.maximum(np.maximum(bounds[:, 0] - middle, middle - bounds[:, 1]), 0).sum(axis=1)
        close = [namesakes[row] for row in np.flatnonzero(gaps <= gaps.min() + 1e-4)]
        same_number = (obj for obj in close if _copy_number(obj) == _copy_number(collider))
        return next(same_number, close[0] if close else namesakes[0])


def _copy_number(obj: bpy.types.Object) -> str:
    return obj.name[len(without_copy_number(obj.name)) :]


def _world_bounds(obj: bpy.types.Object) -> Floats:
    matrix = np.array(world_matrix(obj))
    corners = np.array(obj.bound_box) @ matrix[:3, :3].T + matrix[:3, 3]
    return np.array([corners.min(axis=0), corners.max(axis=0)])

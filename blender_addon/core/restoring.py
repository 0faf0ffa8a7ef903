"""The state that features share while they turn a Level into editable objects."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import bpy

from engine_runtime.errors import Problem
from engine_runtime.level import LoadedLevel
from engine_runtime.records import decode

from .scene import new_object
from .space import Space

if TYPE_CHECKING:
    from blender_addon.models.restore import RestoredModels


class Restoring:
    def __init__(self, scene: bpy.types.Scene, loaded: LoadedLevel) -> None:
        self.scene = scene
        self.space = Space.of(scene)
        self.level, self.assets = loaded.level, loaded.assets
        self.objects: dict[str, bpy.types.Object] = {}  # Those made so far, by id.
        self.problems: list[Problem] = []

    def authored[T](self, feature: str, wanted: type[T]) -> T | None:
        """What `Reading.keep` stored. None for a level that comes from elsewhere."""
        kept = self.level.authoring.get(feature)
        return None if kept is None else decode(wanted, kept, f"$.authoring.{feature}")

    @cached_property
    def models(self) -> "RestoredModels":
        """`.object(key)` gives a hidden object that `Reading.model_of` reads as that model."""
        from blender_addon.models.restore import RestoredModels

        return RestoredModels(self)

    def new_object(
        self,
        identifier: str,
        role: str,
        *,
        collection: str,
        data: Any = None,
        point: Sequence[float] = (0, 0, 0),
    ) -> bpy.types.Object:
        """An object with its id and its name back, at a point of engine space."""
        name, location = self.level.name_of(identifier), self.space.location(point)
        obj = new_object(
            self.scene, name, role, collection=collection, data=data, location=location
        )
        obj.fieldwalk.id = identifier
        self.objects[identifier] = obj
        return obj

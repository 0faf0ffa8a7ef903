"""The state that features share while they turn a Level into editable objects."""

from collections.abc import Sequence
from typing import Any

import bpy

from engine_runtime.errors import Problem
from engine_runtime.level import LoadedLevel
from engine_runtime.records import decode

from .scene import new_object
from .shared import Shared
from .space import Space


class Restoring(Shared):
    def __init__(self, scene: bpy.types.Scene, loaded: LoadedLevel) -> None:
        super().__init__()
        self.scene = scene
        self.space = Space.of(scene)
        self.level, self.assets = loaded.level, loaded.assets
        self.objects: dict[str, bpy.types.Object] = {}  # Those made so far, by id.
        self.problems: list[Problem] = []

    def authored[T](self, feature: str, wanted: type[T]) -> T | None:
        """What `Reading.store_for_import` stored. None for a level that comes from elsewhere."""
        authored = self.level.authoring.get(feature)
        return None if authored is None else decode(wanted, authored, f"$.authoring.{feature}")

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

"""The state that features share while they read a scene into a Level."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import bpy

from engine_runtime.errors import Problem, Severity
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.records import encode
from engine_runtime.world.ground import Ground

from .ids import object_ids
from .space import Space

if TYPE_CHECKING:
    from ..models.catalog import Catalog


class Reading:
    def __init__(self, scene: bpy.types.Scene) -> None:
        self.scene = scene
        self.depsgraph = evaluated_depsgraph(scene)
        self.space = Space.of(scene)
        self.level = Level(name=scene.name)
        self.assets = LazyAssets()
        self.problems: list[Problem] = []
        self.names: dict[str, str] = {}
        self.cleanup = ExitStack()  # Closed once the scene has been read.
        self._ground = Ground.of(self.level)
        self._ids = object_ids(scene)
        self._by_role: dict[str, list[bpy.types.Object]] = {}
        for obj in scene.objects:
            self._by_role.setdefault(obj.fieldwalk.role, []).append(obj)

    def objects(self, role: str) -> list[bpy.types.Object]:
        """In order of id, which renaming does not change. The role "" gives ordinary objects."""
        return sorted(self._by_role.get(role, []), key=lambda obj: self._ids[obj.session_uid])

    def holds(self, obj: bpy.types.Object | None) -> bool:
        """False for a reference to an object that was deleted from the scene."""
        return obj is not None and obj.original.session_uid in self._ids

    def id_of(self, obj: bpy.types.Object) -> str:
        identifier = self._ids[obj.original.session_uid]
        self.names[identifier] = obj.name
        return identifier

    def model_of(self, source: bpy.types.ID, *, posed: bool = False) -> str | None:
        """Make a collection, or an object with its children, a model without placing it.

        Gives its key in `level.models`, or None if it has no faces. The model is in the object's
        own space; with `posed`, the object's scale and tilt are a part of it.
        """
        return self.models.of_source(source, posed=posed)

    @cached_property
    def models(self) -> "Catalog":
        from ..models.catalog import Catalog

        return Catalog(self)

    @property
    def ground(self) -> Ground:
        """Of the level as read so far."""
        level, ground = self.level, self._ground
        if ground.environment is not level.environment or ground.rivers is not level.rivers:
            self._ground = Ground.of(level)
        return self._ground

    def update(self, **parts: Any) -> None:
        self.level = replace(self.level, **parts)

    def keep(self, feature: str, authored: Any) -> None:
        """Store, for import alone, what compiling loses."""
        self.update(authoring=self.level.authoring | {feature: encode(authored)})

    def keep_entry(self, feature: str, key: str, authored: Any) -> None:
        """As `keep`, for a feature that stores one entry at a time."""
        entries = self.level.authoring.get(feature, {}) | {key: encode(authored)}
        self.update(authoring=self.level.authoring | {feature: dict(sorted(entries.items()))})

    def error(self, obj: bpy.types.ID, cause: str, cure: str) -> None:
        """Stops an export. Play goes on without the object."""
        self._report("error", obj, cause, cure)

    def warn(self, obj: bpy.types.ID, cause: str, cure: str) -> None:
        self._report("warning", obj, cause, cure)

    def finish(self) -> LoadedLevel:
        self.update(names=dict(sorted(self.names.items())))
        return LoadedLevel(self.level, self.assets, tuple(self.problems))

    def _report(self, severity: Severity, obj: bpy.types.ID, cause: str, cure: str) -> None:
        subject = self._ids.get(obj.original.session_uid, "")
        self.problems.append(Problem(severity, obj.name, cause, cure, subject))


def evaluated_depsgraph(scene: bpy.types.Scene) -> bpy.types.Depsgraph:
    context = bpy.context
    if context.scene == scene:
        return context.evaluated_depsgraph_get()
    with context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        return context.evaluated_depsgraph_get()

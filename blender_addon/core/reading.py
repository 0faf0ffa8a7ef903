"""The state that features share while they read a scene into a Level."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import bpy

from engine_runtime.errors import InputError, Problem, Severity
from engine_runtime.ground.ground import Ground
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.records import encode

from .finite import check_object
from .ids import object_ids
from .scene import GENERATED
from .shared import Shared
from .space import Space
from .visibility import Visibility, evaluated_depsgraph

_MOST_NAMES = 20  # In one message.


class Reading(Shared):
    def __init__(self, scene: bpy.types.Scene) -> None:
        super().__init__()
        self.scene = scene
        self.depsgraph = evaluated_depsgraph(scene)
        self.space = Space.of(scene)
        self.level = Level(name=scene.name)
        self.assets = LazyAssets()
        self.problems: list[Problem] = []
        self.names: dict[str, str] = {}
        self.is_to_play = False  # Then a slow check may be left to Check Level.
        # For the ledger: how many meshes each object, or collection that is one model, has placed.
        self.placed_meshes: dict[bpy.types.ID, int] = {}
        self.tiled: set[bpy.types.Object] = set()  # Those with too many instances to list.
        self.parts_of: dict[bpy.types.Object, bpy.types.Collection] = {}
        self.cleanup = ExitStack()  # Closed once the scene has been read.
        self._ground = Ground.of(self.level)
        self._ids = object_ids(scene)
        self._by_role: dict[str, list[bpy.types.Object]] = {}
        self.visibility = Visibility(scene, self.depsgraph.view_layer)
        self.excluded: list[bpy.types.Object] = []  # From the view layer, and so from the level.
        self._own: set[bpy.types.Object] = set()
        self._held: set[bpy.types.Object] = set()
        included = self.visibility.included
        for obj in scene.objects:
            if (role := obj.fieldwalk.role) == GENERATED:
                continue
            self._own.add(obj)
            if obj not in included:
                self.excluded.append(obj)
            elif (not role and obj.type != "SPEAKER") or self.is_finite(obj):
                self._by_role.setdefault(role, []).append(obj)
                self._held.add(obj)

    def objects(self, role: str) -> list[bpy.types.Object]:
        """In order of id, which renaming does not change. The role "" gives ordinary objects."""
        return sorted(self._by_role.get(role, []), key=lambda obj: self._ids[obj.session_uid])

    def background_objects(self) -> list[bpy.types.Object]:
        """The ordinary objects of background scenes, in order of id."""
        found = (obj for obj in self.visibility.included - self._own if not obj.fieldwalk.role)
        return sorted(found, key=lambda obj: self._ids[obj.session_uid])

    def holds(self, obj: bpy.types.Object | None) -> bool:
        """False for a reference to an object that was deleted, is excluded or cannot be read."""
        return obj is not None and obj.original in self._held

    def is_in_scene(self, obj: bpy.types.Object | None) -> bool:
        """For what only lends its shape to another object, which it may do while excluded."""
        return obj is not None and obj.original in self._own

    def is_finite(self, obj: bpy.types.Object) -> bool:
        """Reports an error if it is not."""
        try:
            check_object(obj)
        except InputError as error:
            self.refuse(obj, error)
            return False
        return True

    def id_of(self, obj: bpy.types.Object) -> str:
        identifier = self._ids[obj.original.session_uid]
        self.names[identifier] = obj.name
        return identifier

    @property
    def ground(self) -> Ground:
        """Of the level as read so far."""
        level, ground = self.level, self._ground
        if ground.environment is not level.environment or ground.rivers is not level.rivers:
            self._ground = Ground.of(level)
        return self._ground

    def update(self, **parts: Any) -> None:
        self.level = replace(self.level, **parts)

    def store_for_import(self, feature: str, authored: Any) -> None:
        """What compiling loses."""
        self.update(authoring=self.level.authoring | {feature: encode(authored)})

    def store_entry_for_import(self, feature: str, key: str, authored: Any) -> None:
        """As `store_for_import`, for a feature that stores one entry at a time."""
        entries = self.level.authoring.get(feature, {}) | {key: encode(authored)}
        self.update(authoring=self.level.authoring | {feature: dict(sorted(entries.items()))})

    def error(self, obj: bpy.types.ID, cause: str, cure: str) -> None:
        """Stops an export. Play goes on without the object."""
        self._report("error", obj, cause, cure)

    def refuse(self, obj: bpy.types.ID, error: InputError) -> None:
        """As `error`, for one that was raised."""
        self.error(obj, error.cause, error.cure)

    def warn(self, obj: bpy.types.ID, cause: str, cure: str) -> None:
        self._report("warning", obj, cause, cure)

    def warn_all(self, objects: Iterable[bpy.types.Object], cause: str, cure: str) -> None:
        """One warning for all that share a cause."""
        if ordered := sorted(objects, key=lambda obj: obj.name_full):
            others = listed([f'"{obj.name}"' for obj in ordered[1:]])
            cause = f"{cause}. The same goes for {others}" if others else cause
            self._report("warning", ordered[0], cause, cure, [obj.name for obj in ordered[1:]])

    def finish(self) -> LoadedLevel:
        self.update(names=dict(sorted(self.names.items())))
        distinct = {(it.severity, it.place, it.cause): it for it in self.problems}
        return LoadedLevel(self.level, self.assets, tuple(distinct.values()))

    def _report(
        self,
        severity: Severity,
        obj: bpy.types.ID,
        cause: str,
        cure: str,
        others: Sequence[str] = (),
    ) -> None:
        subject = self._ids.get(obj.original.session_uid, "")
        self.problems.append(Problem(severity, obj.name, cause, cure, subject, tuple(others)))


def listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))

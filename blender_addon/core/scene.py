"""What marks a scene as a level and an object as a part of one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import bpy
import numpy as np

from engine_runtime.errors import InputError

from .columns import column

DATA_VERSION = 2

# The role of what the add-on makes for display. It is never read into a level.
GENERATED = "generated"
CHARACTER = "character"


class Evaluator(Protocol):
    def caught_up(self, obj: bpy.types.Object) -> bpy.types.Object | None:
        """An evaluated copy of an object that Blender does not keep up to date."""

    def at_rest(self, obj: bpy.types.Object) -> Any:
        """The world matrix of a mover at its first key, or of what hangs from one. Else None."""


_evaluators: list[Evaluator] = []


def by_session_uid(session_uid: int, *lists: bpy.types.bpy_prop_collection) -> bpy.types.ID | None:
    for blocks in lists:
        for row in np.flatnonzero(column(blocks, "session_uid") == session_uid):
            return blocks[int(row)]
    return None


def is_level(scene: bpy.types.Scene) -> bool:
    return scene.fieldwalk.data_version > 0


def is_readable_level(scene: bpy.types.Scene) -> bool:
    """False also for a level that a newer Fieldwalk saved."""
    return 0 < scene.fieldwalk.data_version <= DATA_VERSION


def is_version_1(scene: bpy.types.Scene) -> bool:
    """Such a level plays as it did in release 1, until the designer turns something newer on."""
    return scene.fieldwalk.data_version == 1


def require_readable(scene: bpy.types.Scene) -> None:
    """Any scene can be played, checked and exported, unless a newer Fieldwalk saved it."""
    version = scene.fieldwalk.data_version
    if version > DATA_VERSION:
        cause = f"The level is version {version}, and this Fieldwalk reads up to {DATA_VERSION}"
        raise InputError(scene.name, cause, "Update Fieldwalk")


def role_of(obj: bpy.types.Object | None) -> str:
    """Empty for an ordinary object."""
    return obj.fieldwalk.role if obj else ""


def holder_of(obj: bpy.types.Object | None) -> bpy.types.Object | None:
    """The object itself if it has a role, or else its nearest ancestor that has one."""
    while obj and not obj.fieldwalk.role:
        obj = obj.parent
    return obj


def objects_with_role(scene: bpy.types.Scene, *roles: str) -> list[bpy.types.Object]:
    return [obj for obj in scene.objects if obj.fieldwalk.role in roles]


def level_collection(scene: bpy.types.Scene, name: str) -> bpy.types.Collection:
    """The scene's top collection for one kind of object, such as "Roads"."""
    for collection in scene.collection.children:
        if collection.name.partition(".")[0] == name and collection.is_editable:
            return collection
    collection = bpy.data.collections.new(name)
    scene.collection.children.link(collection)
    return collection


def new_object(
    scene: bpy.types.Scene,
    name: str,
    role: str,
    *,
    collection: str,
    data: Any = None,
    location: Sequence[float] = (0, 0, 0),
) -> bpy.types.Object:
    obj = bpy.data.objects.new(name, data)
    obj.fieldwalk.role = role
    obj.location = location
    level_collection(scene, collection).objects.link(obj)
    return obj


def selected_for_role(
    context: bpy.types.Context, kind: str, role: str = ""
) -> list[bpy.types.Object]:
    """The selected objects of a type that can be given a role, since they have no other."""
    editable = (obj for obj in context.selected_objects if obj.type == kind and obj.is_editable)
    return [obj for obj in editable if role_of(obj) in ("", role)]


def select_only(context: bpy.types.Context, obj: bpy.types.Object) -> None:
    """Leave an added object selected and active, as Blender's own Add entries do."""
    for other in list(context.view_layer.objects.selected):
        other.select_set(False)
    if obj.name not in context.view_layer.objects:
        context.view_layer.update()
    if obj.name in context.view_layer.objects:
        obj.select_set(True)
        context.view_layer.objects.active = obj


@contextmanager
def catching_up(evaluator: Evaluator) -> Iterator[None]:
    """While a scene is read. Drawing must not do this, since it adds data-blocks for a while."""
    _evaluators.append(evaluator)
    try:
        yield
    finally:
        _evaluators.pop()


def caught_up(obj: bpy.types.Object) -> bpy.types.Object | None:
    return _evaluators[-1].caught_up(obj) if _evaluators else None


def world_matrix(obj: bpy.types.Object, evaluator: Evaluator | None = None) -> Any:
    """Right also where Blender has not evaluated it, as for an object disabled in viewports."""
    parent = obj.parent
    is_solved = obj.constraints or obj.rigid_body
    if parent and (obj.parent_type != "OBJECT" or getattr(parent.data, "use_path", False)):
        is_solved = True
    if (is_solved or obj.animation_data) and (evaluator or _evaluators):
        evaluator = evaluator or _evaluators[-1]
        if (rest := evaluator.at_rest(obj)) is not None:
            return rest.copy()
        if evaluated := evaluator.caught_up(obj):
            return evaluated.matrix_world.copy()
    if is_solved:
        return obj.matrix_world
    if parent:
        return world_matrix(parent, evaluator) @ obj.matrix_parent_inverse @ obj.matrix_basis
    return obj.matrix_basis

"""What view layers forget of an object or a collection when it is unlinked, and giving it back."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy

_COLLECTION_SWITCHES = ("exclude", "hide_viewport", "holdout", "indirect_only")
_OBJECT_SWITCHES = ("hide", "select")


class Switch(NamedTuple):
    """One that is on. The scene and the block are given by session_uid."""

    scene: int
    layer: str
    block: int
    name: str


def switches_of(member: bpy.types.ID) -> set[Switch]:
    """Of the member and of all that it holds."""
    is_object = member.id_type == "OBJECT"
    objects = [member] if is_object else list(member.all_objects)
    collections = set() if is_object else {member, *member.children_recursive}
    found = set()
    for layer in _layers():
        on = [
            (item.collection, name)
            for item in _layer_collections(layer.layer_collection)
            if item.collection in collections
            for name in _COLLECTION_SWITCHES
            if getattr(item, name)
        ]
        on += [
            (obj, name)
            for obj in objects
            for name in _OBJECT_SWITCHES
            if getattr(obj, f"{name}_get")(view_layer=layer)
        ]
        found |= {Switch(layer.id_data.session_uid, layer.name, b.session_uid, n) for b, n in on}
    return found


def turn_on(switches: set[Switch]) -> None:
    def is_on(block: bpy.types.ID, name: str) -> bool:
        return (layer.id_data.session_uid, layer.name, block.session_uid, name) in switches

    for layer in _layers() if switches else ():
        for item in list(_layer_collections(layer.layer_collection)):
            for name in _COLLECTION_SWITCHES:
                if is_on(item.collection, name):
                    setattr(item, name, True)
        for obj in list(layer.objects):
            for name in _OBJECT_SWITCHES:
                if is_on(obj, name):
                    getattr(obj, f"{name}_set")(True, view_layer=layer)


def drop_unlinked() -> None:
    """A view layer lists what was unlinked until its collections are next read."""
    for layer in _layers():
        layer.layer_collection.children.keys()


def _layers() -> list[bpy.types.ViewLayer]:
    return [layer for scene in bpy.data.scenes for layer in scene.view_layers]


def _layer_collections(parent: Any) -> Iterator[bpy.types.LayerCollection]:
    for child in parent.children:
        yield child
        yield from _layer_collections(child)

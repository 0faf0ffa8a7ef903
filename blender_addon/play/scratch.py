"""The scene that play happens in, and its removal."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

_KINDS = (
    "objects", "collections", "meshes", "armatures", "curves", "pointclouds", "cameras", "lights",
    "worlds", "materials", "node_groups", "images", "actions",
)  # fmt: skip


@contextmanager
def scratch_scene() -> Iterator[bpy.types.Scene]:
    scene = bpy.data.scenes.new("Fieldwalk Play")
    birth = scene.session_uid
    try:
        yield scene
    finally:
        for scene in [item for item in bpy.data.scenes if item.session_uid == birth]:
            bpy.data.scenes.remove(scene)
        _remove_unused_since(birth)


def made_since(birth: int, kind: str) -> list[bpy.types.ID]:
    """Blender numbers data-blocks in the order of their making."""
    return [block for block in getattr(bpy.data, kind) if block.session_uid > birth]


def _remove_unused_since(birth: int) -> None:
    """What a timer added to the designer's own scene meanwhile is in use, and so stays."""
    new = {block for kind in _KINDS for block in made_since(birth, kind)}
    users = bpy.data.user_map(subset=new) if new else {}
    kept: set[bpy.types.ID] = set()
    while found := {
        b for b in new - kept if any(u in kept or u not in new for u in users[b] if _holds(u))
    }:
        kept |= found
    bpy.data.batch_remove(new - kept)


def _holds(user: bpy.types.ID) -> bool:
    """A shape key points back at its mesh, and the interface at whatever it last showed."""
    return not isinstance(user, bpy.types.Key | bpy.types.Screen | bpy.types.WindowManager)

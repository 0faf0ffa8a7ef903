"""A scene to work or play in, so that the designer's own is never changed."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from blender_addon.core.columns import column
from blender_addon.core.scene import by_session_uid

_KINDS = (
    "objects", "collections", "meshes", "armatures", "curves", "pointclouds", "cameras", "lights",
    "worlds", "materials", "node_groups", "images", "actions",
)  # fmt: skip


class ScratchScene:
    """`with` gives a new scene, and then removes it with all that was added while `making`."""

    def __init__(self, name: str = ".Fieldwalk Scratch") -> None:
        self._name = name
        self._own: set[int] = set()

    def __enter__(self) -> bpy.types.Scene:
        scene = bpy.data.scenes.new(self._name)
        self._birth: int = scene.session_uid  # Another window can delete it meanwhile.
        return scene

    def __exit__(self, *_: object) -> None:
        if scene := by_session_uid(self._birth, bpy.data.scenes):
            bpy.data.scenes.remove(scene)
        if self._own:
            _remove_unused({block for kind in _KINDS for block in self.own(kind)})

    @contextmanager
    def making(self) -> Iterator[None]:
        """Own what is added within. At other times, a timer or another window can add data too."""
        counts = [len(getattr(bpy.data, kind)) for kind in _KINDS]
        try:
            yield
        finally:
            for kind, count in zip(_KINDS, counts, strict=True):
                if (added := len(blocks := getattr(bpy.data, kind)) - count) > 0:
                    # Blender numbers data-blocks as they are made.
                    newest = np.sort(column(blocks, "session_uid").ravel())[-added:]
                    self._own.update(newest.tolist())

    def own(self, kind: str) -> list[bpy.types.ID]:
        return [block for block in getattr(bpy.data, kind) if block.session_uid in self._own]


def _remove_unused(new: set[bpy.types.ID]) -> None:
    """What the designer's own data has come to use stays."""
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

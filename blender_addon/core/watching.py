"""How features notice what is stale: the edits that Blender reports, timers, and state per file.

`registration.py` hands each feature's `on_edit` the edits. Every timer and cache made here is
stopped or emptied when another file is opened or the add-on is turned off.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import bpy

from .scene import is_readable_level

_forgetters: list[Callable[[], None]] = []
_edit_count = 0


class Edit(NamedTuple):
    """A data-block that Blender has evaluated again. One that was deleted is not reported."""

    block: Any
    kind: str  # Its id_type.
    is_moved: bool
    is_reshaped: bool


def edits_in(depsgraph: bpy.types.Depsgraph) -> list[Edit]:
    updates = ((it.id.original, it) for it in depsgraph.updates)
    return [
        Edit(block, block.id_type, it.is_updated_transform, it.is_updated_geometry)
        for block, it in updates
    ]


def edited_objects(edits: Sequence[Edit]) -> list[bpy.types.Object]:
    return [edit.block for edit in edits if edit.kind == "OBJECT"]


def edit_count() -> int:
    """Rises with every edit and undo. It is the key of a cache that any of them may outdate."""
    return _edit_count


def count_edit() -> None:
    global _edit_count
    _edit_count += 1


class Timer:
    """Runs `work` once, however often it is started meanwhile. Without a window it never runs.

    `work` may return the seconds after which to run it again.
    """

    def __init__(self, work: Callable[[], float | None], delay: float = 0) -> None:
        self._work, self._delay = work, delay
        _forgetters.append(self.stop)

    @property
    def is_started(self) -> bool:
        return bpy.app.timers.is_registered(self._work)

    def start(self) -> None:
        if not self.is_started:
            bpy.app.timers.register(self._work, first_interval=self._delay)

    def stop(self) -> None:
        if self.is_started:
            bpy.app.timers.unregister(self._work)


class PerFile[K, V](dict[K, V]):
    """What is known of the open file. Make one only at the top of a module."""

    def __init__(self) -> None:
        _forgetters.append(self.clear)


class PerScene[V](PerFile[int, V]):
    def __init__(self, make: Callable[[], V]) -> None:
        super().__init__()
        self._make = make

    def of(self, scene: bpy.types.Scene) -> V:
        if scene.session_uid not in self:
            self[scene.session_uid] = self._make()
        return self[scene.session_uid]


def shown_levels() -> set[bpy.types.Scene]:
    scenes = (window.scene for window in bpy.context.window_manager.windows)
    return set(filter(is_readable_level, scenes))


def forget() -> None:
    for forget_one in _forgetters:
        forget_one()

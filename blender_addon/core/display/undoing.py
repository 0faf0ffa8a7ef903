"""Keeps undo safe for previews, which timers change after the undo step has been recorded.

Blender keeps in memory each data-block that two undo steps agree on, and frees those that the
step lacks. A block that a timer has pointed at a new one would be left pointing at freed memory.
So after such a change, the next undo reads the whole step again.
"""

from dataclasses import dataclass
from typing import Any

import bpy


@dataclass
class _UndoGuard:
    has_unrecorded_links: bool = False
    borrowed: tuple[bool, bool, bool] | None = None
    scene_address: int = 0


_state = _UndoGuard()


def note_unrecorded_link() -> None:
    """Call on making one data-block refer to another, anywhere but in an operator with undo."""
    _state.has_unrecorded_links = True


def before_undo(*_: Any) -> None:
    if _state.has_unrecorded_links and _state.borrowed is None:
        own = bpy.context.preferences
        _state.borrowed = own.view.show_developer_ui, own.experimental.use_undo_legacy, own.is_dirty
        _state.scene_address = bpy.data.scenes[0].as_pointer()
        _set_preferences(True, True, own.is_dirty)


def after_undo(*_: Any) -> None:
    if _state.borrowed:
        _set_preferences(*_state.borrowed)
        _state.borrowed = None
        # A step within Edit Mode reads nothing again, and the links are then still there.
        _state.has_unrecorded_links = bpy.data.scenes[0].as_pointer() == _state.scene_address


def _set_preferences(developer_extras: bool, whole_undo: bool, is_dirty: bool) -> None:
    own = bpy.context.preferences
    own.view.show_developer_ui, own.experimental.use_undo_legacy = developer_extras, whole_undo
    own.is_dirty = is_dirty

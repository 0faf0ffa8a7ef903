"""A count of edits, by which the overlay and Audition know that what they hold is stale."""

from typing import Any

from blender_addon.core.ui.base import redraw_viewports

_count = 0


def edit_count() -> int:
    return _count


def note_edit(*_: Any) -> None:
    global _count
    _count += 1


def setting_changed(_owner: Any = None, _context: Any = None) -> None:
    note_edit()
    redraw_viewports()

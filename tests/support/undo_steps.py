"""Undo that fails a test where Blender might crash, since freed memory often goes unnoticed."""

import bpy

from blender_addon.core.display.undoing import is_needed


class UndoSteps:
    """Knows the data-blocks and links of each step. Make a new one after opening a file."""

    def __init__(self):
        self._steps, self._active = [], -1
        self.record()

    def record(self):
        bpy.ops.ed.undo_push(message="Step")
        self._active += 1
        self._steps[self._active :] = [({it.session_uid for it in bpy.data.all_ids}, set(_links()))]

    def undo(self):
        if self._active > 0 and bpy.ops.ed.undo.poll():
            self._go(bpy.ops.ed.undo, bpy.app.handlers.undo_pre, -1)

    def redo(self):
        if bpy.ops.ed.redo.poll():
            self._go(bpy.ops.ed.redo, bpy.app.handlers.redo_pre, 1)

    def _go(self, operator, handlers, direction):
        def find_unrecorded(*_):
            blocks, recorded = self._steps[self._active]
            links = _links().items()
            found.extend(text for link, text in links if link[0] in blocks and link not in recorded)

        found = []
        handlers.append(find_unrecorded)
        try:
            operator()
        finally:
            handlers.remove(find_unrecorded)
        self._active += direction
        assert not found, f"Undo may free what these links point at: {found}"


def _links():
    """By the session_uid of both ends. Undo never reads the interface's own blocks again.

    Once anything has been painted, Blender itself links every new scene to the brush.
    """
    return {
        (user.session_uid, block.session_uid): f"{user!r} to {block!r}"
        for block, users in bpy.data.user_map().items()
        if block.id_type != "BRUSH"
        for user in users
        if not is_needed(block) and user.id_type not in ("SCREEN", "WINDOWMANAGER", "WORKSPACE")
    }

"""P starts play, except in a keymap that has its own use for the key."""

import bpy

from blender_addon.core.feature import Shortcut

# The viewport's keymap lets P work in every mode that has no P of its own.
SHORTCUTS = (
    Shortcut("Object Mode", "EMPTY", "fieldwalk.play", "P"),
    Shortcut("3D View Generic", "VIEW_3D", "fieldwalk.play", "P"),
)

# Those that Blender would ask after ours. A mode's own keymap has been asked before.
_LATER = ("Object Non-modal", "Frames", "3D View Generic", "3D View", "Screen", "Window")


def is_taken(context: bpy.types.Context, event: bpy.types.Event) -> bool:
    """Whether the event is a P that something else is waiting for."""
    if (event.type, event.value) != ("P", "PRESS") or event.ctrl or event.alt or event.shift:
        return False
    keymaps = context.window_manager.keyconfigs.user.keymaps
    names = (*_LATER, "Object Mode") if context.mode == "OBJECT" else _LATER
    return any(
        item.active and item.type == "P" and item.idname != "fieldwalk.play" and _is_plain(item)
        for name in names
        if (keymap := keymaps.get(name))
        for item in keymap.keymap_items
    )


def _is_plain(item: bpy.types.KeyMapItem) -> bool:
    """A modifier key is -1 where it may be up or down."""
    is_needed = max(item.ctrl, item.alt, item.shift, item.oskey, item.hyper) > 0
    return not is_needed and item.key_modifier == "NONE"

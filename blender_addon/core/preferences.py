"""The add-on's preferences, which exist only while it is enabled as an extension."""

from typing import Any

import bpy

ADDON_ID = __name__.removesuffix(".core.preferences")


def preferences() -> Any | None:
    """None on the command line and in scripts, where the defaults apply."""
    addon = bpy.context.preferences.addons.get(ADDON_ID)
    return addon.preferences if addon else None

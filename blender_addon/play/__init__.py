"""Playing a level: in the viewport, and as stills of a script."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import conversion, operators, panels, preferences, properties, shortcut, viewport_session

FEATURE = Feature(
    classes=classes_in(preferences, properties, operators, panels),
    properties=(
        (bpy.types.Scene, "fieldwalk_play", PointerProperty(type=properties.PlayProperties)),
        (bpy.types.Scene, "fieldwalk_player", PointerProperty(type=properties.PlayerProperties)),
    ),
    # Another window or a script can do these in mid-play. The scratch scene must see none of them.
    handlers=tuple(
        (event, viewport_session.stop) for event in ("save_pre", "undo_pre", "redo_pre", "exit_pre")
    ),
    shortcuts=shortcut.SHORTCUTS,
    read=conversion.read,
    restore=conversion.restore,
    stop=viewport_session.stop,
)

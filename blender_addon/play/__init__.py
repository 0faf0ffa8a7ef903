"""Playing a level: in the viewport, and as stills of a script."""

import bpy
from bpy.props import PointerProperty

from ..core.feature import Feature
from . import operators, options, panels, player, playing

FEATURE = Feature(
    classes=(options.PlayPreferences, player.PlayerSettings, *operators.CLASSES, *panels.CLASSES),
    properties=(
        (bpy.types.Scene, "fieldwalk_play", PointerProperty(type=panels.PlaySettings)),
        (bpy.types.Scene, "fieldwalk_player", PointerProperty(type=player.PlayerSettings)),
    ),
    # Another window or a script can do these in mid-play. The scratch scene must see none of them.
    handlers=tuple(
        (event, playing.stop) for event in ("save_pre", "undo_pre", "redo_pre", "exit_pre")
    ),
    shortcuts=(("Object Mode", "fieldwalk.play", "P"),),
    read=player.read,
    restore=player.restore,
    stop=playing.stop,
)

"""Playing a level: in the viewport, and as stills of a script."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring

from . import camera, operators, options, panels, player, playing, shortcut


def _read(reading: Reading) -> None:
    player.read(reading)
    camera.read(reading)


def _restore(restoring: Restoring) -> None:
    player.restore(restoring)
    camera.restore(restoring)


FEATURE = Feature(
    classes=classes_in(options, player, operators, panels),
    properties=(
        (bpy.types.Scene, "fieldwalk_play", PointerProperty(type=panels.PlaySettings)),
        (bpy.types.Scene, "fieldwalk_player", PointerProperty(type=player.PlayerSettings)),
    ),
    # Another window or a script can do these in mid-play. The scratch scene must see none of them.
    handlers=tuple(
        (event, playing.stop) for event in ("save_pre", "undo_pre", "redo_pre", "exit_pre")
    ),
    shortcuts=shortcut.SHORTCUTS,
    read=_read,
    restore=_restore,
    stop=playing.stop,
)

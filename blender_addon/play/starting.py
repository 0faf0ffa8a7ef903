"""From a scene to a session."""

from dataclasses import replace
from pathlib import Path

import bpy

from blender_addon.core.conversion import read_scene
from blender_addon.exchange.properties import chosen_target
from blender_addon.ground.current import preview_of
from engine_runtime.errors import InputError
from engine_runtime.play.camera import Camera
from engine_runtime.play.live import LivePlay
from engine_runtime.play.save_files import prepare_game
from engine_runtime.play.scripts.script import load_script
from engine_runtime.play.state import State
from engine_runtime.play.walking.box_walker import EYE_HEIGHT
from engine_runtime.world import Start

from .preferences import PlayOptions
from .scene.quality import RenderQuality
from .session import Session

_KEEPS_PITCH = 3.0  # From a view higher over the floor than this, the player looks ahead.


def start_session(
    scene: bpy.types.Scene,
    *,
    viewport: bpy.types.SpaceView3D | None = None,
    view: Camera | None = None,
    from_view: bool = False,
    record: bool = False,
    tier: str | None = None,
    save: Path | None = None,
    script: Path | None = None,
) -> Session:
    """At the spawn, or below the view if there is none, unless a save or a script says."""
    target, options = chosen_target(scene), PlayOptions.read()
    loaded = target.compile(read_scene(scene, to_play=True))
    steps = load_script(script) if script else None
    game = prepare_game(loaded, steps, save, scene.fieldwalk_play.seed or None)
    lacks_spawn = loaded.level.mesh_collision and not loaded.level.spawn and not (save or script)
    view = view if from_view or lacks_spawn else None
    if view:
        _stand_below(game.state, view)
    try:
        live = LivePlay(game, steps)
    except InputError as error:
        raise error.within(script) from None
    if record and not script:
        live.start_recording(is_new=not (view or save))
    options = replace(options, quality=tier or options.quality)
    authored, ground = (
        RenderQuality.of(scene, viewport),
        preview_of(scene).previewed(scene, loaded.level),
    )
    return Session(loaded, live, options, authored, play_folder(scene), ground)


def play_folder(scene: bpy.types.Scene) -> Path:
    """Where recordings and saves go. An unsaved file has nothing for a folder to lie beside."""
    folder = scene.fieldwalk_play.folder or "//"
    if folder.startswith("//") and not bpy.data.filepath:
        return Path(bpy.utils.user_resource("DATAFILES", path="fieldwalk"), "play")
    return Path(bpy.path.abspath(folder))


def _stand_below(state: State, eye: Camera) -> None:
    """On the floor under an eye, rather than falling from a great height, if there is one."""
    if feet := state.world.floor_under_eye(eye.position):
        state.teleport(feet, eye.heading)
        is_near = eye.position[1] - EYE_HEIGHT - feet[1] < _KEEPS_PITCH
        state.aim(pitch=eye.pitch if is_near else 0.0)
        if state.level.spawn is None:
            state.start = Start(feet, eye.heading)

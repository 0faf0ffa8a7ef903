"""Play, and the ways into it."""

import os
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from engine_runtime.errors import InputError
from engine_runtime.play.boxes import highest_top
from engine_runtime.play.camera import Camera
from engine_runtime.play.game import Game
from engine_runtime.play.live import LivePlay
from engine_runtime.play.saves import prepare_game
from engine_runtime.play.script import load_script
from engine_runtime.play.walk import EYE_HEIGHT

from ..core.conversion import read_scene
from ..core.interface import LevelOperator
from .options import QUALITY_ITEMS, Options
from .playing import Playing, stop
from .quality import Quality
from .session import Session
from .viewport import Viewport

_LONGEST_DROP = 3.0


class _InViewport(LevelOperator):
    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        if Playing.current:
            return "A level is being played already"
        if not (context.area and context.area.type == "VIEW_3D") or bpy.app.background:
            return "Play needs a 3D viewport. With no window, use fieldwalk play"
        if context.space_data.local_view:
            return "Leave Local View"
        return super().unavailable(context)


class FIELDWALK_OT_play(_InViewport):
    """Walk through the level by the engine's rules. Esc leaves everything as it was"""

    bl_idname = "fieldwalk.play"
    bl_label = "Play"
    bl_options = {"BLOCKING", "GRAB_CURSOR"}

    start: EnumProperty(
        name="Start",
        items=[
            ("SPAWN", "Spawn", "Start at the level's spawn"),
            ("VIEW", "View", "Start on the surface below the viewport's eye"),
        ],
        options={"SKIP_SAVE"},
    )
    record: BoolProperty(
        name="Record", description="Record the walk as a play script", options={"SKIP_SAVE"}
    )
    quality: EnumProperty(
        name="Quality",
        items=[("PREFERENCES", "Preferences", "As chosen in the preferences"), *QUALITY_ITEMS],
        options={"SKIP_SAVE"},
    )
    save: StringProperty(
        name="Save", description="A save to start from", subtype="FILE_PATH", options={"SKIP_SAVE"}
    )
    script: StringProperty(
        name="Script", description="A script to watch", subtype="FILE_PATH", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(
        cls, _context: bpy.types.Context, properties: bpy.types.OperatorProperties
    ) -> str:
        if properties.record:
            return "Play from the spawn, and record the walk as a script for fieldwalk play"
        if properties.start == "VIEW":
            return "Play from the surface below the viewport's eye"
        return ""

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        result = self.execute(context)
        if Playing.current:
            Playing.current.point(event.mouse_x, event.mouse_y)
        return result

    def execute(self, context: bpy.types.Context) -> set[str]:
        if "FINISHED" not in super().execute(context):
            return {"CANCELLED"}
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: bpy.types.Context) -> None:
        scene, viewport = context.scene, Viewport(context.window, context.area)
        context.window.cursor_set("WAIT")
        loaded, options = read_scene(scene), Options.read()
        if self.quality != "PREFERENCES":
            options = replace(options, quality=self.quality)
        script = load_script(_path(self.script)) if self.script else None
        game = prepare_game(
            loaded,
            script,
            _path(self.save) if self.save else None,
            scene.fieldwalk_play.seed or None,
        )
        if self.start == "VIEW":
            stand_below(game, viewport.current_camera())
        try:
            live = LivePlay(game, script)
        except InputError as error:
            raise error.within(self.script) from None
        if self.record and not script:
            live.start_recording(is_new=self.start == "SPAWN" and not self.save)
        authored = Quality.of(scene, viewport.space)
        self._playing = Playing(
            Session(loaded, live, options, authored, play_folder(scene)), viewport
        )

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        playing = self._playing
        if playing is Playing.current and (event.type, event.value) != ("ESC", "PRESS"):
            try:
                playing.handle(event)
            except BaseException:
                stop()
                raise
            return {"RUNNING_MODAL"}
        self.cancel(context)
        for problem in playing.session.game.state.problems:
            self.report({"WARNING"}, str(problem))
        for outcome in playing.session.outcomes:
            self.report({"INFO"}, outcome)
        return {"FINISHED"}

    def cancel(self, _context: bpy.types.Context) -> None:
        if self._playing is Playing.current:
            stop()


class _ChoosesFile(_InViewport, ImportHelper):
    bl_options = {"INTERNAL"}
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    argument = ""

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        folder = play_folder(context.scene)
        if not self.properties.filepath and folder.is_dir():
            self.properties.filepath = f"{folder}{os.sep}"
        return ImportHelper.invoke(self, context, event)

    def run(self, _context: bpy.types.Context) -> None:
        try:
            bpy.ops.fieldwalk.play(**{self.argument: self.properties.filepath})
        except RuntimeError as error:  # How Blender hands on another operator's report.
            self.report({"ERROR"}, str(error).removeprefix("Error: ").strip())


class FIELDWALK_OT_load_save(_ChoosesFile):
    """Play on from a save"""

    bl_idname = "fieldwalk.load_save"
    bl_label = "Load Save"
    argument = "save"


class FIELDWALK_OT_watch_script(_ChoosesFile):
    """Run a play script in the viewport"""

    bl_idname = "fieldwalk.watch_script"
    bl_label = "Watch Script"
    argument = "script"


def stand_below(game: Game, eye: Camera) -> None:
    """On the prop or the ground under an eye, rather than falling from a great height."""
    state, (x, y, z) = game.state, eye.position
    ground = state.ground.height(x, z)
    floor = highest_top(state.boxes_near(x, z, 0), x, z, floor=ground, limit=y)
    state.teleport((x, floor, z), eye.heading)
    state.aim(pitch=eye.pitch if y - EYE_HEIGHT - floor < _LONGEST_DROP else 0.0)


def play_folder(scene: bpy.types.Scene) -> Path:
    """Where recordings and saves go. An unsaved file has nothing for a folder to lie beside."""
    folder = scene.fieldwalk_play.folder or "//"
    if folder.startswith("//") and not bpy.data.filepath:
        return Path(bpy.utils.user_resource("DATAFILES", path="fieldwalk"), "play")
    return _path(folder)


def _path(text: str) -> Path:
    return Path(bpy.path.abspath(text))


CLASSES = (FIELDWALK_OT_play, FIELDWALK_OT_load_save, FIELDWALK_OT_watch_script)

"""Play, and the ways into it."""

import os
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from blender_addon.core.ui.base import LevelOperator
from blender_addon.exchange.problems.findings import list_problems_of_play

from .preferences import QUALITY_ITEMS
from .shortcut import is_taken
from .starting import play_folder, start_session
from .viewport import Viewport
from .viewport_session import ViewportSession, stop


class _InViewport(LevelOperator):
    makes_level = False

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        if ViewportSession.current:
            return "A level is being played already"
        if not (context.area and context.area.type == "VIEW_3D") or bpy.app.background:
            return "Play needs a 3D viewport. With no window, use fieldwalk play"
        return "Leave Local View" if context.space_data.local_view else ""


class FIELDWALK_OT_play(_InViewport):
    """Walk through this scene. Esc leaves everything as it was"""

    bl_idname = "fieldwalk.play"
    bl_label = "Play"
    bl_options = {"BLOCKING", "GRAB_CURSOR"}

    start: EnumProperty(
        name="Start",
        items=[
            ("SPAWN", "Spawn", "Start at the level's spawn, or below the view if it has none"),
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
        if is_taken(context, event):
            return {"PASS_THROUGH"}
        result = self.execute(context)
        if ViewportSession.current:
            ViewportSession.current.point(event.mouse_x, event.mouse_y)
        return result

    def execute(self, context: bpy.types.Context) -> set[str]:
        if "FINISHED" not in super().execute(context):
            return {"CANCELLED"}
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: bpy.types.Context) -> None:
        viewport = Viewport(context.window, context.area)
        context.window.cursor_set("WAIT")
        try:
            session = start_session(
                context.scene,
                viewport=viewport.space,
                view=viewport.current_camera(),
                from_view=self.start == "VIEW",
                record=self.record,
                tier=None if self.quality == "PREFERENCES" else self.quality,
                save=_path(self.save),
                script=_path(self.script),
            )
        finally:
            context.window.cursor_set("DEFAULT")
        wraps = self.options.is_invoke and context.preferences.inputs.use_mouse_continuous
        self._playing = ViewportSession(session, viewport, blender_wraps_pointer=wraps)

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        playing = self._playing
        if playing is ViewportSession.current and (event.type, event.value) != ("ESC", "PRESS"):
            try:
                playing.handle(event)
            except BaseException:
                stop()
                raise
            return {"RUNNING_MODAL"}
        self.cancel(context)
        if problems := playing.session.game.state.problems:
            for problem in problems:  # For the Info editor. The status bar shows only the last.
                self.report({"WARNING"}, str(problem))
            self.report({"WARNING"}, list_problems_of_play(context.scene, problems))
        for outcome in playing.session.outcomes:
            self.report({"INFO"}, outcome)
        return {"FINISHED"}

    def cancel(self, _context: bpy.types.Context) -> None:
        if self._playing is ViewportSession.current:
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
            bpy.ops.fieldwalk.play("INVOKE_DEFAULT", **{self.argument: self.properties.filepath})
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


def _path(text: str) -> Path | None:
    return Path(bpy.path.abspath(text)) if text else None

"""The session that is running in a viewport, if there is one."""

import time
from contextlib import ExitStack
from typing import Any

import bpy

from .hud.drawing import Hud
from .outlines import SolidOutlines
from .pointer import Pointer
from .session import Session
from .viewport import Viewport

_TIMER_SECONDS = 1 / 120
_QUIET_FRAMES = 3  # Drawn with no shader compiling, before the cover lifts.


class ViewportSession:
    current: "ViewportSession | None" = None

    def __init__(
        self, session: Session, viewport: Viewport, *, blender_wraps_pointer: bool
    ) -> None:
        """Takes over the closing of the session."""
        self.session, self.viewport = session, viewport
        self.covered = True
        self._quiet_frames = 0
        self._last_frame = time.perf_counter()
        area, warp = viewport.area, None if blender_wraps_pointer else viewport.window.cursor_warp
        middle = area.x + area.width // 2, area.y + area.height // 2
        self._pointer = Pointer(middle, min(area.width, area.height) // 4, warp)
        self._outlines = SolidOutlines(session.game.state)
        with ExitStack() as undo:
            undo.callback(session.close)
            self._hud = Hud(session)
            with session.game_scene.making():
                session.game_scene.props.show_every_look(True)
            session.game_scene.update(session.live.camera, paused=True)
            undo.enter_context(viewport.showing(session.game_scene.scene))
            self._look()
            kind, manager = bpy.types.SpaceView3D, bpy.context.window_manager
            for draw, when in (self._draw_solids, "POST_VIEW"), (self._draw, "POST_PIXEL"):
                handle = kind.draw_handler_add(draw, (), "WINDOW", when)
                undo.callback(kind.draw_handler_remove, handle, "WINDOW")
            timer = manager.event_timer_add(_TIMER_SECONDS, window=viewport.window)
            undo.callback(manager.event_timer_remove, timer)
            self._undo = undo.pop_all()
        ViewportSession.current = self

    def handle(self, event: bpy.types.Event) -> None:
        if event.type == "TIMER":
            self._frame()
        elif event.type in ("MOUSEMOVE", "INBETWEEN_MOUSEMOVE"):
            self.point(event.mouse_x, event.mouse_y)
        elif event.type == "WINDOW_DEACTIVATE":  # The releases will go to another program.
            self.session.live.release_all()
        elif event.value == "RELEASE":
            self.session.key(event.type, down=False)
        elif event.value in ("PRESS", "DOUBLE_CLICK") and not self.covered:
            self.session.key(event.type, down=True, repeat=event.is_repeat)

    def point(self, x: int, y: int) -> None:
        right, up = self._pointer.moved_to(x, y)
        if not self.covered:
            self.session.mouse(right, up)

    def close(self) -> None:
        ViewportSession.current = None
        self._undo.close()

    def _frame(self) -> None:
        now = time.perf_counter()
        seconds, self._last_frame = now - self._last_frame, now
        if not self.covered:
            self.session.advance(seconds)
        elif self._quiet_frames >= _QUIET_FRAMES:
            self.covered = False
            self.session.game_scene.props.show_every_look(False)
        self._look()

    def _look(self) -> None:
        session = self.session
        reach = session.game_scene.quality.draw_distance
        self.viewport.look(session.live.camera, session.options.field_of_view, reach)

    def _draw_solids(self) -> None:
        if self.session.shows_solids and bpy.context.region_data == self.viewport.view:
            self._outlines.draw(self.session.live.camera.position)

    def _draw(self) -> None:
        region = bpy.context.region
        if bpy.context.region_data != self.viewport.view:
            return
        if self.covered:
            compiling = bpy.app.is_job_running("SHADER_COMPILATION")
            self._quiet_frames = 0 if compiling else self._quiet_frames + 1
            self._hud.draw_cover(region.width, region.height)
        else:
            self._hud.draw(region.width, region.height, self.viewport.redo_panel_reach)


def stop(*_: Any) -> None:
    if ViewportSession.current:
        ViewportSession.current.close()

"""Audition: the level's mix at the viewport's eye, while editing."""

import math
import time

import bpy
from mathutils import Vector

from blender_addon.core.conversion import read_scene
from blender_addon.core.reading import Reading
from blender_addon.core.space import Space, directions
from blender_addon.core.ui.base import LevelOperator
from blender_addon.core.watching import Timer, edit_count
from blender_addon.ground.current import current_ground
from engine_runtime.audio.files import SoundFiles
from engine_runtime.audio.mixer import Mixer
from engine_runtime.audio.occlusion import LineTest, blocked_by
from engine_runtime.errors import Problem
from engine_runtime.records import Point3
from engine_runtime.world import World

from . import conversion
from .library import sound_stamp
from .playback import Playback

_STEP_SECONDS = 1 / 30
_LONGEST_STEP = 0.25
# Reading a scene may take this share of the time, so that a large one stays easy to edit.
_READING_SHARE = 0.2
_SETTLED_SECONDS = 0.5


class Audition:
    def __init__(self, scene: bpy.types.Scene, viewport: int) -> None:
        self.scene_uid, self.viewport = scene.session_uid, viewport
        self.problems: list[Problem] = []
        self.names: dict[str, str] = {}
        self.mixer: Mixer | None = None
        self.playback: Playback | None = None
        self._stepped_at = time.monotonic()
        self._edits, self._read_at, self._read_after = -1, 0.0, 0.0
        self._sources: object = None
        self._line_test: LineTest | None = None
        self._walls_are_stale = False

    def step(self, scene: bpy.types.Scene, eye: Point3, heading: float) -> None:
        now = time.monotonic()
        dt, self._stepped_at = min(now - self._stepped_at, _LONGEST_STEP), now
        if self._edits != edit_count() and now >= self._read_after:
            self._read(scene, eye)
            self._read_at = time.monotonic()
            self._read_after = now + (self._read_at - now) / _READING_SHARE
        elif self._walls_are_stale and now >= max(
            self._read_after, self._read_at + _SETTLED_SECONDS
        ):
            self._read_walls(scene)
            self._read_after = now + (time.monotonic() - now) / _READING_SHARE
        if self.mixer and self.playback:
            # Unlike the game, test walls again while the eye is still, since they may be edited.
            self.mixer.occluder.install(self._line_test, self.mixer.time)
            self.mixer.tick(dt, eye, heading)
            self.playback.follow(self.mixer.mix(dt))

    def close(self) -> None:
        if self.playback:
            self.playback.close()

    def _read(self, scene: bpy.types.Scene, eye: Point3) -> None:
        reading = Reading(scene)
        conversion.read(reading, current_ground(scene))
        audio, before = reading.level.audio, self.mixer
        sources = (
            {sound.url for sound in audio.sounds.values()},
            [(sound.session_uid, sound_stamp(sound)) for sound in bpy.data.sounds],
        )
        if before and sources == self._sources:
            files = before.files
        else:
            self.close()
            self.problems.clear()
            files = SoundFiles(audio.sounds, reading.assets, self.problems.append)
            self.playback, self._sources = Playback(files), sources
        self.mixer = Mixer(audio, files, eye, self._line_test)
        if before:
            self.mixer.take_over(before)
        self.names, self._edits = reading.names, edit_count()
        self._walls_are_stale = bool(audio.speakers and audio.occlusion)

    def _read_walls(self, scene: bpy.types.Scene) -> None:
        loaded = read_scene(scene)
        world = World(loaded.level, loaded.assets, current_ground(scene))
        self._line_test = blocked_by(world.solids)
        self._walls_are_stale, self._edits = False, edit_count()


_running: Audition | None = None


def running_audition() -> Audition | None:
    return _running


def stop_audition() -> None:
    global _running
    if _running:
        _running.close()
    _running = None
    timer.stop()


def step_audition() -> float | None:
    """Follows the viewport in which it was started, or another that shows the level."""
    if _running is None:
        return None
    viewports = [
        (window, area)
        for window in bpy.context.window_manager.windows
        if window.scene.session_uid == _running.scene_uid
        for area in window.screen.areas
        if area.type == "VIEW_3D"
    ]
    if not viewports:
        stop_audition()
        return None
    wanted = _running.viewport
    window, area = max(viewports, key=lambda pair: (pair[1].as_pointer() == wanted, pair[1].width))
    try:
        _running.step(window.scene, *_eye(area.spaces.active.region_3d, Space.of(window.scene)))
    except BaseException:
        stop_audition()
        raise
    for region in area.regions:
        if region.type == "UI":
            region.tag_redraw()
    return _STEP_SECONDS


timer = Timer(step_audition)


def _eye(view: bpy.types.RegionView3D, space: Space) -> tuple[Point3, float]:
    """An orthographic view has no eye, so it listens at the point that it turns about."""
    matrix = view.view_matrix.inverted_safe()
    x, _, z = directions(matrix.to_3x3() @ Vector((1, 0, 0)))
    eye = view.view_location if view.view_perspective == "ORTHO" else matrix.translation
    return space.point(eye), math.atan2(z, -x)


class FIELDWALK_OT_audition(LevelOperator):
    """Hear the level from the viewport's eye while you edit, or stop"""

    bl_idname = "fieldwalk.audition"
    bl_label = "Audition"
    bl_options: set[str] = set()

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return ""

    def run(self, context: bpy.types.Context) -> None:
        global _running
        if _running:
            stop_audition()
            return
        _running = Audition(context.scene, context.area.as_pointer() if context.area else 0)
        timer.start()

import json
import math
import time

import bpy
import addon_utils
from bl_ext.user_default.fieldwalk.engine_runtime.play.events import PlaySound
from bl_ext.user_default.fieldwalk.engine_runtime.play.game import Game
from bl_ext.user_default.fieldwalk.engine_runtime.play.save_files import write_save
from bl_ext.user_default.fieldwalk.engine_runtime.play.sound.system import AudioSystem
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

ops = bpy.ops.fieldwalk
BYTES_A_SECOND = 48000 * 4


class Capture:
    """Notes which part of the device's output belongs to which step."""

    def __init__(self, window):
        self.window, self.file, self.marks = window, window.job / "capture.wav", {}

    def wait(self, seconds):
        end = self.file.stat().st_size + round(seconds * BYTES_A_SECOND)
        yield from self.window.until(lambda: self.file.stat().st_size >= end, 15)
        return end

    def mark(self, name, seconds=0.8):
        start = yield from self.wait(0.6)
        self.marks[name] = start, (yield from self.wait(seconds))


def build_level(window):
    """Gives a function from a place on the ground and a height above it to a location."""
    ops.new_level()
    ground = Game.start(window.addon("core.conversion").read_scene(bpy.context.scene)).state.ground

    def at(x, y, height=0.0):
        return Vector((x, y, ground.height(x, -y) + height))

    for name in ("Wind", "Sea", "Radio", "Mill", "Bell"):
        ops.add_sound(filepath=str(window.job / f"{name}.wav"))
    bell = bpy.data.sounds["Bell"].fieldwalk_sound
    bell.gain, bell.ducks, bell.duck_amount = 0.5, {"ambience"}, 0.5
    bpy.data.sounds["Mill"].fieldwalk_sound.gain = 1.6
    bpy.ops.mesh.primitive_cube_add(location=at(0, 4), scale=(2, 0.3, 4))
    ops.add_speaker(name="Radio", sound="Radio", location=at(0, 8, 1.7))
    ops.add_speaker(name="Mill", sound="Mill", location=at(-7, -2, 2), max_distance=18)
    ops.add_volume(name="Gate", location=at(50, 30))
    ops.add_volume_sound(sound="Bell")
    ops.add_footstep(surface="SAND", sound="Bell")
    ops.add_zone(name="Brook", shape="CURVE", sound="Mill", location=(-15, -38, 0), width=8)
    ops.add_zone(name="Wood", shape="SPHERE", sound="Wind", location=at(-16, 0, 1.7), radius=18)
    ops.add_zone(name="Shore", shape="BOX", sound="Sea", location=at(16, 0), size=(32, 28, 20))
    ops.add_zone(
        name="Lane",
        shape="BOX",
        sound="Radio",
        location=at(24, -34, 1.7),
        size=(34, 8, 8),
        rotation=(0, 0, math.radians(30)),
        fade=3,
    )
    return at


def select(window, name):
    window.addon("core.scene").select_only(bpy.context, bpy.data.objects[name])


def drag(window, start, end):
    def pixel(location):
        region = window.region()
        x, y = location_3d_to_region_2d(region, window.space.region_3d, location)
        return Vector((region.x + x, region.y + y))

    # The handle stands a little beyond the point that it moves.
    beyond = (pixel(end) - pixel(start)).normalized() * 27
    for nudge in (1, 0):
        window.move_to(*(pixel(start) + beyond + Vector((nudge, 0))))
        yield from window.frames(2)
    window.event("LEFTMOUSE", "PRESS")
    yield from window.frames(1)
    window.move_to(*(pixel(end) + beyond))
    yield from window.frames(2)
    window.event("LEFTMOUSE", "RELEASE")
    yield from window.frames(2)


def author(window, at):
    settings = bpy.context.scene.fieldwalk_audio
    window.look(at(22, -105, 85), at(10, -14))
    window.open_panels()
    window.space.overlay.show_floor = False
    yield from window.show_sidebar("FIELDWALK_PT_zone", "FIELDWALK_PT_sound")
    window.space.shading.color_type = "VERTEX"
    yield from window.screenshot("audio-zones")
    settings.show_map = True
    select(window, "Wood")
    yield from window.screenshot("audio-map")
    settings.show_map = False

    with window.viewport():
        bpy.ops.ed.undo_push()
    centre = bpy.data.objects["Wood"].location.copy()
    yield from drag(window, centre - Vector((22, 0, 0)), centre - Vector((26, 0, 0)))
    yield from drag(window, centre + Vector((18, 0, 0)), centre + Vector((24, 0, 0)))
    zone = bpy.data.objects["Wood"].fieldwalk_zone
    assert abs(zone.fade - 8) < 1 and abs(zone.radius - 24) < 1, (zone.fade, zone.radius)
    for _ in range(2):
        yield from window.tap("Z", ctrl=True)
    zone = bpy.data.objects["Wood"].fieldwalk_zone
    assert (round(zone.fade, 3), round(zone.radius, 3)) == (4, 18), (zone.fade, zone.radius)

    select(window, "Radio")
    yield from window.show_sidebar("FIELDWALK_PT_speaker", "FIELDWALK_PT_sound")
    yield from window.screenshot("audio-speaker")
    select(window, "Gate")
    yield from window.show_sidebar("FIELDWALK_PT_volume_sounds", "FIELDWALK_PT_sound")
    for page in ("volume", "library", "budgets"):
        yield from window.screenshot(f"audio-{page}")
        with bpy.context.temp_override(
            window=window.window, area=window.area, region=window.region("UI")
        ):
            bpy.ops.view2d.scroll_down(page=True)


def listen_while_editing(window, capture, at):
    with window.viewport():
        ops.preview_sound(sound="Bell")
    yield from capture.mark("preview")
    with window.viewport():
        ops.preview_sound(sound="Bell")
        window.look(at(-16, 0, 1.7) + Vector((0, 18, 0)), at(-16, 0))
        ops.audition()
    audition = window.addon("audio.audition").running_audition()
    yield from window.until(lambda: audition.mixer and audition.mixer.time > 0.7)
    yield from capture.mark("audition")


def play(window, capture, at):
    playing = window.addon("play.viewport_session").ViewportSession
    window.addon("core.preferences").preferences().play.quality = "low"
    window.move_to(*window.centre)
    yield from window.tap("P")
    yield from window.until(lambda: playing.current and not playing.current.covered, 300)
    assert window.addon("audio.audition").running_audition() is None
    session = playing.current.session
    game, mixer = session.game, session.game.system(AudioSystem).mixer

    def stand(name, x, y):
        game.state.teleport((x, at(x, y).z, -y), math.pi)
        started = mixer.time
        yield from window.until(lambda: mixer.time > started + 0.6)
        write_save(window.job / f"{name}.json", game)
        yield from capture.mark(name)

    session.page = list(window.addon("play.hud.pages").hud_pages(session)).index("Audio") - 1
    game.state.teleport((0, at(0, -3).z, 3), math.pi - 0.5)
    yield from window.screenshot("audio-hud")
    window.space.shading.type = "SOLID"
    yield from stand("behind", 0, 0)
    assert game.read("blocked:radio")
    session.live.toggle_pause()
    yield from window.frames(2)
    yield from capture.mark("paused", 0.2)
    session.live.toggle_pause()
    yield from stand("beside", 2, 6)
    assert not game.read("blocked:radio")
    game.state.emit(PlaySound("bell"))
    yield from stand("ducked", 2, 6)
    yield from window.tap("ESC")
    yield from window.until(lambda: not playing.current)
    yield from capture.mark("left", 0.2)


def play_fifty_times(window):
    playing, handles = window.addon("play.viewport_session"), []
    for _ in range(50):
        with window.viewport():
            ops.play()
        session = playing.ViewportSession.current.session
        for _ in range(3):
            session.game.tick()
        [view] = [view for view in session.game_scene.views if hasattr(view, "playback")]
        assert view.playback.handles
        assert all(handle.status for handle in view.playback.handles)
        handles += view.playback.handles
        playing.stop()
    yield from window.tap("ESC")
    assert not any(handle.status for handle in handles)


def scenario(window):
    capture = Capture(window)
    with window.viewport():
        at = build_level(window)
    yield from author(window, at)
    bpy.ops.wm.save_as_mainfile(filepath=str(window.job / "level.blend"))
    yield from listen_while_editing(window, capture, at)
    yield from play(window, capture, at)
    yield from play_fifty_times(window)

    # Disabling the add-on stops every sound.
    with window.viewport():
        ops.preview_sound(sound="Bell")
        ops.audition()
    yield from capture.wait(0.3)
    addon_utils.disable("bl_ext.user_default.fieldwalk")
    # The file stops growing once the device is closed, so this wait is by the clock.
    start, until = capture.file.stat().st_size + BYTES_A_SECOND // 4, time.monotonic() + 0.75
    yield from window.until(lambda: time.monotonic() > until)
    capture.marks["disabled"] = start, start + BYTES_A_SECOND
    (window.job / "marks.json").write_text(json.dumps(capture.marks))

import math

import bpy

PIXELS = 1500


def turned_by_the_mouse(window):
    """In pixels."""
    playing = window.addon("play.viewport_session").ViewportSession
    yield from window.until(lambda: playing.current)
    session = playing.current.session
    yield from window.until(lambda: session.game.state.tick, 300)
    window.space.shading.type = "SOLID"
    total = 0
    for _ in range(PIXELS // 50):
        before = session.live.camera.heading
        yield from window.xdotool("mousemove_relative", "50", "0")
        yield from window.frames(1)
        total += math.remainder(before - session.live.camera.heading, math.tau)
    session.save()
    window.addon("play.viewport_session").stop()
    yield from window.frames()
    return total / session.options.sensitivity


def scenario(window):
    window.addon("core.preferences").preferences().play.quality = "low"
    bpy.context.scene.fieldwalk_play.folder = str(window.job)
    with window.viewport():
        bpy.ops.mesh.primitive_plane_add(size=20)
    save = str(window.job / "save-001.json")
    for is_continuous, start in (
        (False, lambda: bpy.ops.fieldwalk.play("INVOKE_DEFAULT")),
        (True, lambda: bpy.ops.fieldwalk.load_save(filepath=save)),
        (True, lambda: bpy.ops.fieldwalk.play()),
    ):
        bpy.context.preferences.inputs.use_mouse_continuous = is_continuous
        yield from window.xdotool("mousemove", "300", "200")
        yield from window.frames()
        with window.viewport():
            start()
        pixels = yield from turned_by_the_mouse(window)
        assert abs(pixels - PIXELS) < 0.1 * PIXELS, (is_continuous, pixels)

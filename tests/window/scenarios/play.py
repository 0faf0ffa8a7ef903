import gc
import math
import runpy
import weakref

import bpy

WALL, BALL, SWITCH = 22, 26, 14  # Metres ahead of the spawn, and from the ball.


def build_level(window):
    from bl_ext.user_default.fieldwalk.engine_runtime.play.game import Game

    with window.viewport():
        bpy.ops.fieldwalk.new_level()
        bpy.context.scene.fieldwalk_terrain.height = 0
        state = Game.start(read(window)).state
        x, _, z = state.player.position
        ahead = state.camera.forward

        def location(metres, height):
            point = x + ahead[0] * metres, z + ahead[2] * metres
            return point[0], -point[1], state.ground.height(*point) + height

        bpy.ops.mesh.primitive_cube_add(location=location(WALL, 0), scale=(3, 3, 1.2))
        bpy.context.object.name = "Wall"
        bpy.ops.mesh.primitive_uv_sphere_add(location=location(BALL, 4), radius=2)
        bpy.context.object.name = "Ball"
        model = bpy.context.object.data.fieldwalk_model
        lod = model.levels.add()
        lod.ratio, lod.distance, model.hysteresis = 0.1, SWITCH, 2
        bpy.ops.object.camera_add()
    bpy.ops.wm.save_as_mainfile(filepath=str(window.job / "level.blend"))


def read(window):
    return window.addon("core.conversion").read_scene(bpy.context.scene)


def drawn_triangles():
    """Of each instance, as Blender evaluated it."""
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    return sorted(len(i.object.data.loop_triangles) for i in instances if i.is_instance)


def hold(window, keys, condition):
    for key in keys:
        window.event(key, "PRESS")
    yield from window.until(condition)
    for key in keys:
        window.event(key, "RELEASE")
    yield from window.frames(1)


def scenario(window):
    checks = runpy.run_path(str(window.job / "file_state.py"))
    playing = window.addon("play.viewport_session").ViewportSession
    preferences = window.addon("core.preferences").preferences().play
    preferences.quality, preferences.key_tint = "low", "Y"
    build_level(window)
    window.open_panels()
    yield from window.show_sidebar()
    yield from window.screenshot("play-panel")
    with window.viewport():
        bpy.ops.screen.area_split(direction="VERTICAL", factor=0.35)
    yield from window.frames()
    yield from window.show_sidebar()
    window.space.region_3d.view_perspective = "CAMERA"
    window.move_to(window.area.x + 90, window.area.y + 20)
    yield from window.frames()
    before = checks["file_state"]()

    window.event("P", "PRESS")
    window.event("P", "RELEASE")
    yield from window.until(lambda: playing.current)
    session, game = playing.current.session, playing.current.session.game
    assert playing.current.covered and game.state.tick == 0
    yield from window.until(lambda: game.state.tick, 300)
    assert window.space.shading.type == "RENDERED"
    yield from window.tap("R")

    # The pointer is in a corner of a split viewport.
    heading = game.state.heading
    window.move_to(window.pointer[0] + 1, window.pointer[1])
    yield from window.until(lambda: game.state.heading != heading)
    turned = math.remainder(heading - game.state.heading, math.tau)
    assert abs(turned - preferences.sensitivity) < 1e-4, turned
    assert game.state.pitch == 0

    # The far level is baked while play goes on, and then takes the full model's place.
    yield from window.until(lambda: drawn_triangles()[-1] < 200)
    start = game.state.player.position

    def walked():
        return ((game.read("x") - start[0]) ** 2 + (game.read("z") - start[2]) ** 2) ** 0.5

    yield from hold(window, ("W", "LEFT_SHIFT"), lambda: walked() > WALL - 3.4)
    tick = game.state.tick
    yield from hold(window, ("W",), lambda: game.state.tick > tick + 30)
    assert abs(walked() - (WALL - 3.3)) < 0.01
    assert drawn_triangles() == [12, 960]

    window.move_to(window.pointer[0], window.pointer[1] + 150)
    yield from window.tap("LEFTMOUSE")
    yield from window.until(lambda: session.picked)
    assert session.picked.name == "Ball"
    for key in "TAB", "TAB", "Y":
        yield from window.tap(key)
    yield from window.screenshot("play-triangles")
    assert session.game_scene.props.tinted
    yield from hold(window, ("S", "LEFT_SHIFT"), lambda: walked() < BALL - SWITCH - 3)
    assert drawn_triangles()[-1] < 200

    for key in "P", "PERIOD", "F5":
        window.event(key, "PRESS")
        window.event(key, "RELEASE")
    yield from window.until(lambda: session.outcomes)
    yield from window.screenshot("play-paused")
    yield from window.tap("ESC")
    yield from window.until(lambda: not playing.current)
    yield from window.frames()
    assert not (changed := checks["changes"](before, checks["file_state"]())), changed

    # A draw handler or a timer that stayed would keep its session alive.
    sessions = []
    for _ in range(50):
        with window.viewport():
            bpy.ops.fieldwalk.play(start="VIEW")
        sessions.append(weakref.ref(playing.current.session))
        window.addon("play.viewport_session").stop()
    yield from window.tap("ESC")
    gc.collect()
    assert not any(session() for session in sessions) and not window.window.modal_operators
    assert not (changed := checks["changes"](before, checks["file_state"]())), changed

    # Another file is opened in mid-play, and then the add-on is disabled.
    with window.viewport():
        bpy.ops.fieldwalk.load_save(filepath=str(window.job / "play" / "save-001.json"))
    assert playing.current.session.game.snapshot() == game.snapshot()
    yield from window.frames(1)
    bpy.ops.wm.read_homefile(use_empty=True)
    yield from window.frames()
    assert not playing.current and not window.window.modal_operators
    with window.viewport():
        bpy.ops.fieldwalk.new_level()
        bpy.ops.fieldwalk.play()
    bpy.ops.preferences.addon_disable(module=window.addon("core.preferences").ADDON_ID)
    yield from window.tap("W")
    assert not playing.current and len(bpy.data.scenes) == 1
    assert window.space.shading.type == "SOLID"

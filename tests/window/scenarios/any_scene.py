import math
import os
import runpy

import bpy

NAME = os.environ["FIELDWALK_LEVEL_NAME"]


def start_playing(window, playing):
    yield from window.until(lambda: playing.current)
    game = playing.current.session.game
    yield from window.until(lambda: game.state.tick, 300)
    return game


def leave(window, playing):
    yield from window.tap("ESC")
    yield from window.until(lambda: not playing.current)
    yield from window.frames()


def scenario(window):
    checks = runpy.run_path(str(window.job / "file_state.py"))
    playing = window.addon("play.viewport_session").ViewportSession
    window.addon("core.preferences").preferences().play.quality = "low"
    bpy.ops.wm.open_mainfile(filepath=str(window.job / "level.blend"), load_ui=False)
    yield from window.frames()
    yield from window.show_sidebar()
    scene = bpy.context.scene
    world = window.addon("core.conversion").world_of(scene)
    (x, y, z), heading = world.start
    ahead = math.sin(heading), -math.cos(heading)
    window.look((x, -z, y + 1.7), (x + ahead[0], -z + ahead[1], y + 1.7))
    view = window.space.region_3d
    view.view_rotation = view.view_rotation  # Blender rounds it anew on each assignment.
    # In Edit Mode the viewport's own P is Separate, so there it is pressed over the sidebar.
    sidebar, mode = window.region("UI"), bpy.context.mode
    over_sidebar = sidebar.x + sidebar.width // 2, sidebar.y + sidebar.height - 140
    window.move_to(*(window.centre if mode == "OBJECT" else over_sidebar))
    yield from window.screenshot(f"any-scene-{NAME}-sidebar")
    before = checks["file_state"]()

    yield from window.tap("P")
    game = yield from start_playing(window, playing)
    player = game.state.player
    assert math.dist(player.position, (x, y, z)) < 0.2, (player.position, (x, y, z))
    yield from window.screenshot(f"any-scene-{NAME}")
    window.event("W", "PRESS")
    yield from window.until(lambda: math.dist(player.position, (x, y, z)) > 3)
    window.event("W", "RELEASE")
    yield from window.tap("V")
    assert playing.current.session.shows_solids
    yield from window.screenshot(f"any-scene-{NAME}-collision")
    assert player.grounded and abs(player.y - y) < 1
    yield from leave(window, playing)
    assert bpy.context.mode == mode and scene.fieldwalk.data_version == 0
    assert not (changed := checks["changes"](before, checks["file_state"]())), changed
    if mode != "OBJECT":
        return

    # This keymap has Parent on P.
    presets = bpy.utils.preset_paths("keyconfig")[0]
    bpy.ops.preferences.keyconfig_activate(filepath=f"{presets}/Industry_Compatible.py")
    yield from window.frames()
    yield from window.tap("P")
    yield from window.frames()
    assert not playing.current

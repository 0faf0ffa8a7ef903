import math
import runpy

import bpy


def select(window, name):
    window.addon("core.scene").select_only(bpy.context, bpy.data.objects[name])


def unfold_sections(window):
    """Blender remembers a section as it was first drawn, and only a click changes that."""
    for module in ("traffic.panels", "game_loop.panels.objects", "game_loop.panels.scene"):
        window.addon(f"gameplay.{module}").section = lambda layout, _key, label, **_: (
            layout.label(text=label) or layout.column()
        )


def author(window):
    level = runpy.run_path(str(window.job / "gameplay_scene.py"))
    with window.viewport():
        bpy.ops.fieldwalk.new_level()
        terrain = bpy.context.scene.fieldwalk_terrain
        terrain.width = terrain.depth = 200
        level["add_traffic"]()
        level["add_game_loop"]()
        bpy.context.scene.fieldwalk_loop.damage.types.add().name = "Fire"
        bpy.ops.wm.save_as_mainfile(filepath=str(window.job / "level.blend"))
        bpy.ops.fieldwalk.add_route(
            name="Shortcut", points=level["points"]((-25, -8), (-25, 45), (25, 35)), smooth=False
        )
        bpy.ops.mesh.primitive_cube_add(location=(8, 40, 0), scale=(0.5, 7, 5))
        bpy.context.object.name = "Wall"


def show_panels(window):
    results = window.addon("gameplay.traffic.test_drive").results
    window.open_panels()
    window.look((0, -45, 62), (6, 26, 0))
    select(window, "Shortcut")
    with window.viewport():
        bpy.ops.fieldwalk.test_drive("INVOKE_DEFAULT")
    yield from window.until(lambda: results)
    assert {kind for kind, _ in results[bpy.context.scene.session_uid].marks} >= {"stuck"}
    yield from window.show_sidebar("FIELDWALK_PT_route", "FIELDWALK_PT_traffic")
    yield from window.screenshot("living-test-drive")
    bpy.data.batch_remove([bpy.data.objects[name] for name in ("Shortcut", "Wall")])
    bpy.context.view_layer.update()
    results.clear()

    window.look((9, -9, 7), (1, 7, 0))
    bpy.context.scene.fieldwalk_loop.active_abilities = 1
    shown = {"Outer": "car", "Dummy": "target", "Coin": "pickup", "Hazard": "loop_volume"}
    unfold_sections(window)
    for name, panel in shown.items():
        select(window, name)
        yield from window.show_sidebar(f"FIELDWALK_PT_{panel}")
    yield from window.show_sidebar("FIELDWALK_PT_game_loop")
    yield from window.screenshot("living-panel")


def hold(window, key, condition):
    window.event(key, "PRESS")
    yield from window.until(condition)
    window.event(key, "RELEASE")
    yield from window.frames(1)


def still(window, name):
    """Paused, since the game would run on for as long as a screenshot takes."""
    window.event("P", "PRESS")
    window.event("P", "RELEASE")
    window.addon("play.viewport_session").ViewportSession.current.session.page = -1  # A clear view.
    yield from window.screenshot(name)
    yield from window.tap("P")


def scenario(window):
    playing = window.addon("play.viewport_session").ViewportSession
    window.addon("core.preferences").preferences().play.quality = "low"
    author(window)
    yield from show_panels(window)

    window.event("P", "PRESS")
    window.event("P", "RELEASE")
    yield from window.until(lambda: playing.current)
    session, game = playing.current.session, playing.current.session.game
    yield from window.until(lambda: game.state.tick, 300)
    yield from window.tap("R")

    def face(heading, pitch):
        live = session.live
        live.look(
            math.remainder(heading - live.camera.heading, math.tau), pitch - live.camera.pitch
        )

    face(math.atan2(-3, -8), -0.1)
    yield from hold(window, "LEFTMOUSE", lambda: game.read("target:dummy:health") < 60)
    face(math.pi + 0.2, 0.05)
    yield from window.until(lambda: game.read("ability:Grenade:state") == "ready")
    yield from still(window, "living-traffic")
    face(math.pi, 0)
    yield from hold(window, "W", lambda: game.read("completed"))
    face(math.pi + 1.2, 0)
    yield from window.frames(1)
    yield from still(window, "living-banked")
    face(math.pi, 0)
    yield from window.tap("TWO")
    yield from window.until(lambda: game.read("change"))

    yield from hold(window, "S", lambda: game.prompt() and game.prompt().id == "own")
    yield from window.tap("E")
    yield from window.until(lambda: game.read("driving"))
    yield from hold(window, "W", lambda: game.read("car:own:speed") > 4)
    for key in "P", "F5":
        window.event(key, "PRESS")
        window.event(key, "RELEASE")
    yield from window.until(lambda: session.outcomes)
    yield from window.tap("ESC")
    yield from window.until(lambda: not playing.current)

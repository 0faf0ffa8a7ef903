"""A client's own scene gets land, roads, a wood and sound, ships, is changed, and ships again."""

import math

import bpy
from mathutils import Vector

ops = bpy.ops.fieldwalk
TARGETS = ("gltf", "jgengine", "godot")


def world(window):
    return window.addon("core.conversion").world_of(bpy.context.scene)


def draw(window, preset, *places):
    with window.viewport():
        ops.draw_road("INVOKE_DEFAULT", True, preset=preset)
    for place in places:
        window.point_at(window.on_ground(*place))
        yield from window.tap("LEFTMOUSE")
    yield from window.tap("RET")
    yield from window.until(lambda: not window.window.modal_operators)


def paint(window, *places):
    with window.viewport():
        ops.add_ground_layer(material="dirt")
        ops.paint_ground_layer()
    window.point_at(window.on_ground(*places[0]))
    yield from window.frames(1)
    window.event("LEFTMOUSE", "PRESS")
    for place in places[1:]:
        window.point_at(window.on_ground(*place))
        yield from window.frames(1)
    window.event("LEFTMOUSE", "RELEASE")
    yield from window.until(lambda: not window.window.modal_operators)
    assert max(bpy.context.scene.fieldwalk_layers.layers["Dirt"].paint.pixels[3::4]) > 0.9
    with window.viewport():
        bpy.ops.object.mode_set(mode="OBJECT")
    window.space.shading.type = "SOLID"


def build(window):
    start, (low, high) = world(window).start.position, world(window).solids.bounds
    x, y, edge = (low[0] + high[0]) / 2, -(low[2] + high[2]) / 2, math.dist(low, high) / 2 + 6
    with window.viewport():
        ops.add_spawn()
        ops.add_terrain()
        terrain = bpy.context.scene.fieldwalk_terrain
        terrain.width = terrain.depth = 2 * math.ceil(max(abs(x), abs(y)) + edge + 36)
    window.look((x, y - edge - 70, 75), (x + 6, y - edge / 2, 0))
    yield from window.frames()
    yield from draw(window, "ROAD", (x - edge - 20, y - edge), (x + edge + 20, y - edge))
    yield from draw(window, "ROAD", (x - edge - 5, y + 20), (x - edge - 5, y - edge))
    assert bpy.context.object.fieldwalk_road.joins
    yield from paint(window, (x - 9, y - edge - 12), (x + 9, y - edge - 12))
    with window.viewport():
        bpy.context.scene.cursor.location = x + edge + 12, y + 8, 0
        ops.add_scatter(mix="FOREST")
        bpy.context.scene.cursor.location = start[0], -start[2], start[1] + 1
        ops.fit_zone_to_room(sound="room")
    yield from window.finish(ops.generate_lods, scope="SCENE", quality="FAST", auto=False)


def play(window):
    playing = window.addon("play.viewport_session").ViewportSession
    window.addon("core.preferences").preferences().play.quality = "low"
    window.move_to(*window.centre)
    yield from window.tap("P")
    yield from window.until(
        lambda: playing.current and playing.current.session.game.state.tick, 300
    )
    game = playing.current.session.game
    start = game.state.player.position
    window.event("W", "PRESS")
    yield from window.until(lambda: math.dist(game.state.player.position, start) > 0.3)
    window.event("W", "RELEASE")
    assert game.read("zone") == "room" and game.state.player.grounded
    yield from window.screenshot("client-played")
    yield from window.tap("ESC")
    yield from window.until(lambda: not playing.current)


def export_all(window):
    for target in TARGETS:
        yield from window.finish(ops.export_level, directory=f"//{target}", target=target)
    return {it: (window.job / it / "level.json").read_bytes() for it in TARGETS}


def scenario(window):
    bpy.ops.wm.open_mainfile(filepath=str(window.job / "level.blend"), load_ui=False)
    yield from window.frames()
    yield from window.show_sidebar()
    with window.viewport():
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
    yield from build(window)
    yield from window.screenshot("client-built")
    yield from play(window)
    first = yield from export_all(window)

    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(window.job / "level.blend"), load_ui=False)
    yield from window.frames()
    bpy.data.objects["Road"].fieldwalk_road.width = 7.25
    bpy.data.objects["Forest"].location += Vector((3, 0, 0))
    second = yield from export_all(window)
    assert all(first[it] != second[it] for it in TARGETS)
    bpy.ops.wm.save_mainfile()

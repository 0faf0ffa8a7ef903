"""Clicks on a road, a region and a tree, and looks at the sidebar and the curves meanwhile."""

import bpy
import numpy as np
from mathutils import Vector

ops = bpy.ops.fieldwalk


def selected():
    return sorted(obj.name for obj in bpy.context.view_layer.objects.selected)


def click(window, location, button="LEFTMOUSE", **modifiers):
    window.point_at(location)
    yield from window.frames(1)
    yield from window.tap(button, **modifiers)
    return selected()


def click_name(window, obj):
    window.point_at(obj.location)
    window.move_to(window.pointer[0] + 25, window.pointer[1] + 6)
    yield from window.frames(1)
    yield from window.tap("LEFTMOUSE")
    return selected()


def build(window):
    ops.new_level()
    terrain = bpy.context.scene.fieldwalk_terrain
    terrain.width, terrain.depth, terrain.height = 128, 128, 6
    river, road = ((-28, 60), (-22, 0), (-30, -60)), ((-55, -22), (0, -18), (55, -26))
    ops.add_road(preset="RIVER", points=window.points(*river), use_layer=True)
    ops.add_road(points=window.points(*road))
    ops.add_road(preset="TRAIL", points=window.points((2, -18), (-6, 10), (-2, 40)), use_layer=True)
    ops.add_region(location=(16, -42, 0), radius=9, use_layer=True)
    ops.add_marker(location=(18, -44, 0))
    ops.add_scatter(mix="FOREST", points=window.points((6, -6), (45, -6), (45, 35), (6, 35)))
    bpy.ops.mesh.primitive_cube_add(location=window.on_ground(22, -21) + Vector((0, 0, 1)), size=3)
    ops.add_zone(sound="forest", location=(30, 24, 0), radius=10)


def click_outlines(window):
    with window.viewport():
        ops.add_pad(location=(46, -44, 0), radius=8)
    pad, terrain = bpy.context.object, bpy.context.scene.fieldwalk_terrain

    def on_ring(degrees):
        x, y = 8 * np.cos(np.radians(degrees)), 8 * np.sin(np.radians(degrees))
        return window.on_ground(46 + x, y - 44) + Vector((0, 0, 0.3))

    window.look((46, -85, 40), (46, -44, 0))
    yield from window.frames()
    bare = window.on_ground(49, -47.5)  # Inside the ring, and clear of the empty's axes.
    for degrees in (40, 130, 225, 310):
        assert (yield from click(window, bare)) == []
        assert (yield from click(window, on_ring(degrees))) == [pad.name], degrees
    yield from window.screenshot("clicks-outline")
    for owner, switch in (terrain, "show_outlines"), (window.space.overlay, "show_overlays"):
        assert (yield from click(window, bare)) == []
        setattr(owner, switch, False)
        assert (yield from click(window, on_ring(225))) == [], switch
        setattr(owner, switch, True)
    with window.viewport():
        bpy.ops.mesh.primitive_cube_add(location=on_ring(225), size=3)
    cover = bpy.context.object
    assert (yield from click(window, on_ring(225))) == [cover.name]
    window.look((14, -105, 75), (14, -8, 0))
    yield from window.frames()


def click_with_tools(window, on_road, in_region):
    for tool, fallback in ("builtin.select", None), ("builtin.move", "builtin.select"):
        with window.viewport():
            bpy.ops.wm.tool_set_by_id(name=tool)
            if fallback:
                bpy.ops.wm.tool_set_by_id(name=fallback, as_fallback=True)
                bpy.context.scene.tool_settings.workspace_tool_type = "FALLBACK"
                window.space.show_gizmo_tool = False
        assert (yield from click_name(window, bpy.data.objects["Spawn"])) == ["Spawn"], tool
        assert (yield from click(window, on_road)) == ["Road"], tool
        assert (yield from click(window, in_region, shift=True)) == ["Road", "Sand"], tool
        assert (yield from click(window, in_region, shift=True)) == ["Road"], tool
        assert (yield from click(window, bpy.data.objects["Cube.001"].location)) == ["Cube.001"]
    with window.viewport():
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
    window.space.show_object_select_curve = False
    assert (yield from click(window, on_road)) == []
    window.space.show_object_select_curve = True


def scenario(window):
    with window.viewport():
        build(window)
        bpy.ops.ed.undo_push(message="Built")
    window.look((14, -105, 75), (14, -8, 0))
    yield from window.until(lambda: "forest instances" in bpy.data.objects)
    yield from window.show_sidebar()
    trees = np.array([it.co for it in bpy.data.objects["forest instances"].data.vertices])
    tree = Vector(trees[np.linalg.norm(trees[:, :2] - (20, -5), axis=1).argmin()])
    (bridge,) = window.addon("ground.current").current_landscape(bpy.context.scene).bridges
    x, y, z = bridge.deck[len(bridge.deck) // 2]
    on_road, in_region = window.on_ground(-8, -18), window.on_ground(11, -40)
    for location, wanted in (
        (window.on_ground(-23, -4), ["River"]),
        ((x, -z, y), ["Road"]),
        (window.on_ground(-6, 10), ["Trail"]),
        (in_region, ["Sand"]),
        (bpy.data.objects["Marker"].location, ["Marker"]),
        (bpy.data.objects["Cube"].location, ["Cube"]),
        (window.on_ground(-10, -45), []),
        (tree + Vector((0, 0, 4.5)), ["Forest"]),
    ):
        assert (yield from click(window, location)) == wanted, (selected(), wanted)
    yield from window.screenshot("clicks-scatter")
    assert (yield from click(window, on_road, shift=True)) == ["Forest", "Road"]
    yield from window.tap("Z", ctrl=True)
    assert selected() == ["Forest"]

    spawn = bpy.data.objects["Spawn"]
    spawn.location.xy = bpy.data.objects["Cube"].location.xy - Vector((3, 0))
    yield from window.frames()
    for is_shown, wanted in (False, ["Cube"]), (True, ["Spawn"]):  # Its name lies over the cube.
        window.space.overlay.show_overlays = is_shown
        assert (yield from click_name(window, spawn)) == wanted, selected()

    yield from click_outlines(window)
    yield from click_with_tools(window, on_road, in_region)

    assert (yield from click(window, on_road)) == ["Road"]
    yield from window.tap("TAB")
    bpy.context.object.data.splines[0].bezier_points[1].select_control_point = True
    window.look((4, -52, 24), (4, -18, 0))
    yield from window.screenshot("clicks-points")
    yield from window.tap("TAB")

    window.look((14, -105, 75), (14, -8, 0))
    bpy.context.window_manager.keyconfigs.active.preferences.select_mouse = "RIGHT"
    yield from window.frames()
    assert (yield from click(window, in_region)) == ["Road"]
    assert (yield from click(window, in_region, "RIGHTMOUSE")) == ["Sand"]

    with window.viewport():
        bpy.ops.wm.call_menu(name="FIELDWALK_MT_add")
    yield from window.screenshot("clicks-menu")
    yield from window.tap("ESC")
    for menu in ("add_region", "add_scatter", "add_marker", "add_zone", "add_gameplay"):
        with window.viewport():
            bpy.ops.wm.call_menu(name=f"FIELDWALK_MT_{menu}")
        yield from window.frames(1)
        yield from window.tap("ESC")

"""Paints a layer with the real brush, drags a junction, and plays the textured level."""

import bpy
import numpy as np

ops = bpy.ops.fieldwalk


def scenario(window):
    current = window.addon("ground.current")

    def is_settled():
        return not current.timer.is_started

    def point_at(x, y):
        window.point_at(window.on_ground(x, y))

    def painted(x, y):
        image = bpy.context.scene.fieldwalk_layers.layers["Sand"].paint
        side = image.size[0]
        first = 4 * (int((y / 96 + 0.5) * side) * side + int((x / 96 + 0.5) * side))
        red, *_, alpha = image.pixels[first : first + 4]
        return red * alpha

    with window.viewport():
        ops.new_level()
        terrain = bpy.context.scene.fieldwalk_terrain
        terrain.width = terrain.depth = 96
        ops.add_road(preset="RIVER", points=window.points((-30, 45), (-26, 0), (-32, -45)))
        ops.add_road(name="Lane", width=4, points=window.points((25, 45), (12, 25)))
        ops.set_road_material(material="cobbles")
        ops.add_road(name="Street", points=window.points((-47, 20), (12, 24), (47, 16)))
        ops.set_road_material(material="asphalt")
        ops.add_ground_layer(material="sand", everywhere=False)
        bpy.ops.ed.undo_push(message="Start")
    window.open_panels()
    window.space.overlay.show_floor = False
    window.look((10, -70, 60), (8, 0, 0))
    yield from window.until(is_settled)
    yield from window.show_sidebar("FIELDWALK_PT_road")
    yield from window.screenshot("solid")

    # The lane's end follows the street, and the street's point stays on the ground.
    street, lane = (bpy.data.objects[it] for it in ("Street", "Lane"))
    point_at(12, 24)
    yield from window.tap("TAB")
    for index, point in enumerate(street.data.splines[0].bezier_points):
        point.select_control_point = point.select_left_handle = index == 1
        point.select_right_handle = index == 1
    yield from window.tap("G")
    for y in (20, 16, 12):
        point_at(12, y)
        yield from window.frames(1)
    yield from window.tap("RET")
    yield from window.until(lambda: not window.window.modal_operators and is_settled())
    moved = street.data.splines[0].bezier_points[1].co.copy()
    assert moved.y < 20 and abs(moved.z - window.on_ground(*moved.xy).z) < 0.15, moved
    end = lane.data.splines[0].bezier_points[1].co
    assert np.allclose(end.xy, moved.xy, atol=0.5), (end, moved)
    yield from window.tap("TAB")

    with window.viewport():
        ops.paint_ground_layer("EXEC_DEFAULT", True)
    yield from window.show_sidebar("FIELDWALK_PT_ground_layers")
    point_at(-5, -15)
    yield from window.frames(1)
    window.event("LEFTMOUSE", "PRESS")
    for x in (5, 15):
        point_at(x, -15)
        yield from window.frames(1)
    window.event("LEFTMOUSE", "RELEASE")
    yield from window.until(lambda: not window.window.modal_operators)
    assert painted(5, -15) > 0.9 and painted(5, 5) == 0
    yield from window.screenshot("painted")
    window.space.shading.type = "SOLID"
    yield from window.tap("Z", ctrl=True)
    assert painted(5, -15) == 0
    yield from window.tap("Z", ctrl=True, shift=True)
    assert painted(5, -15) > 0.9
    edge = bpy.context.scene.fieldwalk_terrain.width / 2 - 0.1
    window.look((edge, -50, 60), (edge, -15, 0))
    yield from window.frames(1)
    point_at(edge, -15)
    yield from window.frames(1)
    yield from window.tap("LEFTMOUSE")
    yield from window.until(lambda: not window.window.modal_operators)
    assert painted(edge, -15) > 0.9 and painted(-edge, -15) == 0
    with window.viewport():
        bpy.ops.object.mode_set(mode="OBJECT")
    yield from window.until(lambda: "Ground Canvas" not in bpy.data.objects and is_settled())
    assert not any(image.is_dirty for image in bpy.data.images)

    bpy.data.objects["Spawn"].location.xy = -5, -25
    yield from window.tap("P")
    yield from window.until(lambda: window.window.modal_operators)
    yield from window.frames(3)
    yield from window.screenshot("played")
    yield from window.tap("ESC")

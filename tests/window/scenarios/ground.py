"""Draws a road by clicking, drags its point, undoes it, and opens the panels and overlays."""

import bpy
import numpy as np

ops = bpy.ops.fieldwalk


def scenario(window):
    current, previews = window.addon("ground.current"), window.addon("ground.preview")

    def ground():
        return current.current_ground(bpy.context.scene)

    def is_settled():
        scene = bpy.context.scene
        return current.preview_of(scene).is_showing(scene, current.current_landscape(scene))

    def drawn_error():
        """How far the terrain that Blender holds is from the rules' ground."""
        worst = 0
        for obj in previews.preview_collection(bpy.context.scene).objects:
            if "Terrain" in obj.name:
                places = np.empty(len(obj.data.vertices) * 3)
                obj.data.attributes["position"].data.foreach_get("vector", places)
                x, y, z = places.reshape(-1, 3).T
                worst = max(worst, np.abs(ground().heights(x, -y) - z).max())
        return worst

    def point_at(x, y):
        window.point_at(window.on_ground(x, y))

    with window.viewport():
        ops.new_level()
        terrain = bpy.context.scene.fieldwalk_terrain
        terrain.width = terrain.depth = 160
        ops.add_road(
            preset="RIVER", points=window.points((-25, -78), (-14, -30), (-28, 25), (-12, 78))
        )
        ops.add_road(
            name="Lane", width=5, points=window.points((30, -75), (22, -30), (28, 30), (55, 70))
        )
        ops.add_region(shape="RECT", location=(55, -42, 0), rotation=0.5, material="rock")
        ops.add_region(location=(-55, 35, 0), material="snow")
        bpy.ops.ed.undo_push(message="Start")
    window.open_panels()
    window.space.overlay.show_floor = window.space.overlay.show_axis_x = False
    window.space.overlay.show_axis_y = False
    window.look((20, -125, 95), (8, -8, 0))
    yield from window.until(is_settled)
    yield from window.show_sidebar("FIELDWALK_PT_region", "FIELDWALK_PT_regions")
    yield from window.screenshot("regions")

    with window.viewport():
        ops.draw_road("INVOKE_DEFAULT", True, preset="ROAD")
    clicked = [(-65, -15), (-5, -8), (35, -2), (62, -12)]
    for place in clicked:
        point_at(*place)
        yield from window.tap("LEFTMOUSE")
    yield from window.tap("RET")
    yield from window.until(lambda: not window.window.modal_operators and is_settled())
    road = bpy.data.objects["Road"]
    made = [point.co.xy for point in road.data.splines[0].bezier_points]
    assert np.allclose(made, clicked, atol=1), made
    road.fieldwalk_road.use_sidewalk = True
    assert len(current.current_landscape(bpy.context.scene).bridges) == 1
    yield from window.show_sidebar("FIELDWALK_PT_road", "FIELDWALK_PT_roads")

    # A click on the ground selects nothing.
    point_at(0, -55)
    yield from window.tap("LEFTMOUSE")
    assert not bpy.context.view_layer.objects.selected
    road.select_set(True)
    yield from window.tap("TAB")
    for index, point in enumerate(road.data.splines[0].bezier_points):
        point.select_control_point = point.select_left_handle = index == 2
        point.select_right_handle = index == 2
    with window.viewport():
        bpy.ops.ed.undo_push(message="Select")
    before = ground()
    point_at(35, -2)
    yield from window.tap("G")
    yield from window.tap("Z", shift=True)
    for step in range(1, 4):
        shown = ground()
        point_at(35 + 2 * step, -2 + 6 * step)
        yield from window.until(lambda shown=shown: ground() is not shown and is_settled())
        assert window.window.modal_operators, "the drag has ended"
        assert drawn_error() < 1e-4
    yield from window.screenshot("drag")
    yield from window.tap("RET")
    assert ground().is_on_road(41, -16) and not before.is_on_road(41, -16)

    yield from window.tap("Z", ctrl=True)
    yield from window.until(lambda: ground().environment == before.environment and is_settled())
    assert drawn_error() < 1e-4
    yield from window.tap("TAB")
    yield from window.until(lambda: bpy.context.mode == "OBJECT")

    bpy.context.scene.fieldwalk_terrain.overlay = "SLOPE"
    yield from window.show_sidebar("FIELDWALK_PT_terrain")
    yield from window.screenshot("slope")
    bpy.context.scene.fieldwalk_terrain.overlay = "NONE"

    # Undo past the road, with an update still pending.
    undone = 0
    while "Road" in bpy.data.objects:
        bpy.data.objects["Lane"].fieldwalk_road.width += 1
        undone += 1
        assert undone < 9
        with window.viewport():
            bpy.ops.ed.undo()
    yield from window.until(is_settled, 20)
    assert drawn_error() < 1e-4 and not ground().is_on_road(50, 7)
    with window.viewport():
        for _ in range(undone):
            bpy.ops.ed.redo()
    yield from window.until(is_settled)

    window.space.show_region_ui = window.space.overlay.show_overlays = False
    window.space.shading.type = "RENDERED"
    window.look((52, -38, 22), (0, -4, -2))
    yield from window.screenshot("ground")
    window.space.shading.type, window.space.overlay.show_overlays = "SOLID", True
    window.look((20, -125, 95), (8, -8, 0))

    # One stroke of Blender's own brush raises the ground.
    with window.viewport():
        ops.add_ground_mesh()
        bpy.ops.object.mode_set(mode="SCULPT")
    yield from window.show_sidebar("FIELDWALK_PT_ground_mesh")
    unsculpted = ground().height(2, 50)
    point_at(-2, -50)
    window.event("LEFTMOUSE", "PRESS")
    for x in range(0, 8, 2):
        point_at(x, -50)
        yield from window.frames(1)
    window.event("LEFTMOUSE", "RELEASE")
    yield from window.until(lambda: ground().height(2, 50) > unsculpted + 0.1 and is_settled(), 20)
    assert drawn_error() < 1e-4
    with window.viewport():
        bpy.ops.object.mode_set(mode="OBJECT")

import bpy
import numpy as np
from mathutils import Vector

ops = bpy.ops.fieldwalk


def shown(name):
    """Where the viewport has that scatter's instances."""
    obj = bpy.data.objects.get(f"{name} instances")
    return np.reshape([it.co[:] for it in obj.data.vertices] if obj else [], (-1, 3))


def count_near(name, x, y, radius):
    return np.count_nonzero(np.linalg.norm(shown(name)[:, :2] - (x, y), axis=1) < radius)


def point_at(window, location):
    window.point_at(location)
    yield from window.frames(1)


def settled(window):
    preview = window.addon("objects.scatter.preview")
    followed = preview._followed.of(bpy.context.scene)
    planting = followed.planting
    yield from window.frames(2)
    yield from window.until(
        lambda: not (followed.is_unfinished or planting.has_stale_site or planting.has_stale_rules)
    )


def scenario(window):
    plants, buildings = window.addon("objects.scatter.ready.plants"), window.addon("demo.buildings")
    with window.viewport():
        ops.new_level()
        window.space.shading.color_type = "VERTEX"
        ops.add_road(name="Lane", points=window.points((-60, -14), (0, -6), (60, 12)), width=5)
        oak = plants.broadleaf("Oak", 1, "#2f5a26", "#79a63c", "#5a4430")
        blade = bpy.data.meshes.new("Grass")  # Without a GPU, each triangle costs time.
        blade.from_pydata([(-0.1, 0, 0), (0.1, 0, 0), (0, 0.1, 0.5)], [], [(0, 1, 2)])
        for mesh in (plants.pine(), oak, blade):
            window.place(mesh, 0, 300).hide_render = True
        house = window.place(buildings.cottage("Cottage", 8, 3, "#e0d4b8", "#9c4a32"), 14, -20)
        ops.add_scatter(name="Meadow", model="Grass", area="TERRAIN", density=4)
        outline = window.points((-35, -22), (35, -22), (45, 35), (-30, 35))
        ops.add_scatter(name="Wood", model="Pine", points=outline)
        ops.add_species(model="Oak", weight=0.5)
    window.look(house.location + Vector((6, -42, 24)), house.location + Vector((2, 10, 0)))
    yield from window.until(lambda: len(shown("wood")) > 20 and len(shown("meadow")) > 5000)
    yield from settled(window)
    assert len(shown("meadow")) < 40_000
    assert not count_near("meadow", 14, -20, 2)
    yield from window.show_sidebar("FIELDWALK_PT_scatter")
    yield from window.screenshot("props-scatter")

    house.location.x -= 14
    yield from window.until(
        lambda: count_near("meadow", 14, -20, 2) and not count_near("meadow", 0, -20, 2)
    )
    yield from a_tree_becomes_a_prop(window)
    yield from click_a_tree(window, "REMOVE", 12)
    yield from the_brush_erases(window)
    yield from a_large_terrain_is_shown(window)


def click_a_tree(window, action, x):
    yield from settled(window)
    trees = shown("wood")
    tree = Vector(trees[np.linalg.norm(trees[:, :2] - (x, -45), axis=1).argmin()])
    with window.viewport():
        assert ops.pick_scatter_instance("INVOKE_DEFAULT", action=action) == {"RUNNING_MODAL"}
    yield from point_at(window, tree + Vector((0, 0, 2)))
    yield from window.tap("LEFTMOUSE")
    yield from window.until(lambda: not count_near("wood", tree.x, tree.y, 0.1), 20)
    yield from window.tap("ESC")
    return tree


def a_tree_becomes_a_prop(window):
    objects = set(bpy.data.objects)
    tree = yield from click_a_tree(window, "PROP", 12)
    (prop,) = set(bpy.data.objects) - objects
    assert (prop.location - tree).length < 0.01


def the_brush_erases(window):
    window.addon("core.scene").select_only(bpy.context, bpy.data.objects["Meadow"])
    with window.viewport():
        bpy.ops.ed.undo_push(message="Before")
        for erase in (False, True):
            assert ops.paint_scatter("INVOKE_DEFAULT", erase=erase) == {"RUNNING_MODAL"}
    yield from point_at(window, window.on_ground(4, -34))
    window.event("LEFTMOUSE", "PRESS")
    for x in (10, 20):
        yield from point_at(window, window.on_ground(x, -34))
    window.event("LEFTMOUSE", "RELEASE")
    yield from window.until(lambda: not sum(count_near("meadow", x, -34, 3) for x in (4, 12, 20)))
    yield from window.screenshot("scatter-erased")
    yield from window.tap("ESC")
    yield from window.tap("Z", ctrl=True)
    assert not window.window.modal_operators  # One Esc has ended both brushes.
    yield from window.until(lambda: count_near("meadow", 12, -34, 3))
    assert not bpy.data.objects["Meadow"].fieldwalk_scatter.dabs


def a_large_terrain_is_shown(window):
    bpy.data.objects["Meadow"].fieldwalk_scatter.density = 0.5
    terrain = bpy.context.scene.fieldwalk_terrain
    terrain.width, terrain.depth, terrain.center_x = 1400, 900, 300
    preview = window.addon("ground.current").preview_of(bpy.context.scene)
    yield from window.until(lambda: preview.eye)
    yield from settled(window)
    window.look((-40, -90, 45), (60, 60, 0))
    yield from window.until(lambda: not preview.has_view_moved(bpy.context.scene))
    yield from window.screenshot("scatter-large")

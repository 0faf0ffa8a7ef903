import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

ops = bpy.ops.fieldwalk


def select(window, obj):
    window.addon("core.scene").select_only(bpy.context, obj)


def look_at(window, obj, eye, aim=(0, 0, 0)):
    window.look(obj.location + Vector(eye), obj.location + Vector(aim))


def instance_count():
    return sum(item.is_instance for item in bpy.context.evaluated_depsgraph_get().object_instances)


def scenario(window):
    plants, buildings = window.addon("objects.scatter.ready.plants"), window.addon("demo.buildings")
    window.open_panels()
    with window.viewport():
        ops.new_level()
        window.space.shading.color_type = "VERTEX"
        ops.add_road(name="Lane", points=window.points((-60, -14), (0, -6), (60, 12)), width=5)
        for mesh in (plants.pine(), plants.boulder(), buildings.fence(), buildings.lamp()):
            source = window.place(mesh, 0, 300)
            source.hide_render = True
        tree = window.place(plants.broadleaf("Oak", 1, "#2f5a26", "#79a63c", "#5a4430"), 0, -70)
    yield from scatter_follows_its_curve(window)
    yield from markers_are_drawn(window)
    yield from a_box_is_dragged(window, tree)
    yield from lods_bake_in_the_background(window, tree)


def scatter_follows_its_curve(window):
    with window.viewport():
        ops.add_repeat(model="Lamp", curve="Lane", spacing=14)
        ops.add_repeat(
            model="Fence", mode="SPANS", points=window.points((-30, -40), (0, -34), (30, -38))
        )
        outline = window.points((-35, -28), (30, -25), (40, 30), (-30, 32))
        ops.add_scatter(name="Wood", model="Pine", points=outline, rule="ENGINE")
        ops.add_species(model="Boulder", weight=0.3)
    wood = bpy.context.object
    yield from window.until(lambda: instance_count() > 50)
    before = instance_count()
    wood.data.splines[0].bezier_points[2].co.x += 25
    yield from window.until(lambda: instance_count() > before)
    look_at(window, wood, (40, -105, 75), (32, -5, 0))
    yield from window.show_sidebar("FIELDWALK_PT_scatter")
    yield from window.screenshot("props-engine-scatter")

    # Nothing may keep waking itself up.
    timer = window.addon("objects.instances.preview").timer
    for _ in range(3):
        yield from window.frames(1)
        assert not timer.is_started
    select(window, bpy.data.objects["Repeat.001"])
    look_at(window, wood, (-14, -52, 9), (2, -34, 3))
    yield from window.show_sidebar("FIELDWALK_PT_repeat")
    yield from window.screenshot("props-repeat")


def markers_are_drawn(window):
    with window.viewport():
        ops.add_volume(shape="CYLINDER", location=(-36, -70, 2), size=(5, 5, 5))
        ops.add_marker(kind="chest", model="Boulder", location=(-44, -72, 0))
    marker = bpy.context.object
    marker["gold"] = 25
    look_at(window, marker, (6, -17, 9), (6, 0, 0))
    yield from window.show_sidebar("FIELDWALK_PT_item")
    yield from window.screenshot("props-marker")


def a_box_is_dragged(window, tree):
    select(window, tree)
    with window.viewport():
        ops.find_collision()
    yield from window.show_sidebar("FIELDWALK_PT_model")
    yield from window.screenshot("props-automatic")
    with window.viewport():
        ops.add_collision_box(center=(0, 0, 1.25), size=(1.2, 1.2, 2.5))
    look_at(window, tree, (4, -13, 4), (1.5, 0, 3))
    yield from window.show_sidebar("FIELDWALK_PT_prop", "FIELDWALK_PT_model")
    yield from window.screenshot("props-collision")
    region = window.region()
    x, y = location_3d_to_region_2d(region, region.data, tree.location + Vector((0.6, 0, 1.25)))
    for step in (14, 15):
        window.move_to(region.x + x + step, region.y + y)
        yield from window.frames(1)
    window.event("LEFTMOUSE", "PRESS")
    for step in (30, 60):
        window.move_to(region.x + x + step, region.y + y)
        yield from window.frames(1)
    window.event("LEFTMOUSE", "RELEASE")
    yield from window.frames(1)
    (box,) = tree.data.fieldwalk_model.boxes
    assert box.size.x > 1.5, box.size
    assert abs(box.center.x - box.size.x / 2 + 0.6) < 1e-4


def lods_bake_in_the_background(window, tree):
    status = window.addon("models.lod.status")
    name = tree.name
    with window.viewport():
        assert ops.generate_lods("INVOKE_DEFAULT", True, quality="FAST") == {"RUNNING_MODAL"}
    yield from window.until(lambda: not window.running_job)
    assert tree.data.fieldwalk_model.atlas
    with window.viewport():
        ops.generate_lods("EXEC_DEFAULT", True, scope="SCENE", quality="FAST", auto=False)
    window.start(ops.bake_lods)
    yield from window.hold_job("Baking")
    yield from window.tap("ESC")
    yield from window.until(lambda: not window.running_job)

    # Undo frees every data-block while the bake runs.
    with window.viewport():
        bpy.ops.ed.undo_push(message="Before")
        bpy.data.objects["Pine"].location.x += 1
        bpy.ops.ed.undo_push(message="Move")
    window.start(ops.bake_lods)
    release = yield from window.hold_job("Baking")
    with window.viewport():
        bpy.ops.ed.undo()
    release()
    yield from window.until(lambda: not window.running_job)
    tree = bpy.data.objects[name]

    def lods():
        return status.of_active(bpy.context).lods

    yield from window.until(lambda: lods() and not any(lod.is_stale for lod in lods()))
    assert bpy.context.object == tree
    assert len(bpy.data.scenes) == 1
    tree.data.fieldwalk_model.collision = "NONE"
    look_at(window, tree, (15, -36, 9), (16, 0, 2))
    with window.viewport():
        ops.show_lod("INVOKE_DEFAULT", side_by_side=True)
    yield from window.until(lambda: not window.running_job)
    assert len(bpy.data.collections["Shown Levels"].objects) == len(lods())
    tree.data.fieldwalk_model.active_level = len(lods()) - 1
    yield from window.show_sidebar("FIELDWALK_PT_model", "FIELDWALK_PT_optimise")
    yield from window.screenshot("props-levels")
    assert lods()[-1].baked.atlas
    tree.data.fieldwalk_model.levels[0].ratio = 0.7
    stale = [True] + [False] * (len(lods()) - 1)
    yield from window.until(lambda: [lod.is_stale for lod in lods()] == stale)

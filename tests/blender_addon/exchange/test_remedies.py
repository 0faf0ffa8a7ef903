"""Each button makes its problem go."""

import bpy
import pytest

from blender_addon.exchange.problems.remedies import remedy_for
from engine_runtime import cures
from tests.support.scenes.movers import block, slid

ops = bpy.ops.fieldwalk


def road(preset="ROAD", y=20, **settings):
    ops.add_road(preset=preset, points=[{"name": "", "co": (x, y, 0)} for x in (-30, 30)])
    for name, value in settings.items():
        setattr(bpy.context.object.fieldwalk_road, name, value)
    return bpy.context.object


def no_spawn(_scene):
    bpy.data.objects.remove(bpy.data.objects["Spawn"])


def spawn_in_a_wall(_scene):
    block("Wall", (-0.2, -2, -9), (0.2, 2, 9))


def spawn_over_nothing(scene):
    scene.fieldwalk_terrain.use_terrain = False
    block("Floor", (5, 5, -1), (25, 25, 0))


def spawn_beyond_the_terrain(_scene):
    bpy.data.objects["Spawn"].location.x = 400


def road_without_terrain(scene):
    spawn_over_nothing(scene)
    bpy.data.objects.remove(bpy.data.objects["Spawn"])
    road()


def five_narrow_roads(_scene):
    for y in range(5):
        road(y=12 * y - 24, width=1 + y / 10)


def narrow_road_on_wide_land(scene):
    terrain = scene.fieldwalk_terrain
    terrain.width, terrain.depth, terrain.cell_size = 4000, 4000, 40
    road(width=1)


def road_too_fine_for_the_sculpt(scene):
    curve = road(height_mode="CURVE", max_grade=100).data.splines[0]
    curve.bezier_points.add(1)
    for point, place in zip(curve.bezier_points, [(-15, 0, 0), (2, 0, 3), (15, 0, 0)], strict=True):
        point.co, point.handle_left_type, point.handle_right_type = place, "AUTO", "AUTO"
    scene.fieldwalk_terrain.sculpt_cell_size = 4


def river_uphill(_scene):
    road("RIVER", height_mode="GROUND", smoothing=0)


def tilt_without_carving(_scene):
    road(use_carve=False).data.splines[0].bezier_points[0].tilt = 0.2


def material_without_surface(_scene):
    road("TRAIL")
    ops.set_road_material(material="gravel")


def hole_among_boxes(scene):
    scene.fieldwalk_collision.kind = "BOXES"
    ops.add_region(hole=True, location=(20, 0, 0))


def lamp_left_out(scene):
    scene.fieldwalk_lighting.source = "SUN_AND_SKY"
    bpy.ops.object.light_add(type="POINT")


def engine_rule_without_curve(_scene):
    ops.add_scatter(mix="ROCKS", area="TERRAIN")
    bpy.context.object.fieldwalk_scatter.rule = "ENGINE"


def old_keyframes(scene):
    scene.fieldwalk.data_version = 1
    for x in (10, 20):
        slid(block("Lift", (x, 0, 0), (x + 1, 1, 1)), (0, 0, 2))


def rendered_cutters(_scene):
    wall = block("Wall", (10, -5, 0), (11, 5, 3))
    for y in (-3, 2):
        cutter = wall.modifiers.new("Door", "BOOLEAN").object = block(
            "Cut", (9, y, 0), (12, y + 1, 2)
        )
        cutter.display_type = "WIRE"


FAULTS = {
    no_spawn: "Add Spawn",
    spawn_in_a_wall: "Move the Spawn",
    spawn_over_nothing: "Move the Spawn",
    spawn_beyond_the_terrain: "Move the Spawn",
    road_without_terrain: "Add Terrain",
    five_narrow_roads: "Use Cells of 0.5 m",
    narrow_road_on_wide_land: "Widen to 80 m",
    road_too_fine_for_the_sculpt: "Use Sculpt Cells of 2 m",
    river_uphill: "Run It Downhill",
    tilt_without_carving: "Carve the Ground",
    material_without_surface: "Draw Its Surface",
    hole_among_boxes: "Collide with Meshes",
    lamp_left_out: "Use the Scene's Light",
    engine_rule_without_curve: "Use Fieldwalk's Rule",
    old_keyframes: "Play Its Keyframes",
    rendered_cutters: "Disable in Renders",
}


def buttons():
    ops.check_level()
    rows = bpy.context.window_manager.fieldwalk_problems.rows
    return [(remedy := remedy_for(row.cure)) and remedy.label for row in rows]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda it: it.__name__)
def test_one_click_cures_it_for_every_object(level_scene, fault):
    level_scene.fieldwalk_terrain.width = level_scene.fieldwalk_terrain.depth = 80
    fault(level_scene)
    shown = buttons()
    assert ops.cure_problem(index=shown.index(FAULTS[fault])) == {"FINISHED"}
    assert len(bpy.context.window_manager.fieldwalk_problems.rows) == len(shown) - 1
    assert FAULTS[fault] not in buttons()


def test_every_plain_cure_has_a_button_and_any_other_is_refused(level_scene):
    assert all(remedy_for(text.format(2.5)) for name, text in vars(cures).items() if name.isupper())
    ops.add_zone()
    assert buttons() == [None]
    with pytest.raises(RuntimeError, match="has no button"):
        ops.cure_problem(index=0)

"""Drop to Ground, repeats along curves, and collision boxes."""

import bpy
import numpy as np
import pytest

from blender_addon.core.conversion import read_scene
from blender_addon.ground import current
from engine_runtime.ground.ground import Ground
from engine_runtime.world import World
from tests.support.scenes.props import add, imported, linked_copy, points, select


def clearances(level):
    x, y, z = level.placements.positions.T
    return y - Ground.of(level).heights(x, z)


def test_drop_to_ground_by_lowest_point_origin_and_slope(level_scene):
    crate = add("cube", "Crate", (40, 30, 80))
    crate.scale.z = 2
    bpy.ops.fieldwalk.drop_to_ground(contact="BASE")
    assert clearances(read_scene(level_scene).level) == pytest.approx([2], abs=1e-3)
    bpy.ops.fieldwalk.drop_to_ground(contact="ORIGIN", offset=-0.25, align=True)
    level = read_scene(level_scene).level
    assert clearances(level) == pytest.approx([-0.25], abs=1e-3)
    assert level.placements.bases[0, :, 1] / 2 == pytest.approx(
        Ground.of(level).normal(40, -30), abs=1e-4
    )


def test_a_prop_stays_on_the_ground_with_its_children(level_scene):
    crate = add("cube", "Crate", (40, 30, 80))
    bpy.ops.fieldwalk.drop_to_ground(stay=True)
    add("cone", "Lid", (0, 0, 2)).parent = crate
    before = crate.location.z
    level_scene.fieldwalk_terrain.base_height += 7
    loaded = read_scene(level_scene)
    assert clearances(loaded.level) == pytest.approx([1, 3], abs=1e-3)
    current.refresh(level_scene)
    assert crate.location.z == pytest.approx(before + 7, abs=1e-3)

    crate.location.x = -50
    bpy.context.view_layer.update()
    assert crate.location.z == pytest.approx(Ground.of(loaded.level).height(-50, -30) + 1, abs=1e-3)
    loaded = read_scene(level_scene)
    assert imported(loaded).level == loaded.level
    assert bpy.data.objects["Crate"].fieldwalk_prop.on_ground


@pytest.mark.parametrize(("axis", "end"), [(0, [3, 0, 0]), (1, [0, 0, -3])])
def test_fence_panels_meet_end_to_end_on_the_ground(level_scene, axis, end):
    panel = add("cube", "Panel", size=1)
    for vertex in panel.data.vertices:
        vertex.co[axis] = (vertex.co[axis] + 0.5) * 3  # Its origin is at its start.
    panel.hide_render = True
    bpy.ops.fieldwalk.add_repeat(
        name="Fence", model="Panel", mode="SPANS", points=points((0, 0), (20, 9), (41, 0))
    )
    loaded = read_scene(level_scene)
    placed = loaded.level.placements
    assert 14 <= len(placed) <= 16
    assert (placed.positions + placed.bases @ end)[:-1] == pytest.approx(
        placed.positions[1:], abs=1e-3
    )
    assert clearances(loaded.level) == pytest.approx(0, abs=1e-3)
    assert imported(loaded).level == loaded.level
    assert bpy.data.objects["Fence"].fieldwalk.role == "repeat"


def test_lamps_line_both_sides_of_a_road_and_follow_it(level_scene):
    lamp = add("cube", "Lamp")
    lamp.hide_render = True
    bpy.ops.fieldwalk.add_road(name="Street", points=points((0, 0), (40, 0)), width=6)
    select(lamp, road := bpy.context.object)
    bpy.ops.fieldwalk.add_repeat(both_sides=True)
    placed = read_scene(level_scene).level.placements
    assert placed.positions[:, 2].tolist() == [3.8] * 5 + [-3.8] * 5
    assert placed.bases[:, 0, 0].tolist() == [1] * 5 + [-1] * 5
    road.location.y = 10
    loaded = read_scene(level_scene)
    assert loaded.level.placements.positions[0, 2] == -6.2
    assert imported(loaded).level == loaded.level
    bpy.data.objects.remove(bpy.data.objects["Street"])
    assert "no curve to follow" in read_scene(bpy.context.scene).problems[0].cause


@pytest.mark.usefixtures("box_level")
def test_collision_is_shared_by_every_placement(level_scene):
    tree = add("cone", "Tree", (10, 0, 0))
    twin = linked_copy(tree, "Twin", (20, 0, 0))
    twin.scale, twin.data = (2, 2, 2), tree.data.copy()
    select(tree)
    bpy.ops.fieldwalk.set_collision(mode="NONE")
    level = read_scene(level_scene).level
    assert (list(level.models), level.collision) == (["tree"], {})

    twin.data = tree.data
    bpy.ops.fieldwalk.add_collision_box(center=(0, 1, 0), size=(0.5, 0.5, 2))
    loaded = read_scene(level_scene)
    boxes = World(loaded.level, loaded.assets).solids.near(15, 0, 10)
    assert np.array([box[2:] for box in boxes]).tolist() == [
        [9.75, -1, -1.25, 10.25, 1, -0.75],
        [19.5, -2, -2.5, 20.5, 2, -1.5],
    ]
    assert imported(loaded).level == loaded.level
    assert len(bpy.data.objects["Twin"].data.fieldwalk_model.boxes) == 1


def test_a_box_fits_the_vertices_selected_in_edit_mode(level_scene):
    cube = add("cube", "Gate")
    for vertex in cube.data.vertices:
        vertex.select = vertex.co.x > 0
    for item in (*cube.data.edges, *cube.data.polygons):
        item.select = False
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.fieldwalk.add_collision_box()
    (box,) = cube.data.fieldwalk_model.boxes
    assert (box.center[:], box.size[:]) == ((1, 0, 0), (0, 2, 2))
    bpy.ops.fieldwalk.remove_collision_box()
    assert not cube.data.fieldwalk_model.boxes

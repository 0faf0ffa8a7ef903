"""Collision that is asked for: by a mode, a name or a rigid body. And its way through import."""

import math

import bpy
import numpy as np
import pytest

from blender_addon.collision.panels import summary
from blender_addon.core.conversion import read_scene
from blender_addon.core.scene import DATA_VERSION
from tests.support.scenes.props import (
    add,
    document,
    gather,
    imported,
    instance,
    linked_copy,
    select,
)
from tests.support.scenes.solids import bounds, quad, sheets, solid_corners, volume

pytestmark = pytest.mark.usefixtures("empty_scene")


def read():
    loaded = read_scene(bpy.context.scene)
    assert loaded.problems == ()
    return loaded


def rigid(obj, shape=None):
    select(obj)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    if shape:
        obj.rigid_body.collision_shape = shape
    return obj


def test_a_plain_scene_collides_by_meshes_and_reading_stores_nothing(empty_scene):
    empty_scene.unit_settings.scale_length = 0.5
    add("cube", "Crate", (2, 4, 6))
    assert read().level.mesh_collision.slope_limit == 45
    assert bounds(solid_corners()["crate"]) == [[0.5, 1.5, 2.5], [1.5, 2.5, 3.5]]
    assert not empty_scene.fieldwalk_collision.is_property_set("kind")


def test_a_mirrored_part_still_faces_outwards(empty_scene):
    group = gather("Group", add("cube", "A"), mirrored := add("cube", "B", (5, 0, 0)))
    mirrored.scale.x, group.fieldwalk_model.is_whole = -1, True
    instance(group, "Pair")
    assert volume(solid_corners()["pair"]) == pytest.approx(16)


def test_convex_fills_dents_and_takes_flat_and_degenerate_meshes():
    add("torus", "Ring")
    sheets("Flat", [quad((x, 0, 0), turn=(0.5, 0, 0)) for x in (0, 3)])
    sheets("Line", [quad((0, 0, 0), (1, 0))])
    sheets("Point", [quad((0, 0, 0), (0, 0))])
    select(*bpy.data.objects)
    bpy.ops.fieldwalk.set_collision(mode="CONVEX")
    found = solid_corners()
    assert sorted(found) == ["flat", "ring"]
    sides = np.diff(found["flat"], axis=1)
    assert np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).sum() / 2 == pytest.approx(4)
    exact = np.pi * 0.5 + np.pi * 0.25**2 / 2 * 2 * np.pi * (1 + 1 / (3 * np.pi))
    assert volume(found["ring"]) == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (None, 16 / 3),
        ("MESH", 16 / 3),
        ("BOX", 16),
        ("SPHERE", 32 / 3 * np.pi),
        ("CAPSULE", 10 / 3 * np.pi),
        ("CYLINDER", 4 * np.pi),
        ("CONE", 4 / 3 * np.pi),
    ],
)
def test_a_rigid_body_gives_its_shape(shape, expected):
    pyramid = add(
        "cone", "Pyramid", vertices=4, radius1=math.sqrt(2), depth=4, rotation=(0, 0, np.pi / 4)
    )
    bpy.ops.object.transform_apply()
    rigid(pyramid, shape)
    assert volume(solid_corners()["pyramid"]) == pytest.approx(expected, rel=0.04)


def test_a_rigid_bodys_default_is_a_hull_and_a_setting_wins():
    ring = add("torus", "Ring")
    linked_copy(ring, "Plain", (0, 0, 0))
    rigid(ring)
    found = solid_corners()
    assert volume(found["ring"]) > 1.5 * volume(found["plain"])
    assert "By its rigid body: Convex Hull" in summary(bpy.context)
    ring.data.fieldwalk_model.collision = "MESH"
    assert len(solid_corners()["ring"]) == len(found["plain"])


def test_a_compound_body_is_its_children():
    parent, child = rigid(add("cube", "Table"), "COMPOUND"), rigid(add("cone", "Leg"), "BOX")
    child.parent = parent
    assert {key: volume(it) for key, it in solid_corners().items()} == {"leg": pytest.approx(8)}


@pytest.mark.parametrize(
    "name", ["UCX_Wall_01", "UBX_Wall.001", "Wall-colonly", "Wall_convcolonly.002"]
)
def test_a_collider_that_names_an_object_stands_for_every_placement(name):
    wall = add("monkey", "Wall", (10, 0, 0))
    linked_copy(wall, "Copy", (20, 0, 0))
    add("cube", name, (10, 0, 1)).hide_render = True
    level = read().level
    assert (list(level.models), len(level.mesh_collision.placements)) == (["wall"], 0)
    assert sorted(level.names) == ["copy", "wall"]
    found = {key: bounds(corners) for key, corners in solid_corners().items()}
    assert found == {"wall": [[9, -1, 0], [11, 1, 2]], "copy": [[19, -1, 0], [21, 1, 2]]}
    wall.data.fieldwalk_model.collision = "NONE"
    assert solid_corners() == {}


def test_copy_numbers_go_by_where_a_collider_stands():
    add("cube", "Wall", size=4)
    add("monkey", "Wall", (10, 0, 0))
    for x in (-1, 1, 10):
        add("cube", "UCX_Wall", (x, 0, 0), size=1)
    found = {key: len(corners) for key, corners in solid_corners().items()}
    assert found == {"wall": 24, "wall-001": 12}


def test_a_species_is_drawn_without_its_collider_and_collides_by_it(level_scene):
    tree, trunk = add("monkey", "Tree"), add("cube", "UCX_Tree", size=0.2)
    trunk.parent, tree.hide_render, trunk.hide_render = tree, True, True
    select(tree)
    bpy.ops.fieldwalk.add_scatter()
    loaded = read()
    assert len(document(loaded, "tree").items("meshes")) == 1
    found = solid_corners(loaded)
    assert len(found) > 10
    assert {len(corners) for corners in found.values()} == {12}


def test_other_colliders_are_solid_where_they_stand_and_are_not_drawn():
    add("cube", "USP_Ball")
    add("plane", "Floor-col").hide_render = True
    add("torus", "Ring-convcol")
    inner = gather("Inner", add("cube", "Barrier-colonly", (1, 0, 0)))
    instance(gather("Outer", instance(inner, "Nested", (0, 10, 0))), "Yard", (0, 0, 100))
    loaded = read()
    assert list(loaded.level.models) == ["ring-convcol"]
    found = solid_corners(loaded)
    assert sorted(found) == ["floor-col", "ring-convcol", "usp-ball", "yard/0"]
    assert bounds(found["yard/0"]) == [[0, 9, 99], [2, 11, 101]]
    assert volume(found["usp-ball"]) == pytest.approx(4 / 3 * np.pi, rel=0.04)
    assert volume(found["ring-convcol"]) > 2


def test_the_colliders_of_a_hidden_kit_are_solid_only_where_its_pieces_are_placed(empty_scene):
    names = "Wall", "UCX_Wall", "Unused", "UCX_Unused", "Crate-col"
    empty_scene.collection.children.link(kit := gather("Kit", *(add("cube", it) for it in names)))
    kit.hide_render = True
    linked_copy(kit.objects["Wall"], "North", (5, 0, 0))
    linked_copy(kit.objects["Crate-col"], "Box", (9, 0, 0))
    assert sorted(solid_corners()) == ["box", "north"]


def test_a_version_1_level_keeps_its_boxes_until_one_click(empty_scene):
    empty_scene.fieldwalk.data_version = 1
    add("cube", "UCX_Wall")
    add("monkey", "Wall")
    add("cube", "Rigged", size=3).parent = bpy.data.objects.new(
        "Rig", bpy.data.armatures.new("Rig")
    )
    add("cone", "Cone").data.fieldwalk_model.collision = "CONVEX"
    level = read_scene(empty_scene).level
    assert (level.mesh_collision, sorted(level.collision)) == (None, ["cone", "ucx-wall", "wall"])
    assert "rigged" in level.models
    assert "so the model's box is used" in summary(bpy.context)
    bpy.ops.fieldwalk.use_mesh_collision()
    assert (empty_scene.fieldwalk.data_version, read().level.collision) == (DATA_VERSION, {})
    assert sorted(solid_corners()) == ["cone", "rigged", "wall"]


def test_import_brings_all_of_it_back_editable(level_scene):
    level_scene.fieldwalk_collision.slope_limit = math.radians(50)
    modes = "AUTO", "MESH", "CONVEX", "BOUNDS", "NONE"
    for number, mode in enumerate(modes):
        add("monkey", mode, size=number + 1).data.fieldwalk_model.collision = mode
    add("cone", "Wall", (9, 0, 0))
    add("cube", "UCX_Wall", (9, 0, 1), rotation=(0, 0, 1))
    rigid(add("cone", "Barrel", depth=3), "CYLINDER")
    add("torus", "UCX_Fence", (1.1, 2.2, 3.3), rotation=(0.3, 0.2, 0.1))
    add("plane", "Floor-col").hide_render = True
    house = gather("House", add("cube", "Barrier-colonly"), add("cube", "Hut", size=3))
    instance(house, "Home", (0, 20, 0))
    instance(gather("Trap", add("cube", "Pit-colonly", size=5)), "Trap")
    loaded = read()
    before = solid_corners(loaded)
    again = imported(loaded)
    assert again.level == loaded.level
    for mesh in loaded.level.mesh_collision.meshes.values():
        assert again.assets.read(mesh.url) == loaded.assets.read(mesh.url)
    assert [bpy.data.objects[mode].data.fieldwalk_model.collision for mode in modes] == [*modes]

    bpy.data.objects["wall (Model)-colonly"].location.z += 1
    bpy.data.objects["UCX_Fence"].location.z += 1
    after = solid_corners()
    for moved in ("wall", "ucx-fence"):
        assert np.allclose(bounds(after[moved] - (0, 0, 1)), bounds(before[moved]), atol=2e-3)


def test_a_level_of_boxes_imports_as_one(box_level):
    add("cube", "UCX_Crate")
    loaded = read()
    assert imported(loaded).level == loaded.level
    assert bpy.context.scene.fieldwalk_collision.kind == "BOXES"

import math
from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from bake.geometry.arrays import face_normals
from bake.gltf import bounds, placements, triangles_of
from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import read_scene
from blender_addon.core.space import Space
from engine_runtime.level import LoadedLevel
from engine_runtime.level.placements import Placements
from tests.support.scenes.props import (
    add,
    document,
    drawn_matrices,
    gather,
    imported,
    instance,
    linked_copy,
    paint,
    pick_instances,
)


def assert_placed_as_drawn(level, drawn):
    ours = Space().matrices(level.placements.positions, level.placements.bases)
    assert len(ours) == len(drawn)
    for _, matrix in drawn:
        assert np.abs(ours - matrix).max(axis=(1, 2)).min() < 1e-4


@pytest.mark.usefixtures("box_level")
def test_linked_and_equal_meshes_are_one_model(level_scene):
    crate = add("cube", "Crate", (1, 2, 3))
    linked_copy(crate, "Twin", (4, 0, 0))
    linked_copy(crate, "Full Copy", (8, 0, 0)).data = crate.data.copy()
    level = read_scene(level_scene).level
    assert list(level.models) == ["crate"]
    assert level.placements.ids == ("crate", "full-copy", "twin")
    assert level.placements.positions[0].tolist() == [1, 3, -2]
    config = level.models["crate"]
    assert (config.anchor, config.dims.corners) == ("origin", ((-1, -1, -1), (1, 1, 1)))
    assert level.collision["crate"][0].half_extents == (1, 1, 1)


def test_what_is_not_a_prop(level_scene):
    add("cube", "Hidden").hide_render = True
    for name in ("Excluded", "Unrendered"):
        level_scene.collection.children.link(gather(name, add("cube", name)))
    bpy.context.view_layer.layer_collection.children["Excluded"].exclude = True
    bpy.data.collections["Unrendered"].hide_render = True
    add("cube", "Oak")
    add("cone", "Oak_LOD1")
    assert read_scene(level_scene).level.placements.ids == ("oak",)


def test_a_prop_hidden_only_in_the_viewport_keeps_its_modifiers_and_place(level_scene, tmp_path):
    wall = add("cube", "Wall", (5, 0, 0))
    wall.modifiers.new("Row", "ARRAY").count = 3
    shown = read_scene(level_scene).level
    wall.hide_viewport = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    loaded = read_scene(open_blend(tmp_path / "a.blend"))
    assert loaded.level == shown
    assert bounds(document(loaded, "wall"))[1][0] == pytest.approx(5)
    assert len(bpy.data.scenes) == 1


def test_a_mirrored_duplicate_shares_its_model(level_scene):
    cube = add("cube", "Cube")
    paint(cube, "One Side").use_backface_culling = True
    linked_copy(cube, "Mirrored", (4, 0, 0)).scale.x = -1
    loaded = read_scene(level_scene)
    assert np.linalg.det(loaded.level.placements.bases).tolist() == [1, -1]

    # Inside one model, too, every face looks outward once its node's mirror is allowed for.
    kit = gather("Kit", cube, bpy.data.objects["Mirrored"])
    kit.fieldwalk_model.is_whole = True
    instance(kit, "Kit")
    model = document(read_scene(level_scene), "kit")
    for placed in placements(model):
        (primitive,) = model.json["meshes"][placed.mesh]["primitives"]
        points, triangles = (
            model.floats(primitive["attributes"]["POSITION"]),
            triangles_of(model, primitive),
        )
        assert (np.sum(face_normals(points, triangles) * points[triangles[:, 0]], axis=1) > 0).all()
    assert [round(np.linalg.det(it.matrices[0])) for it in placements(model)] == [1, -1]


@pytest.mark.usefixtures("box_level")
def test_unit_scale_gives_metres(level_scene):
    level_scene.unit_settings.scale_length = 0.01
    add("cube", "Crate", (100, 0, 50), size=100)
    loaded = read_scene(level_scene)
    assert loaded.level.placements.positions.tolist() == [[1, 0.5, 0]]
    assert np.array_equal(loaded.level.placements.bases[0], np.eye(3))
    assert bounds(document(loaded, "crate"))[1] == pytest.approx([0.5] * 3)
    assert loaded.level.collision["crate"][0].half_extents == (0.5, 0.5, 0.5)


def test_nested_linked_collections_stand_where_blender_draws_them(empty_scene, tmp_path):
    post = add("cube", "Post", (3, 1, 0))
    inner = gather("Inner", post, add("cone", "Cap", (3, 1, 2)))
    inner.instance_offset, inner.use_fake_user = (2, 1, 0), True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "kit.blend"))
    scene = start_empty_file()
    bpy.ops.fieldwalk.new_level()
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.collections = ["Inner"]
    nested = instance(wanted.collections[0], "Nested", (0, 5, 0))
    nested.rotation_euler, nested.scale = (0, 0, 0.6), (2, 1, 1)
    outer = gather("Outer", nested)
    outer.instance_offset = (0, 1, 0)
    top = instance(outer, "Top", (10, 20, 1))
    top.rotation_euler, top.scale = (0.2, 0, 1.1), (1, 3, 0.5)
    loaded = read_scene(scene)
    assert loaded.level.placements.ids == ("top/0", "top/1")
    assert sorted(loaded.level.models) == ["cap", "post"]
    assert_placed_as_drawn(loaded.level, drawn_matrices())
    assert imported(loaded).level == loaded.level


def test_sharing_follows_the_evaluated_mesh(level_scene):
    first = add("cube", "Block")
    second, third = (linked_copy(first, name, (x, 0, 0)) for name, x in (("B", 4), ("Row", 8)))
    for obj in (first, second):
        obj.modifiers.new("Bevel", "BEVEL")
    third.modifiers.new("Array", "ARRAY")
    assert sorted(read_scene(level_scene).level.models) == ["block", "row"]

    mirror = bpy.data.objects.new("Mirror", None)
    level_scene.collection.objects.link(mirror)
    for x in (12, 16):
        obj = linked_copy(third, f"Mirrored {x}", (x, 0, 0))
        obj.modifiers.clear()
        obj.modifiers.new("Mirror", "MIRROR").mirror_object = mirror
    assert len(read_scene(level_scene).level.models) == 4


def test_bevelled_copies_are_one_model_though_blender_varies_their_uvs(level_scene):
    statue = add("monkey", "Statue")
    statue.modifiers.new("Bevel", "BEVEL").segments = 3
    for number in range(6):
        linked_copy(statue, f"Copy {number}", (number, 0, 0))
    (before,) = read_scene(level_scene).level.models.values()
    statue.data.uv_layers[0].uv[0].vector.x += 0.001
    assert before not in read_scene(level_scene).level.models.values()


def test_geometry_nodes_picking_two_trees(level_scene):
    trees = gather("Trees", add("cone", "Fir", (9, 9, 9)), add("ico_sphere", "Oak"))
    pick_instances(add("grid", "Wood", (1, 2, 3), x_subdivisions=4, y_subdivisions=3), trees)
    loaded = read_scene(level_scene)
    assert list(loaded.level.models) == ["fir", "oak"]
    assert loaded.level.placements.ids == tuple(f"wood/{n}" for n in range(20))
    assert loaded.level.placements.models == ("fir", "oak") * 10
    assert_placed_as_drawn(loaded.level, drawn_matrices())
    assert imported(loaded).level == loaded.level


def test_a_mesh_that_also_makes_instances_comes_back_the_same(level_scene):
    meadow = add("grid", "Meadow", x_subdivisions=1, y_subdivisions=1)
    tree = pick_instances(meadow, gather("Plants", add("cone", "Fern")))
    join = tree.nodes.new("GeometryNodeJoinGeometry")
    for name in ("Group Input", "Instance on Points"):
        tree.links.new(tree.nodes[name].outputs[0], join.inputs[0])
    tree.links.new(join.outputs[0], tree.nodes["Group Output"].inputs[0])
    loaded = read_scene(level_scene)
    assert loaded.level.placements.ids == ("meadow", *(f"meadow/{n}" for n in range(4)))
    assert imported(loaded).level == loaded.level


def test_instancing_on_vertices_and_text(level_scene):
    holder = add("plane", "Holder", (2, 0, 0))
    holder.instance_type, holder.show_instancer_for_render = "VERTS", False
    add("cone", "Spike").parent = holder
    level = read_scene(level_scene).level
    assert level.placements.models == ("spike",) * 4
    assert_placed_as_drawn(level, drawn_matrices())
    bpy.ops.object.text_add()
    assert document(read_scene(level_scene), "text").items("meshes")


def test_a_collection_in_the_scene_can_be_one_model(level_scene):
    house = gather("House", add("cube", "Walls", (10, 0, 1)), add("cone", "Roof", (10, 0, 3)))
    level_scene.collection.children.link(house)
    house.instance_offset, house.fieldwalk_model.is_whole = (10, 0, 0), True
    instance(house, "Second", (30, 0, 0))
    level = read_scene(level_scene).level
    assert level.placements.models == ("house", "house")
    assert level.placements.positions.tolist() == [[10, 0, 0], [30, 0, 0]]
    assert level.models["house"].dims.corners == ((-1, 0, -1), (1, 4, 1))


def test_ids_follow_the_object_not_the_name(level_scene, tmp_path):
    first = add("cube", "Gate", (1, 0, 0))
    bpy.data.objects["Spawn"]["faces"] = first
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    first.name = "Old Gate"
    add("cone", "Gate", (9, 0, 0))
    level = read_scene(level_scene).level
    assert level.placements.positions[level.placements.ids.index("gate"), 0] == 1
    assert level.spawn.meta == {"faces": "gate"}
    assert level.names["gate"] == "Old Gate"


def test_a_bad_transform_is_reported_and_the_rest_is_read(level_scene):
    add("cube", "Far").location.x = 3e9
    add("cone", "Broken").data.vertices[0].co.x = math.nan
    add("cube", "Good")
    loaded = read_scene(level_scene)
    assert loaded.level.placements.ids == ("good",)
    assert [(p.place, p.severity) for p in loaded.problems] == [
        ("Broken", "error"),
        ("Far", "error"),
    ]


def test_any_transform_survives_import(level_scene):
    rng, rock = np.random.default_rng(3), add("ico_sphere", "Rock")
    for number in range(40):
        obj = linked_copy(rock, f"Rock {number}", rng.uniform(-3000, 3000, 3))
        obj.rotation_euler, obj.scale = rng.uniform(-4, 4, 3), rng.uniform(-3, 9, 3)
    sheared = linked_copy(rock, "Sheared", (1, 1, 1))
    sheared.parent, sheared.matrix_parent_inverse = rock, Matrix.Shear("XY", 4, (0.5, 0.2))
    loaded = read_scene(level_scene)
    assert imported(loaded).level == loaded.level
    assert_placed_as_drawn(
        loaded.level, drawn_matrices(lambda item: "Model" not in item.object.name)
    )


def test_foreign_placements_keep_their_digits_ids_and_keys_until_moved(level_scene):
    add("cube", "Crate")
    loaded = read_scene(level_scene)
    rows = [{"id": "a/7", "model": "crate", "position": [math.pi, 0, 0], "loot": [1, None]}]
    foreign = Placements.from_rows(rows, "$")
    again = imported(LoadedLevel(replace(loaded.level, placements=foreign), loaded.assets))
    assert again.level.placements == foreign
    bpy.data.collections["Props"].objects[0].location.x = 5
    (row,) = read_scene(bpy.context.scene).level.placements.to_rows()
    assert row == rows[0] | {"position": [5, 0, 0]}

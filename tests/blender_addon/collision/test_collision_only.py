import bpy
import pytest

from blender_addon.core.reading import Reading
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.scene.collision_names import is_collision_only
from blender_addon.models.scene.traversal import Traversal
from blender_addon.objects.props.conversion.reading import placed_objects
from tests.support.scenes.props import add, gather, instance, linked_copy


@pytest.fixture
def traversal(empty_scene):
    with Traversal(empty_scene, bpy.context.evaluated_depsgraph_get(), True) as traversal:
        yield traversal


def test_the_names_of_collision_meshes(empty_scene):
    obj = add("cube", "Mesh")
    named = ["UCX_Wall_01", "ubx_a", "A-colonly", "A_ConvColOnly.001", "A$colonly2"]
    for name in [*named, "Wall-col", "colonly", "My_UCX_Wall", "A-colonly-b"]:
        obj.name = name
        assert is_collision_only(obj) == (name in named), name
    obj.data.name = "Stairs-colonly"
    assert is_collision_only(obj)


def test_hidden_colliders_are_found_unless_they_are_excluded(empty_scene, traversal):
    add("cube", "UCX_Hidden").hide_render = True
    for name in ("Unrendered", "Excluded"):
        group = gather(name, add("cube", f"UCX_{name}"), add("cube", name))
        empty_scene.collection.children.link(group)
    bpy.data.collections["Unrendered"].hide_render = True
    bpy.context.view_layer.layer_collection.children["Excluded"].exclude = True
    kit = gather("Kit", add("cube", "Wall"))
    kit.children.link(inner := gather("Inner", add("cone", "UCX_Wall"), add("cone", "Draft")))
    inner.hide_render = True
    instance(kit, "House")
    reading = Reading(empty_scene)
    catalog_of(reading).traversal = traversal
    shapes = [shape for _, drawn, _ in placed_objects(reading) for shape in drawn.shapes]
    found = {shape.named_by.name: shape.is_collision_only for shape in shapes}
    assert found == {"Wall": False, "UCX_Wall": True, "UCX_Hidden": True, "UCX_Unrendered": True}


def test_a_whole_model_keeps_its_colliders_apart(empty_scene, traversal):
    wall, collider = add("cube", "Wall"), add("cone", "UCX_Wall", (0, 0, 3))
    with Traversal(empty_scene, traversal.depsgraph) as plain:
        alone = plain.whole(wall).digest
    collider.parent, collider.hide_render = wall, True
    shape = traversal.whole(wall)
    assert shape.digest == alone
    assert [(piece.obj, at[2, 3]) for piece, at in shape.collision_parts] == [(collider, 3)]


def test_linked_duplicates_share_a_mesh_but_keep_their_objects(traversal):
    crate = add("cube", "Crate")
    twin = linked_copy(crate, "Twin", (3, 0, 0))
    (first,), (second,) = traversal.drawn(crate).shapes, traversal.drawn(twin).shapes
    assert (second.named_by, second.parts[0].piece.obj) == (twin, twin)
    assert second.parts[0].piece.positions is first.parts[0].piece.positions
    assert second.bounds is first.bounds

"""View layers, what the camera does not see, render resolutions and missing UV maps."""

import sys

import bpy
import numpy as np
import pytest

from bake.gltf import read_bytes
from blender_addon.core.conversion import read_scene
from engine_runtime.errors import InputError
from tests.support.file_state import changes, file_state
from tests.support.full_disk import room_for
from tests.support.outside import validator_errors
from tests.support.rendered import emit, exported_meshes, rendered_meshes, unmatched
from tests.support.scenes.props import add, gather, instance, paint, saved_image


def read(scene):
    loaded = read_scene(scene)
    return set(loaded.level.placements.ids), {it.place: it.cause for it in loaded.problems}


def layer_of(name, *objects):
    bpy.context.scene.collection.children.link(gather(name, *objects))
    return bpy.context.view_layer.layer_collection.children[name]


def test_a_rendered_view_layer_is_read_and_the_others_are_named(level_scene):
    add("cube", "Wall")
    add("cube", "Tower").modifiers.new("Floors", "ARRAY")
    towers = layer_of("Towers", bpy.data.objects["Tower"])
    working, _ = bpy.context.view_layer, level_scene.view_layers.new("Final")
    towers.exclude = True
    ids, found = read(level_scene)
    assert ids == {"wall"} and list(found) == ["Tower"] and '"Final" renders it' in found["Tower"]
    working.use = False
    assert read(level_scene) == ({"wall", "tower"}, {})
    loaded = read_scene(level_scene)
    assert sorted(np.ptp(it[:, 0]) for it in exported_meshes(loaded)) == [2, 4]
    assert bpy.context.view_layer == working
    level_scene.render.use_single_layer = True
    assert read(level_scene) == ({"wall"}, {})
    level_scene.render.use_single_layer, level_scene.fieldwalk.data_version = False, 1
    assert read(level_scene) == (ids, found)


@pytest.mark.parametrize(
    "switch", ["visible_camera", "is_holdout", "is_shadow_catcher", "holdout", "indirect_only"]
)
def test_what_the_camera_does_not_see_is_left_out(level_scene, switch):
    wall = add("cube", "Wall")
    unseen = [add("cube", name, (1, 1, 1)) for name in ("Cutter", "Mask", "Mat", "Rail-colonly")]
    wall.modifiers.new("Hole", "BOOLEAN").object = unseen[0]
    layer = layer_of("Helpers", *unseen)
    for owner in [layer] if hasattr(layer, switch) else unseen:
        setattr(owner, switch, not getattr(owner, switch))
    ids, found = read(level_scene)
    assert ids == {"wall"} and list(found) == ["Mask"] and found["Mask"].endswith('for "Mat"')
    assert len(read_scene(level_scene).level.mesh_collision.placements) == 1
    level_scene.fieldwalk.data_version = 1
    ids, found = read(level_scene)
    assert (len(ids), found) == (5, {})


def test_unseen_objects_are_left_out_of_instances_and_models(level_scene):
    wall, cutter, speck = add("cube", "Wall"), add("cone", "Cutter", (1, 1, 1)), add("cone", "Dust")
    wall.modifiers.new("Hole", "BOOLEAN").object = cutter
    cutter.visible_camera = speck.visible_camera = False
    instance(gather("Kit", wall, cutter), "House")
    emit(add("plane", "Floor"), gather("Specks", speck))
    ids, found = read(level_scene)
    assert (ids, list(found)) == ({"house/0", "floor"}, ["Dust"])
    bpy.ops.fieldwalk.group_model(collection="Kit")
    assert len(exported_meshes(read_scene(level_scene))) == 2


def simplified(scene):
    modifier = add("cube", "Shape").modifiers.new("Smooth", "SUBSURF")
    modifier.levels = modifier.render_levels = 2
    scene.render.use_simplify, scene.render.simplify_subdivision = True, 0


def ring(_):
    bpy.ops.curve.primitive_bezier_circle_add(rotation=(0, 0, 0.7))
    curve = bpy.context.object.data
    curve.bevel_depth, curve.resolution_u, curve.render_resolution_u = 0.3, 1, 12


def lettering(_):
    bpy.ops.object.text_add()
    bpy.context.object.data.resolution_u, bpy.context.object.data.render_resolution_u = 1, 4


def dome(_):
    bpy.ops.surface.primitive_nurbs_surface_sphere_add()
    bpy.context.object.data.render_resolution_v = 9


def balls(_):
    for x in (0, 2, 4):
        bpy.ops.object.metaball_add(location=(x, 0, 0))
        bpy.context.object.data.render_resolution = 0.3


def balls_never_updated(scene):
    balls(scene)
    for data in bpy.data.metaballs:
        data.resolution, data.update_method = 0.3, "NEVER"


def balls_partly_hidden(scene):
    balls(scene)
    bpy.data.objects["Mball.001"].hide_viewport = bpy.data.objects["Mball"].hide_render = True


@pytest.mark.parametrize(
    "build", [simplified, ring, lettering, dome, balls, balls_never_updated, balls_partly_hidden]
)
def test_shapes_have_their_render_resolution(empty_scene, build):
    build(empty_scene)
    bpy.context.view_layer.update()
    settings = [(it.resolution, it.update_method) for it in bpy.data.metaballs]
    before, loaded = file_state(), read_scene(empty_scene)
    ours = exported_meshes(loaded)
    assert [(it.resolution, it.update_method) for it in bpy.data.metaballs] == settings
    assert not loaded.problems and not changes(before, file_state())
    theirs = rendered_meshes(empty_scene)
    assert len(ours) == 1 and unmatched(ours, theirs) == ([], [])
    assert np.linalg.norm(theirs[0][:, None] - ours[0], axis=2).min(axis=1).max() < 1e-4
    empty_scene.fieldwalk.data_version = 1
    assert "follows the viewport" in str(read_scene(empty_scene).problems)


@pytest.mark.parametrize("is_character", [False, True])
@pytest.mark.parametrize("lack", ["removed", "remeshed", "misnamed"])
def test_a_texture_with_no_uv_map_is_exported_and_named(level_scene, tmp_path, lack, is_character):
    crate = add("cube", "Crate")
    tree = paint(crate, "Wood", image=saved_image(tmp_path / "a.png", (9, 9, 9))).node_tree
    texture = tree.nodes["Image Texture"]
    if lack == "remeshed":
        crate.modifiers.new("Voxels", "REMESH").voxel_size = 0.5
    elif lack == "misnamed":
        (source := tree.nodes.new("ShaderNodeUVMap")).uv_map = "Other"
        tree.links.new(source.outputs[0], texture.inputs[0])
    else:
        crate.data.uv_layers.remove(crate.data.uv_layers[0])
    if is_character:
        bpy.ops.fieldwalk.add_figure()
        crate.parent = bpy.context.object
    layers, loaded = crate.data.uv_layers.keys(), read_scene(level_scene)
    assert any(it.place == "Crate" and "no UV map" in it.cause for it in loaded.problems)
    (model,) = loaded.level.models.values()
    (tmp_path / "crate.glb").write_bytes(content := loaded.assets.read(model.url))
    assert not validator_errors(tmp_path / "crate.glb") and crate.data.uv_layers.keys() == layers
    file = read_bytes(content)
    parts = (part for mesh in file.items("meshes") for part in mesh["primitives"])
    ((part, material),) = (
        (part, it)
        for part in parts
        if (it := file.items("materials")[part["material"]])["name"] == "Wood"
    )
    number = material["pbrMetallicRoughness"]["baseColorTexture"].get("texCoord", 0)
    uvs = np.unique(file.floats(part["attributes"][f"TEXCOORD_{number}"]), axis=0).tolist()
    assert uvs == [[0, 1]]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_model_that_finds_no_room_says_so(level_scene, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("FIELDWALK_CACHE", str(tmp_path))  # Another test may have cached a ball.
    add("uv_sphere", "Ball")
    loaded = read_scene(level_scene)
    with pytest.raises(InputError, match=r"\(File too large\)\. Free some space"), room_for(2000):
        loaded.assets.read(loaded.level.models["ball"].url)
    assert "Traceback" not in capsys.readouterr().err

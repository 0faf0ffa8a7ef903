"""Faces, normals and tangents on their way into a GLB."""

import bpy
import numpy as np
import pytest
from mathutils import Vector

from blender_addon.core.conversion import read_scene
from blender_addon.core.space import blender_directions
from tests.support.outside import run_fieldwalk, validator_errors
from tests.support.scenes.props import add, document, gather, instance, paint


def primitive(scene):
    loaded = read_scene(scene)
    file = document(loaded, loaded.level.placements.models[0])
    return file, file.items("meshes")[0]["primitives"][0]


@pytest.mark.parametrize("scale", [(-1, 1, 1), (1, 1, 3), (2, -0.5, 1), (-2, -2, -2)])
def test_custom_normals_survive_a_baked_transform(empty_scene, scale):
    ball, tilt = add("uv_sphere", "Ball", segments=8, ring_count=4), np.array([0.3, 0.1, 0.2])
    ball.data.shade_smooth()
    ball.data.normals_split_custom_set_from_vertices(
        [(it.co + Vector(tilt)).normalized() for it in ball.data.vertices]
    )
    ball.scale = scale
    instance(kit := gather("Kit", ball), "Placed")
    kit.fieldwalk_model.is_whole = True
    file, found = primitive(empty_scene)
    positions, normals = (
        blender_directions(file.floats(found["attributes"][name]))
        for name in ("POSITION", "NORMAL")
    )
    wanted = (positions / scale + tilt) / scale
    assert normals == pytest.approx(wanted / np.linalg.norm(wanted, axis=1)[:, None], abs=2e-3)


def test_faces_that_share_all_their_vertices_are_exported(empty_scene):
    leaf = add("plane", "Leaf")
    leaf.data.clear_geometry()
    corners = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
    leaf.data.from_pydata(corners, [], [(0, 1, 2, 3), (3, 2, 1, 0)])
    file, found = primitive(empty_scene)
    indices = file.raw(found["indices"]).ravel()
    assert sorted(file.floats(found["attributes"]["NORMAL"])[indices, 1]) == [-1] * 6 + [1] * 6
    assert np.ptp(file.floats(found["attributes"]["POSITION"])[indices[6:]], axis=0).sum() == 2
    assert len(leaf.data.vertices) == 4


def test_anisotropy_is_valid_with_and_without_a_uv_map(empty_scene, tmp_path):
    for kind, has_uvs in (("cylinder", True), ("uv_sphere", True), ("cone", False)):
        tree = paint(obj := add(kind, kind, calc_uvs=has_uvs), kind).node_tree
        shader, tangent = tree.nodes["Principled BSDF"], tree.nodes.new("ShaderNodeTangent")
        shader.inputs["Anisotropic"].default_value, tangent.direction_type = 0.8, "UV_MAP"
        tree.links.new(tangent.outputs[0], shader.inputs["Tangent"])
        obj.scale.x = -2
    bpy.ops.fieldwalk.new_level()
    empty_scene.fieldwalk_terrain.width = empty_scene.fieldwalk_terrain.depth = 8
    bpy.ops.fieldwalk.generate_lods(scope="SCENE", ratios="0.5")
    loaded = read_scene(empty_scene)
    used = {it: document(loaded, it).json.get("extensionsUsed") for it in loaded.level.models}
    assert [it for it in used if not used[it]] == ["cone"]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert run_fieldwalk("export", tmp_path / "a.blend", "-o", tmp_path / "out").returncode == 0
    files = list((tmp_path / "out").rglob("*.glb"))
    assert len(files) >= 7
    assert validator_errors(*files) == {}

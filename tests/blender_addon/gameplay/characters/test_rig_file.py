import bpy
import pytest

from bake.gltf import read_bytes
from blender_addon.core.conversion import read_scene
from blender_addon.gameplay.characters import rig_file
from blender_addon.models.files.scene_assets import for_play
from tests.support.scenes.crowd_scene import flat_level

URL = "models/character-ann.glb"


@pytest.fixture
def cache(empty_scene, tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDWALK_CACHE", str(tmp_path / "cache"))
    flat_level().add_figure(name="Ann")
    return tmp_path / "cache"


def played():
    return for_play(read_scene(bpy.context.scene).assets).read(URL)


def entries(cache):
    return {path.name: path.stat().st_ino for path in cache.rglob("*.glb")}


def clips(content):
    return {clip["name"] for clip in read_bytes(content).items("animations")}


def test_play_takes_only_the_clips_that_it_needs(cache):
    bpy.data.objects["Ann"].fieldwalk_rig.one_shots.clear()
    assets = read_scene(bpy.context.scene).assets
    assert len(clips(assets.read(URL))) == 7
    assert clips(for_play(assets).read(URL)) == {"Idle", "Walk", "Run"}


def test_a_character_is_exported_once_until_it_is_edited(cache, monkeypatch):
    content, first = played(), entries(cache)
    monkeypatch.setattr(rig_file, "_SESSION", "after a restart")
    assert (played(), entries(cache), len(first)) == (content, first, 1)
    bpy.data.objects["Ann Body"].data.vertices[0].co.z -= 0.1
    assert played() != content


def move_a_key(_body):
    (bag,) = bpy.data.actions["Walk"].layers[0].strips[0].channelbags
    bag.fcurves[1].keyframe_points[1].co.y += 0.3


def move_a_bone(body):
    bpy.context.view_layer.objects.active = body.parent
    bpy.ops.object.mode_set(mode="EDIT")
    body.parent.data.edit_bones[-1].head.x += 0.1
    bpy.ops.object.mode_set(mode="OBJECT")


def paint_a_weight(body):
    body.vertex_groups[-1].add([0], 0.5, "REPLACE")


def change_a_material(body):
    body.data.materials[0].node_tree.nodes["Principled BSDF"].inputs["Metallic"].default_value = 0.7


@pytest.mark.parametrize("edit", [move_a_key, move_a_bone, paint_a_weight, change_a_material])
def test_an_edit_of_the_rig_or_a_clip_reaches_play(cache, edit):
    before = played()
    edit(bpy.data.objects["Ann Body"])
    assert played() != before


def test_one_that_reads_other_data_is_exported_again_after_a_restart(cache, monkeypatch):
    bpy.data.objects["Ann Body"].modifiers.new("Displace", "DISPLACE")
    assert (played(), len(entries(cache))) == (played(), 1)
    monkeypatch.setattr(rig_file, "_SESSION", "after a restart")
    played()
    assert len(entries(cache)) == 2


def test_one_with_geometry_nodes_does_not_fill_the_cache(cache):
    bpy.data.objects["Ann Body"].modifiers.new("Nodes", "NODES")
    assert "Idle" in clips(played())
    assert not entries(cache)


def test_a_character_plays_where_no_cache_can_be_written(cache):
    cache.write_text("A file in the folder's way")
    assert "Idle" in clips(played())

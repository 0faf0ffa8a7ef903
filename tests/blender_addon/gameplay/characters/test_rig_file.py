import bpy
import pytest

from bake.gltf import read_bytes
from blender_addon.core.conversion import read_scene
from blender_addon.core.jobs import finish
from blender_addon.exchange.preparing import detached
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


def test_play_takes_only_the_clips_that_it_needs_also_from_assets_that_were_read(cache):
    bpy.data.objects["Ann"].fieldwalk_rig.one_shots.clear()
    assets = finish(detached(read_scene(bpy.context.scene))).assets
    assert len(clips(assets.read(URL))) == 7
    assert clips(for_play(assets).read(URL)) == {"Idle", "Walk", "Run"}


def test_a_character_is_exported_once_until_it_is_edited(cache, monkeypatch):
    content, first = played(), entries(cache)
    monkeypatch.setattr(rig_file, "_SESSION", "after a restart")
    assert (played(), entries(cache), len(first)) == (content, first, 1)
    bpy.data.objects["Ann Body"].data.vertices[0].co.z -= 0.1
    assert played() != content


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

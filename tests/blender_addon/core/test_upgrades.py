"""A level of an older data version is upgraded, however it comes into the session."""

from pathlib import Path

import bpy
import pytest

import blender_addon
from blender_addon.blend_files import open_blend
from blender_addon.core.conversion import read_scene
from blender_addon.core.scene import is_version_1
from blender_addon.models.level_collision import collides_by_meshes

VERSION_1 = Path(__file__).parents[2] / "product" / "version-1" / "level.blend"

pytestmark = pytest.mark.usefixtures("empty_scene")


def test_opening_stores_the_boxes_that_version_1_implied():
    scene = open_blend(VERSION_1)
    assert scene.fieldwalk_collision.kind == "BOXES"
    assert not scene.fieldwalk_lods.follow_scale
    assert is_version_1(scene)


@pytest.fixture
def opened_while_disabled():
    blender_addon.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(VERSION_1), load_ui=False)
    yield bpy.context.scene
    blender_addon.register()


def test_enabling_upgrades_the_open_file(opened_while_disabled):
    blender_addon.register()
    assert not collides_by_meshes(opened_while_disabled)


def test_a_file_that_blender_hid_while_enabling_is_upgraded_before_it_is_read(
    opened_while_disabled,
):
    from _bpy_restrict_state import RestrictBlend

    with RestrictBlend():
        blender_addon.register()
    assert read_scene(opened_while_disabled).level.mesh_collision is None
    assert not collides_by_meshes(opened_while_disabled)


@pytest.mark.parametrize("link", [False, True])
def test_a_scene_from_another_file_is_upgraded_and_the_others_are_not(level_scene, link):
    with bpy.data.libraries.load(str(VERSION_1), link=link) as (stored, wanted):
        wanted.scenes = stored.scenes
    (old,) = filter(is_version_1, wanted.scenes)
    assert not collides_by_meshes(old)
    assert collides_by_meshes(level_scene)


def test_a_choice_made_since_stands(tmp_path):
    open_blend(VERSION_1).fieldwalk_collision.kind = "MESHES"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    scene = open_blend(tmp_path / "a.blend")
    assert is_version_1(scene) and collides_by_meshes(scene)

"""The meshes that show the ground while it is authored."""

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

import blender_addon
from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import read_scene
from blender_addon.core.feature import Feature
from blender_addon.core.space import Space
from blender_addon.ground import current, tracker
from blender_addon.ground.current import current_ground, refresh
from blender_addon.ground.preview import preview_collection
from exporters.gltf.surfaces import surfaces_glb
from tests.support.ground import add_road
from tests.support.surfaces import terrain_surface

ops = bpy.ops.fieldwalk


@pytest.fixture
def scene(level_scene):
    level_scene.fieldwalk_terrain.width, level_scene.fieldwalk_terrain.depth = 150, 60
    add_road([(-60, 0), (0, 8), (60, 0)])
    refresh(level_scene)
    return level_scene


def tiles(scene):
    return [obj for obj in preview_collection(scene).objects if "Terrain" in obj.name]


def column(mesh, name, key, size):
    values = np.empty(len(mesh.vertices) * size)
    mesh.attributes[name].data.foreach_get(key, values)
    return values.reshape(-1, size)


def assert_shows_the_rules(scene):
    refresh(scene)
    whole = terrain_surface(read_scene(scene).level.environment)
    assert len(tiles(scene)) == 2
    for tile in tiles(scene):
        points = Space().points(column(tile.data, "position", "vector", 3))
        index = np.rint((points[:, 2] + 30) * 151 + points[:, 0] + 75).astype(int)
        assert np.abs(points - whole.positions[index]).max() < 1e-5
        colours = column(tile.data, "Color", "color", 4)[:, :3]
        assert np.array_equal(colours, whole.colors[index])


def test_the_preview_follows_edits_and_tells_its_listeners(scene, monkeypatch):
    told = []
    monkeypatch.setattr(
        current, "features", [*current.features, Feature(on_ground_change=told.append)]
    )
    ground = current_ground(scene)
    bpy.data.objects["Sun"].location.x += 1
    refresh(scene)
    assert current_ground(scene) is ground and not told

    bpy.data.objects["Road"].data.splines[0].bezier_points[1].co.y = -10
    ops.add_region(location=(50, 0, 0))
    assert_shows_the_rules(scene)
    assert told == [scene] and current_ground(scene).is_on_road(0, 10)
    bpy.data.objects.remove(bpy.data.objects["Road"])
    assert_shows_the_rules(scene)
    assert len(preview_collection(scene).objects) == 2


def test_a_drag_reads_only_the_dragged_object(scene, monkeypatch):
    ops.add_region()
    refresh(scene)
    bpy.context.view_layer.update()
    monkeypatch.setattr(tracker.Tracker, "_scan", None)
    monkeypatch.setattr(tracker, "read_course", None)
    bpy.context.object.location.x = 40
    assert current_ground(scene).material_at(40, 0) == "sand"


def test_the_preview_is_not_selectable_and_not_saved(scene, tmp_path):
    bpy.ops.object.select_all(action="SELECT")
    assert {obj.fieldwalk.role for obj in bpy.context.selected_objects} <= {"", "road", "marker"}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert_shows_the_rules(scene)
    reopened = open_blend(tmp_path / "a.blend")
    assert not bpy.data.meshes and not bpy.data.materials
    assert_shows_the_rules(reopened)


def test_a_duplicated_road_is_a_second_road(scene):
    bpy.ops.object.duplicate()
    bpy.context.object.location.y = -20
    assert current_ground(scene).is_on_road(0, 12) and current_ground(scene).is_on_road(0, -8)


def test_the_preview_and_the_glb_use_the_same_diagonal(level_scene, tmp_path):
    terrain = level_scene.fieldwalk_terrain
    terrain.width = terrain.depth = terrain.cell_size = 10
    terrain.height = 0
    ops.add_pad(location=(5, 5, 4), radius=1, falloff=0, use_height=True)
    refresh(level_scene)
    glb = surfaces_glb([terrain_surface(read_scene(level_scene).level.environment)])
    (tmp_path / "terrain.glb").write_bytes(glb)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "terrain.glb"))
    for obj in (*tiles(level_scene), bpy.context.object):
        tree = BVHTree.FromObject(obj, bpy.context.evaluated_depsgraph_get())
        assert tree.ray_cast((0, 0, 9), (0, 0, -1))[0].z == pytest.approx(2)


def test_undo_or_deletion_leaves_no_stale_preview(scene):
    bpy.ops.ed.undo_push()
    bpy.data.objects["Road"].location.y = 15
    bpy.ops.ed.undo_push()  # The preview has not caught up, and is stored as it is.
    refresh(scene)
    ops.add_pad()
    bpy.ops.ed.undo_push()
    for _ in range(2):
        bpy.ops.ed.undo()
        assert_shows_the_rules(bpy.context.scene)
    assert current_ground(bpy.context.scene).is_on_road(0, -8)

    bpy.data.objects.remove(tiles(bpy.context.scene)[0])
    assert_shows_the_rules(bpy.context.scene)
    bpy.data.collections.remove(preview_collection(bpy.context.scene))
    assert_shows_the_rules(bpy.context.scene)
    assert len([mesh for mesh in bpy.data.meshes if "Terrain" in mesh.name]) == 2


@pytest.mark.parametrize("leave", [start_empty_file, blender_addon.unregister])
def test_the_preview_is_left_behind(scene, leave):
    leave()
    assert not [obj for obj in bpy.data.objects if "Terrain" in obj.name]


def test_a_pending_update_stops_with_the_add_on(scene):
    current.timer.start()
    blender_addon.unregister()
    assert not current.timer.is_started

import bpy
import numpy as np
import pytest

import blender_addon
from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import read_scene, restore_scene
from blender_addon.core.ids import object_ids
from blender_addon.core.scene import new_object, select_only
from blender_addon.core.space import Space
from blender_addon.exchange.importing.scenes import import_level
from engine_runtime.errors import InputError
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from exporters.options import Tools


def test_lighting_survives_saving_and_importing(level_scene, tmp_path):
    bpy.data.lights["Sun"].energy = 2.5
    before = read_scene(level_scene)
    assert before.level.lighting.sun.strength == 2.5
    assert before.level.lighting.sun.direction[1] < 0
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert read_scene(open_blend(tmp_path / "a.blend")).level == before.level

    scene = start_empty_file()
    restore_scene(scene, LoadedLevel(Level(lighting=before.level.lighting), before.assets))
    assert read_scene(scene).level.lighting == before.level.lighting


def test_an_id_survives_renaming_and_is_fresh_on_a_duplicate(level_scene):
    original = new_object(level_scene, "Zoo", "anything", collection="Things")
    select_only(bpy.context, original)
    bpy.context.view_layer.update()
    original.name = "Zulu"
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    copy.name = "Alpha"
    bpy.context.view_layer.update()
    assert original.fieldwalk.id == "zoo"
    assert copy.fieldwalk.id not in ("", "zoo")


def test_saving_stores_the_ids_that_reading_gave(level_scene, tmp_path):
    objects = [new_object(level_scene, name, "", collection="Things") for name in ("É t", "e-t")]
    worked_out = [object_ids(level_scene)[obj.session_uid] for obj in objects]
    assert [obj.fieldwalk.id for obj in objects] == ["", ""]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert [obj.fieldwalk.id for obj in objects] == worked_out
    assert sorted(worked_out) == ["e-t", "e-t-2"]


def test_space_converts_axes_and_units_both_ways():
    space = Space(0.01)
    assert space.point((100, 200, 300)) == (1, 3, -2)
    matrix = np.array([[0, -2, 0, 100], [1, 0, 0, 200], [0, 0, 3, 300], [0, 0, 0, 1.0]])
    position, basis = space.transforms(matrix)
    corner = (matrix @ (10, 20, 30, 1))[:3]
    assert position + basis @ space.points((10, 20, 30)) == pytest.approx(space.points(corner))
    assert space.matrices(position, basis) == pytest.approx(matrix)


def test_a_newer_file_is_refused(level_scene, tmp_path):
    level_scene.fieldwalk.data_version = 99
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "new.blend"))
    with pytest.raises(InputError, match=r"new\.blend.*Update Fieldwalk"):
        open_blend(tmp_path / "new.blend")


@pytest.mark.parametrize("kept", [0, 3000])
def test_a_cut_off_blend_is_refused(level_scene, tmp_path, kept):
    path = tmp_path / "cut.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=r"cut\.blend: This is not a whole"):
        open_blend(path)


def test_disabling_leaves_no_handler(level_scene):
    blender_addon.unregister()
    lists = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
    handlers = [handler for found in lists if isinstance(found, list) for handler in found]
    assert not [item for item in handlers if item.__module__.startswith("blender_addon")]
    assert not [name for name in dir(bpy.types) if name.startswith("FIELDWALK")]


@pytest.mark.parametrize(
    ("path", "name", "value"),
    [
        ("world", "name", "Night"),
        ('world.node_tree.nodes["Background"].inputs[1]', "default_value", 0.5),
        ("world", "color", (1, 0, 0)),
        ("world", '["weather"]', 1),
        ("world", "sun_threshold", 3),
        ("world.mist_settings", "depth", 77),
        ("world.cycles_visibility", "camera", False),
        ('world.node_tree.nodes["Background"]', "mute", True),
        ("view_settings", "exposure", 1),
        ("view_settings", "view_transform", "Filmic"),
        ("render", "engine", "BLENDER_WORKBENCH"),
    ],
)
def test_new_level_keeps_a_look_that_the_designer_has_set(empty_scene, path, name, value):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    empty_scene = bpy.context.scene
    world = empty_scene.world
    if name.startswith("["):
        world[name[2:-2]] = value
    else:
        setattr(empty_scene.path_resolve(path), name, value)
    look = empty_scene.view_settings.view_transform, empty_scene.render.engine
    bpy.ops.fieldwalk.new_level()
    assert empty_scene.world == world
    assert (empty_scene.view_settings.view_transform, empty_scene.render.engine) == look
    assert read_scene(empty_scene).level.lighting.sun


def test_new_level_gives_blenders_own_startup_scene_our_sky(empty_scene, tmp_path):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.ops.fieldwalk.new_level()
    scene = bpy.context.scene
    assert (scene.world.name, scene.view_settings.view_transform) == ("Sky", "Standard")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    open_blend(tmp_path / "level.blend")
    assert sorted(bpy.data.worlds.keys()) == ["Sky", "World"]


def test_importing_into_an_empty_scene_keeps_its_world_in_the_file(empty_scene):
    world = empty_scene.world = bpy.data.worlds.new("Dusk")
    import_level(LoadedLevel(Level(), LazyAssets()), empty_scene, Tools())
    assert empty_scene.world != world and world.users == 1

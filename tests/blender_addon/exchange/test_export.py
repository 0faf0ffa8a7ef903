import shutil

import bpy
import numpy as np
import pytest

from bake.gltf import read
from blender_addon.exchange import background
from engine_runtime.storage import load_level
from tests.support.levels.small_levels import contents, world_triangles
from tests.support.outside import run_fieldwalk, validator_errors
from tests.support.scenes.props import (
    add,
    gather,
    instance,
    linked_copy,
    paint,
    pick_instances,
    saved_image,
)


def export(folder=None, **settings):
    chosen = {"directory": str(folder)} if folder else {}
    assert bpy.ops.fieldwalk.export_level(**chosen, **settings) == {"FINISHED"}
    return folder and contents(folder)


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def with_lods(obj):
    for ratio, distance in ((0.5, 20), (0.2, 50)):
        lod = obj.data.fieldwalk_model.levels.add()
        lod.ratio, lod.distance = ratio, distance
    obj.data.fieldwalk_model.quality = "FAST"
    return obj


def state():
    context = bpy.context
    blocks = sorted(block.session_uid for block in bpy.data.all_ids)
    return blocks, context.scene, context.object, context.selected_objects, context.mode


def test_a_textured_prop_with_three_lods_writes_its_image_once(level_scene, tmp_path):
    rock = with_lods(add("uv_sphere", "Rock", (5, 5, 0)))
    paint(rock, "Stone", image=saved_image(tmp_path / "stone.png", "grey"))
    folder = tmp_path / "level"
    written = export(folder)
    (texture,) = folder.glob("textures/*")
    assert len(list(folder.glob("models/*"))) == 3
    holders = [path for path, content in written.items() if texture.read_bytes() in content]
    assert sorted(holders) == ["level.glb", f"textures/{texture.name}"]
    assert validator_errors(*folder.rglob("*.glb")) == {}

    save(tmp_path / "rocks.blend")
    assert run_fieldwalk("export", tmp_path / "rocks.blend", "-o", tmp_path / "cli").returncode == 0
    assert contents(tmp_path / "cli") == written


def test_a_linked_duplicate_scaled_by_minus_one_faces_outward(level_scene, tmp_path):
    cube = add("cube", "Crate", (5, 0, 0))
    paint(cube, "Wood").use_backface_culling = True
    linked_copy(cube, "Mirrored", (-5, 0, 0)).scale.x = -1
    export(tmp_path)
    drawn = list(world_triangles(read(tmp_path / "level.glb"), "crate"))
    assert len(drawn) == 2
    for triangles in drawn:
        a, b, c = triangles.transpose(1, 0, 2)
        assert ((np.cross(b - a, c - a) * (a - triangles.mean(axis=(0, 1)))).sum(axis=1) > 0).all()


def test_a_changed_nested_material_exports_as_a_clean_export(level_scene, tmp_path, monkeypatch):
    lamp = with_lods(add("uv_sphere", "Lamp"))
    material = paint(lamp, "Glass")
    inner = instance(gather("Lamp Kit", lamp), "Lamp Post", (0, 2, 0))
    instance(gather("Street", inner), "High Street", (9, 0, 0))
    before = export(tmp_path / "again")
    material.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = 0.125
    again = export(tmp_path / "again")
    background.forget()
    monkeypatch.setenv("FIELDWALK_CACHE", str(tmp_path / "empty-cache"))
    assert again == export(tmp_path / "clean") != before
    for model in (tmp_path / "again").glob("models/*"):
        assert read(model).json["materials"][0]["pbrMetallicRoughness"]["roughnessFactor"] == 0.125


def test_exports_add_no_data_and_a_failed_one_spoils_nothing(level_scene, tmp_path):
    crate = add("cube", "Crate", (5, 0, 0))
    bpy.ops.object.mode_set(mode="EDIT")
    before = state()
    good = export(tmp_path / "level")
    assert export(tmp_path / "level") == good
    crate.location.x += 1
    with pytest.raises(RuntimeError, match="This is a file, not a folder"):
        export(tmp_path / "level" / "level.json" / "inside")
    assert (state(), contents(tmp_path / "level")) == (before, good)


def test_paths_resolve_against_the_right_file(empty_scene, tmp_path):
    kit, home = tmp_path / "kits" / "farm", tmp_path / "levels"
    kit.mkdir(parents=True)
    home.mkdir()
    image = saved_image(kit / "planks.png", "brown")
    paint(barn := add("cube", "Barn"), "Planks", image=image)
    gather("Farm", barn).use_fake_user = True
    save(kit / "kit.blend")
    image.filepath = "//planks.png"
    save(kit / "kit.blend")

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.fieldwalk.new_level()
    bpy.context.scene.fieldwalk_export.directory = "//"
    with pytest.raises(RuntimeError, match="Save the file first"):
        export()
    save(home / "valley.blend")
    with bpy.data.libraries.load(str(kit / "kit.blend"), link=True, relative=True) as (_, linked):
        linked.collections = ["Farm"]
    instance(linked.collections[0], "Farm", (9, 0, 0))
    shutil.copy(saved_image(tmp_path / "decoy.png", "pink").filepath, home / "planks.png")
    export()
    assert [file.read_bytes() for file in home.glob("textures/*")] == [
        (kit / "planks.png").read_bytes()
    ]
    assert (home / "valley.blend").exists()
    assert [image.filepath for image in bpy.data.images if image.library] == ["//planks.png"]


def test_export_on_save_follows_the_scenes_settings(level_scene, tmp_path):
    crate = add("cube", "Crate", (5, 0, 0))
    save(tmp_path / "valley.blend")
    assert not (tmp_path / "level").exists()
    settings = level_scene.fieldwalk_export
    settings.on_save, settings.target, settings.compress = True, "jgengine", True
    crate.location.x = 7
    save(tmp_path / "valley.blend")
    assert load_level(tmp_path / "level").level.placements.positions.tolist() == [[7, 0, 0]]
    assert (tmp_path / "level" / "editor.scene.json").exists()

    crate.location.x = 9
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "copy.blend"), copy=True)
    assert load_level(tmp_path / "level").level.placements.positions.tolist() == [[7, 0, 0]]


def test_models_leave_blender_alike_singly_or_in_a_batch(level_scene, tmp_path, monkeypatch):
    for number in range(6):
        obj = add("cube", f"Crate {number}", (9 + 3 * number, 0, 0), size=1 + number / 4)
        obj.modifiers.new("Bevel", "BEVEL")
        obj.hide_viewport = number % 2 == 1
    trees = gather("Trees", add("cone", "Fir"), add("ico_sphere", "Oak"))
    pick_instances(add("grid", "Wood", (0, 20, 0)), trees)
    bpy.ops.object.text_add(location=(0, -20, 0))
    before, results = state(), []
    for batch in (0, 1e9):
        monkeypatch.setattr("blender_addon.models.files.baking._BATCH", batch)
        monkeypatch.setenv("FIELDWALK_CACHE", str(tmp_path / f"cache-{batch}"))
        results.append(export(tmp_path / f"level-{batch}"))
    assert sum(path.startswith("models/") for path in results[0]) == 9
    assert (results[1], state()) == (results[0], before)

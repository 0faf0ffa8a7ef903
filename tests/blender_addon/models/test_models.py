import io
import os
import shutil

import bpy
import numpy as np
import pytest
from PIL import Image

from bake.gltf import bounds, triangle_count
from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import read_scene, restore_scene
from blender_addon.core.reading import Reading
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.files.baking import Baking
from blender_addon.models.meshes.meshes import ModelMeshes
from engine_runtime.errors import InputError
from engine_runtime.storage import load_level
from tests.support.outside import public_model, run_fieldwalk, validator_errors
from tests.support.scenes.props import (
    add,
    block_counts,
    document,
    gather,
    imported,
    instance,
    linked_copy,
    paint,
    saved_image,
    select,
)

BROWN = (165, 42, 42)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDWALK_CACHE", str(tmp_path / "cache"))


def with_lods(obj, *ratios):
    settings = obj.data.fieldwalk_model
    settings.quality = "FAST"
    for number, ratio in enumerate(ratios, start=1):
        lod = settings.levels.add()
        lod.ratio, lod.distance = ratio, 20 * number
    return obj


def triangles(mesh):
    return len(mesh.loops) - 2 * len(mesh.polygons)


def files_in(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_model_of_registers_without_placing(level_scene):
    car = add("cube", "Car")
    wheel = add("cylinder", "Wheel", (0, 2, 0))
    wheel.parent, car.hide_render, wheel.hide_render, car.scale = car, True, True, (2, 2, 2)
    reading = Reading(level_scene)
    plain, posed = catalog_of(reading).model_of(car), catalog_of(reading).model_of(car, posed=True)
    assert catalog_of(reading).model_of(bpy.data.objects["Sun"]) is None
    assert reading.level.models[plain].dims.corners == ((-1, -1, -3), (1, 1, 1))
    assert bounds(document(reading.finish(), posed))[0] == pytest.approx([-2, -2, -6])
    assert not len(reading.level.placements)


def test_urls_and_bytes_are_the_same_in_another_session(level_scene, tmp_path):
    paint(add("monkey", "Statue"), "Stone", image=saved_image(tmp_path / "stone.png", "grey"))
    loaded = read_scene(level_scene)
    content = loaded.assets.read(loaded.level.models["statue"].url)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    shutil.rmtree(tmp_path / "cache")
    again = read_scene(open_blend(tmp_path / "a.blend"))
    assert again.level.models == loaded.level.models
    assert again.assets.read(again.level.models["statue"].url) == content
    (tmp_path / "statue.glb").write_bytes(content)
    assert validator_errors(tmp_path / "statue.glb") == {}


def test_every_change_of_content_gives_a_new_file(level_scene, tmp_path):
    cube = add("cube", "Brick")
    material = paint(cube, "Clay", image=saved_image(tmp_path / "clay.png", "red"))
    instance(gather("Outer", instance(gather("Inner", cube), "Nested")), "Top")
    shader = material.node_tree.nodes["Principled BSDF"]
    edits = [
        lambda: None,
        lambda: setattr(shader.inputs["Roughness"], "default_value", 0.123),
        lambda: saved_image(tmp_path / "clay.png", "blue"),
        lambda: setattr(material.node_tree.nodes["Image Texture"], "extension", "EXTEND"),
        lambda: setattr(material, "use_backface_culling", True),
        lambda: cube.data.shade_smooth(),
        lambda: setattr(cube.data.uv_layers[0].uv[0], "vector", (0.3, 0.3)),
        lambda: setattr(cube.data.vertices[0].co, "x", -2),
    ]
    seen = {}
    for edit in edits:
        edit()
        loaded = read_scene(level_scene)
        seen[loaded.level.models["brick"].url] = loaded.assets.read(
            loaded.level.models["brick"].url
        )
    assert len(seen) == len(set(seen.values())) == len(edits)

    cube.location.x, shader.location.x, cube.data.vertices[0].select = 3, 99, False
    assert read_scene(level_scene).level.models["brick"].url == list(seen)[-1]


def test_shape_keys_object_materials_and_edit_mode_are_exported_as_seen(level_scene):
    cube = add("cube", "Cube")
    paint(cube, "Own")
    cube.material_slots[0].link = "OBJECT"
    cube.material_slots[0].material = bpy.data.materials.new("Override")
    cube.shape_key_add()
    key = cube.shape_key_add()
    key.data[0].co.x, key.value = -5, 0.5
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.object.mode_set(mode="OBJECT")
    model = document(read_scene(level_scene), "cube")
    assert bounds(model)[0][0] == pytest.approx(-3)
    assert [material["name"] for material in model.json["materials"]] == ["Override"]

    add("plane", "Floor")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    assert triangle_count(document(read_scene(level_scene), "floor")) == 8
    assert bpy.context.mode == "EDIT_MESH"


def test_lods_share_the_pivot_of_a_scaled_far_prop(level_scene):
    rock = with_lods(add("ico_sphere", "Rock", (100, 0, 0), subdivisions=4), 0.5, 0.2)
    rock.scale = (1, 2, 5)
    loaded = read_scene(level_scene)
    boxes = [np.array(bounds(document(loaded, "rock", lod))) for lod in range(3)]
    assert np.abs(boxes - boxes[0]).max() < 0.05
    assert np.abs(boxes[0]).max() == pytest.approx(1)
    assert triangle_count(document(loaded, "rock", 2)) == pytest.approx(256, rel=0.05)


def test_making_files_adds_no_data_and_keeps_the_selection(level_scene, tmp_path):
    paint(
        rock := with_lods(add("ico_sphere", "Rock"), 0.5),
        "A",
        image=saved_image(tmp_path / "a.png", "red"),
    )
    linked_copy(rock, "Hidden", (3, 0, 0)).modifiers.new("Bevel", "BEVEL")
    bpy.data.objects["Hidden"].hide_viewport = True
    select(rock)
    before = block_counts()
    Baking(read_scene(level_scene)).wait()
    assert block_counts() == before
    assert (bpy.context.scene, bpy.context.selected_objects) == (level_scene, [rock])


def test_an_unwritable_cache_is_reported(level_scene, tmp_path):
    (tmp_path / "cache").write_text("a file")
    add("cube", "Crate")
    with pytest.raises(InputError, match="FIELDWALK_CACHE"):
        document(read_scene(level_scene), "crate")


def test_the_cache_drops_only_its_own_long_unused_entries(level_scene, tmp_path):
    gone, _ = add("cube", "Gone"), add("cone", "Kept")
    Baking(read_scene(level_scene)).wait()
    (folder,) = (tmp_path / "cache").iterdir()
    (folder / "notes.txt").touch()
    for path in folder.iterdir():
        os.utime(path, (0, 0))
    bpy.data.objects.remove(gone)
    assert Baking(read_scene(level_scene)).is_done
    (kept,) = folder.glob("*.glb")
    assert set(folder.iterdir()) == {kept, kept.with_suffix(".sha256"), folder / "notes.txt"}


def test_a_linked_kit_finds_its_relative_texture(empty_scene, tmp_path):
    (tmp_path / "kit").mkdir()
    image = saved_image(tmp_path / "kit" / "wood.png", BROWN)
    paint(crate := add("cube", "Crate"), "Wood", image=image)
    gather("Kit", crate).use_fake_user = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "kit" / "kit.blend"))
    image.filepath = "//wood.png"
    bpy.ops.wm.save_mainfile()
    scene = start_empty_file()
    bpy.ops.fieldwalk.new_level()
    with bpy.data.libraries.load(str(tmp_path / "kit" / "kit.blend"), link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    instance(wanted.collections[0], "Kit")
    loaded = read_scene(scene)
    assert loaded.problems == ()
    assert Image.open(io.BytesIO(document(loaded, "crate").image(0))).getpixel((0, 0))[:3] == BROWN
    (tmp_path / "kit" / "wood.png").unlink()
    (problem,) = read_scene(scene).problems
    assert "wood.png" in problem.cause
    assert "Find Missing Files" in problem.cure


def test_meshes_come_from_the_scene_at_once_and_lods_when_baked(level_scene):
    material = paint(with_lods(add("uv_sphere", "Ball"), 0.25), "Red")
    before, loaded = block_counts(), read_scene(level_scene)
    full, coarse = loaded.level.models["ball"].urls
    meshes = ModelMeshes(loaded)
    assert triangles(meshes.mesh(full)) == 960
    assert meshes.mesh(coarse) is None
    assert meshes.wait() == [coarse]
    assert triangles(meshes.mesh(coarse)) == pytest.approx(240, rel=0.05)
    assert meshes.mesh(coarse).materials[:] == [material]
    meshes.close()
    assert block_counts() == before
    assert ModelMeshes(loaded).mesh(coarse) is not None


def test_deleting_a_model_before_it_is_baked_stops_no_other(level_scene):
    doomed, _ = (with_lods(add(kind, kind), 0.5) for kind in ("monkey", "torus"))
    baking = Baking(read_scene(level_scene))
    bpy.data.objects.remove(doomed)
    baking.wait()
    assert [problem.place for problem in baking.problems] == ["monkey"]
    assert baking.baked == 1


def test_export_import_export_gives_the_same_folder(level_scene, tmp_path):
    statue = with_lods(add("monkey", "Statue", (3, 4, 5)), 0.5, 0.2)
    paint(statue, "Stone", image=saved_image(tmp_path / "stone.png", "grey"))
    statue.vertex_groups.new(name="Face").add(list(range(40)), 1, "REPLACE")
    statue.data.fieldwalk_model.protect = "Face"
    add("uv_sphere", "Bush")
    add("cube", "Bush_LOD1")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert run_fieldwalk("export", tmp_path / "a.blend", "-o", tmp_path / "a").returncode == 0

    first = load_level(tmp_path / "a")
    before, meshes = block_counts(), ModelMeshes(first)
    lods = [meshes.mesh(url) for url in first.level.models["statue"].urls]
    assert len({mesh.materials[0] for mesh in lods}) == 1
    meshes.close()
    assert block_counts() == before

    scene = start_empty_file()
    assert restore_scene(scene, first) == []
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "b.blend"))
    assert run_fieldwalk("export", tmp_path / "b.blend", "-o", tmp_path / "b").returncode == 0
    assert files_in(tmp_path / "b") == files_in(tmp_path / "a")

    mesh = bpy.data.objects["Statue"].data
    assert [round(lod.ratio, 3) for lod in mesh.fieldwalk_model.levels] == [0.5, 0.2]
    mesh.vertices[0].co.z = 7
    edited = read_scene(scene)
    assert edited.problems == ()
    assert bounds(document(edited, "statue"))[1][1] == pytest.approx(7)
    assert document(edited, "statue", 1).items("images")


@pytest.mark.parametrize("name", ["truck/truck.glb", "tree.glb"])
def test_real_models_survive_import(level_scene, name):
    bpy.ops.import_scene.gltf(filepath=str(public_model(name)))
    kit = gather("Kit", *bpy.context.selected_objects)
    kit.fieldwalk_model.is_whole = True
    instance(kit, "Kit")
    loaded = read_scene(level_scene)
    count = triangle_count(document(loaded, "kit"))
    assert imported(loaded).level == loaded.level
    assert triangles(bpy.data.objects["Kit"].data) == pytest.approx(count, rel=0.02)


def test_reading_again_and_again_leaves_free_normals_as_they_are(level_scene):
    mesh = add("ico_sphere", "Rock", subdivisions=4).data
    wanted = np.tile(np.float32([0.6, 0, 0.8]), len(mesh.loops))
    mesh.attributes.new("custom_normal", "FLOAT_VECTOR", "CORNER").data.foreach_set(
        "vector", wanted
    )
    urls, found = set(), np.empty_like(wanted)
    for _ in range(4):
        urls.add(read_scene(level_scene).level.models["rock"].url)
        mesh.update_tag()
        bpy.context.view_layer.update()
        for _ in range(8):  # These take up any memory that has been freed.
            other = bpy.data.meshes.new("Other")
            other.vertices.add(len(mesh.loops))
        mesh.corner_normals.foreach_get("vector", found)
        assert np.array_equal(found, wanted)
    assert len(urls) == 1

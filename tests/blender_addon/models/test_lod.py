import bpy
import pytest
from mathutils import Matrix

from bake.gltf import triangle_count
from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import read_scene
from blender_addon.models.files.baking import Baking
from blender_addon.models.lod import status
from engine_runtime.lod.detail import Detail
from tests.support.scenes.props import (
    add,
    block_counts,
    document,
    gather,
    instance,
    linked_copy,
    select,
)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDWALK_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def rock(level_scene):
    rock = add("ico_sphere", "Rock", subdivisions=4)
    bpy.ops.fieldwalk.generate_lods(quality="FAST", auto=False)
    return rock


def distances(scene, model):
    return [lod.max_distance for lod in read_scene(scene).level.models[model].variants.levels]


def measured(obj):
    return status.measure(bpy.context.scene, obj.data, obj)


def test_one_click_suits_each_model_and_leaves_set_lods_alone(level_scene, rock):
    level_scene.fieldwalk_lods.follow_scale = False
    rock.data.fieldwalk_model.levels[-1].distance = 500
    add("cube", "Crate")
    for name, size in (("Pebble", 1), ("Boulder", 8)):
        add("uv_sphere", name, segments=30 + size).scale = (size,) * 3
    linked_copy(bpy.data.objects["Pebble"], "Copy", (5, 0, 0)).data = bpy.data.meshes[
        "Pebble"
    ].copy()
    bpy.ops.fieldwalk.generate_lods(scope="SCENE", auto=False)
    loaded = read_scene(level_scene)
    assert loaded.problems == ()
    assert list(loaded.level.models) == ["boulder", "crate", "pebble", "rock"]
    assert loaded.level.models["crate"].variants is None
    assert distances(level_scene, "rock")[-2:] == [500, None]
    assert distances(level_scene, "boulder")[0] > 5 * distances(level_scene, "pebble")[0] > 30


def test_bake_makes_only_what_changed_and_marks_stale_lods(level_scene, rock):
    add("torus", "Ring")
    bpy.ops.fieldwalk.generate_lods(ratios="0.5, 0.1", distances="20 40", quality="FAST")
    assert [lod.is_stale for lod in measured(rock).lods] == [True] * 3
    bpy.ops.fieldwalk.bake_lods()
    found = measured(rock)
    assert found.triangles == 1280
    assert [lod.triangles for lod in found.lods] == pytest.approx([640, 256, 77], rel=0.05)
    assert 0 < found.lods[0].error < found.lods[2].error < 0.2
    assert not any(lod.is_stale for lod in found.lods)

    rock.location.x, rock.data.fieldwalk_model.levels[0].distance = 9, 10
    assert Baking(read_scene(level_scene)).is_done
    rock.data.fieldwalk_model.levels[1].ratio = 0.3
    assert [lod.is_stale for lod in measured(rock).lods] == [False, True, False]
    rock.data.vertices[0].co.z = -2
    assert all(lod.is_stale for lod in measured(rock).lods)
    loaded = read_scene(level_scene)
    assert [(problem.place, problem.severity) for problem in loaded.problems] == [
        ("Rock", "warning")
    ]
    (baking := Baking(loaded)).wait()
    assert (baking.baked, read_scene(level_scene).problems) == (1, ())


def test_the_panel_measures_again_after_an_edit_but_not_after_a_move(level_scene, rock):
    def is_measured_again():
        bpy.context.view_layer.update()
        status.of_active(bpy.context)
        is_due = status.timer.is_started
        status.timer.stop()
        status.refresh()
        return is_due

    assert is_measured_again()
    rock.location.x = 3
    assert not is_measured_again()
    rock.data.fieldwalk_model.levels[1].ratio = 0.3
    assert is_measured_again()


def test_hand_made_lods_are_adopted(level_scene):
    add("uv_sphere", "Bush_LOD0")
    add("ico_sphere", "Bush_LOD1", (5, 0, 0))
    coarse = add("cube", "Bush_LOD2", (10, 0, 0))
    loaded = read_scene(level_scene)
    assert loaded.level.placements.models == ("bush",)
    assert [triangle_count(document(loaded, "bush", n)) for n in range(3)] == [960, 80, 12]
    counts = block_counts()
    select(bpy.data.objects["Bush_LOD0"])
    bpy.ops.fieldwalk.show_lod(level=2)
    bpy.ops.fieldwalk.hide_lods()
    assert block_counts() == counts
    bpy.ops.fieldwalk.generate_lods(scope="SCENE")
    coarse.name = "Renamed"
    assert read_scene(level_scene).level.models == loaded.level.models
    bpy.data.objects.remove(coarse)
    assert "hand-made level has no mesh" in read_scene(level_scene).problems[0].cause


def test_a_mesh_chosen_as_a_lod_is_still_a_prop_elsewhere(level_scene, rock):
    pebble = add("cube", "Pebble")
    linked_copy(pebble, "Placed Pebble", (5, 0, 0))
    lod = rock.data.fieldwalk_model.levels[-1]
    lod.kind, lod.object = "OBJECT", pebble
    assert read_scene(level_scene).level.placements.ids == ("placed-pebble", "rock")


def test_a_billboard_is_baked_and_shown_with_its_own_material(level_scene, rock):
    rock.data.fieldwalk_model.levels[-1].kind = "BILLBOARD"
    counts = block_counts()
    bpy.ops.fieldwalk.show_lod(level=3)
    (shown,) = bpy.data.collections["Shown Levels"].objects
    assert len(shown.data.polygons) <= 16
    assert "TEX_IMAGE" in [node.type for node in shown.data.materials[0].node_tree.nodes]
    bpy.ops.fieldwalk.hide_lods()
    assert block_counts() == counts


def test_a_vertex_group_protects_its_area(level_scene, rock):
    cap = [vertex.index for vertex in rock.data.vertices if vertex.co.z > 0.8]
    rock.vertex_groups.new(name="Cap").add(cap, 1, "REPLACE")

    def kept():
        model = document(read_scene(level_scene), "rock", 2)
        rows = model.floats(model.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"])
        return len({tuple(row) for row in rows.tolist() if row[1] > 0.8})

    assert kept() < len(cap) / 2
    rock.data.fieldwalk_model.protect = "Cap"
    assert kept() >= len(cap)
    rock.vertex_groups.clear()
    assert 'no vertex group "Cap"' in read_scene(level_scene).problems[-1].cause


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [("distance", 1e4, "distances"), ("ratio", 0.01, "ratios"), ("kind", "BILLBOARD", "billboard")],
)
def test_lods_out_of_order_name_the_object_and_the_cure(level_scene, rock, name, value, words):
    setattr(rock.data.fieldwalk_model.levels[0], name, value)
    loaded = read_scene(level_scene)
    assert loaded.level.models["rock"].variants is None
    assert words in measured(rock).fault
    with pytest.raises(RuntimeError, match=f"Rock: .*{words}.*under Levels of Detail"):
        bpy.ops.fieldwalk.bake_lods()


@pytest.mark.parametrize(
    "given", [{"ratios": "a"}, {"ratios": "0.1,0.5"}, {"ratios": "nan"}, {"distances": "9"}]
)
def test_bad_arguments_change_nothing(level_scene, rock, given):
    before = read_scene(level_scene).level
    with pytest.raises(RuntimeError, match=r"Write|Give"):
        bpy.ops.fieldwalk.generate_lods(**given)
    assert read_scene(level_scene).level == before


def test_a_collection_has_one_set_of_lods(level_scene):
    well = gather("Well", add("torus", "Rim"), add("monkey", "Spout", (0, 0, 2)))
    select(instance(well, "Village Well"))
    bpy.ops.fieldwalk.generate_lods(auto=False)
    assert distances(level_scene, "rim")
    assert list(read_scene(level_scene).level.models) == ["rim", "spout"]
    bpy.ops.fieldwalk.generate_lods(model="Well", ratios="0.25", quality="FAST")
    loaded = read_scene(level_scene)
    assert loaded.level.placements.models == ("well",)
    assert triangle_count(document(loaded, "well", 1)) == pytest.approx(530, rel=0.05)


def test_selecting_a_group_reaches_its_meshes(level_scene):
    add("monkey", "Statue").parent = group = instance(None, "Group")
    select(group)
    bpy.ops.fieldwalk.generate_lods(ratios="0.5", distances="33")
    assert distances(level_scene, "statue") == [33, None]


def test_a_linked_model_gets_lods_without_being_made_local(empty_scene, tmp_path):
    gather("Kit", add("monkey", "Statue")).use_fake_user = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "kit.blend"))
    start_empty_file()
    bpy.ops.fieldwalk.new_level()
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    select(instance(wanted.collections[0], "Kit"))
    bpy.ops.fieldwalk.generate_lods(ratios="0.5", distances="33")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    assert distances(open_blend(tmp_path / "level.blend"), "statue") == [33, None]
    assert bpy.data.meshes["Statue"].library


def test_showing_lods_changes_no_level_and_is_not_saved(level_scene, rock, tmp_path):
    level, counts = read_scene(level_scene).level, block_counts()
    bpy.ops.fieldwalk.show_lod(level=2)
    (shown,) = bpy.data.collections["Shown Levels"].objects
    assert (len(shown.data.polygons), rock.display_type) == (pytest.approx(256, rel=0.05), "BOUNDS")
    bpy.ops.fieldwalk.show_lod(side_by_side=True)
    places = [obj.location.length for obj in bpy.data.collections["Shown Levels"].objects]
    assert places == pytest.approx([places[0] * step for step in (1, 2, 3)])
    assert 2 < places[0] < 3.2
    assert read_scene(level_scene).level == level
    bpy.ops.fieldwalk.show_lod(level=1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert (block_counts(), rock.display_type) == (counts, "TEXTURED")


def test_bake_makes_no_file_of_a_model_without_levels(level_scene, rock):
    add("cube", "Crate")
    bpy.ops.fieldwalk.bake_lods()
    files = read_scene(level_scene).assets.shapes.values()
    assert {it.label: it.is_whole() for it in files} == {"Rock": True, "Crate": False}


def test_distances_can_be_fitted_to_the_measured_error(level_scene, rock):
    with pytest.raises(RuntimeError, match="Bake it first"):
        bpy.ops.fieldwalk.fit_lod_distances()
    bpy.ops.fieldwalk.bake_lods()
    rock.scale, level_scene.fieldwalk_lods.follow_scale = (10, 10, 10), False
    bpy.ops.fieldwalk.fit_lod_distances()
    pixels = 935 * 10 * measured(rock).lods[-1].error / distances(level_scene, "rock")[-2]
    assert pixels == pytest.approx(4, rel=0.02)


def test_generate_measures_looks_and_far_lods_get_an_atlas(level_scene):
    head = add("monkey", "Head")
    head.data.materials.append(bpy.data.materials.new("Skin"))
    pebble = add("monkey", "Pebble")
    pebble.data.transform(Matrix.Scale(0.01, 4))
    bpy.ops.fieldwalk.generate_lods(scope="SCENE", quality="FAST")
    settings = head.data.fieldwalk_model
    assert settings.atlas
    assert 2 <= len(settings.levels) <= 4
    assert settings.hysteresis < settings.levels[0].distance / 4
    last, small = (it.data.fieldwalk_model.levels[-1].distance for it in (head, pebble))
    assert last / small == pytest.approx(100, rel=0.3)

    select(head)
    counts = block_counts()
    bpy.ops.fieldwalk.show_lod(level=len(settings.levels))
    (shown,) = bpy.data.collections["Shown Levels"].objects
    assert "NORMAL_MAP" in [node.type for node in shown.data.materials[0].node_tree.nodes]
    bpy.ops.fieldwalk.hide_lods()
    assert block_counts() == counts
    far = measured(head).lods[-1]
    assert (far.baked.draws, far.is_stale) == (1, False)
    (size, error), (half, less) = far.seen_from(last), far.seen_from(2 * last)
    assert (size, half) == pytest.approx((935 * 2.7 / last, size / 2), rel=0.15)
    assert 0 < less < error
    bpy.ops.fieldwalk.fit_lod_distances()
    assert settings.levels[-1].distance == pytest.approx(far.baked.good_from, rel=0.05)


def test_a_larger_pixel_error_brings_the_lods_nearer_and_atlases_can_be_refused(level_scene):
    settings = add("monkey", "Head").data.fieldwalk_model
    settings.atlas, found = False, []
    for settings.pixel_error in (2, 8):
        bpy.ops.fieldwalk.generate_lods()
        found.append(settings.levels[0].distance)
    assert found[0] > 1.5 * found[1]
    assert not settings.atlas


def test_distances_follow_scale_unless_the_level_says_no(level_scene, rock):
    linked_copy(rock, "Giant", (0, 0, 0)).scale = (4, 4, 4)
    eye = (0, 1.5 * rock.data.fieldwalk_model.levels[1].distance, 0)

    def shown():
        level = read_scene(level_scene).level
        detail = Detail(level, level.placements, 1e4)
        detail.update(eye)
        (batch,) = detail.batches
        return dict(zip([level.placements.ids[row] for row in batch.rows], batch.lods, strict=True))

    assert shown()["giant"] < shown()["rock"]
    level_scene.fieldwalk_lods.follow_scale = False
    assert shown()["giant"] == shown()["rock"]

"""Exporting into a programmer's project, again and again."""

import re
import shutil

import pytest

from engine_runtime.errors import InputError
from engine_runtime.geometry.placement import upright_bases
from exporters.export import export_level
from exporters.godot import GODOT
from tests.support.godot import godot_project, load_in_godot, run_godot
from tests.support.levels.mesh_courses import course, ramp
from tests.support.levels.small_levels import contents, cube, files, loaded, picture, valley
from tests.support.outside import ROOT

pytestmark = pytest.mark.slow

OWN_SCENE = """[gd_scene format=3]

[ext_resource type="PackedScene" uid="{uid}" path="res://levels/one/godot/models/tree.tscn" id="1"]
[ext_resource type="PackedScene" path="res://levels/two/level.tscn" id="2"]

[node name="Garden" type="Node3D"]

[node name="Player" parent="." instance=ExtResource("1")]

[node name="Two" parent="." instance=ExtResource("2")]
"""


def edited():
    """The tree has another mesh and texture, and the crate is gone."""
    data = valley()
    data["placements"] = data["placements"][:1]
    del data["models"]["crate"], data["collision"]["crate"]
    return loaded(data, files() | {f"tree{n}.glb": cube(10 - n, picture((4, 4))) for n in range(3)})


def uids(folder):
    found = {path: re.search(rb"uid://\w+", text[:400]) for path, text in contents(folder).items()}
    return {path: uid[0].decode() for path, uid in found.items() if uid}


def orphans(folder):
    sidecars = (it for suffix in (".import", ".uid") for it in folder.rglob(f"*{suffix}"))
    return [it for it in sidecars if not it.with_suffix("").exists()]


def in_project(root):
    (root / "project.godot").write_text("config_version=5\n")
    return root / "levels" / "one"


def test_a_programmer_s_scene_outlives_an_edit_and_two_levels_share_no_uid():
    with godot_project() as project:
        one, two = in_project(project), project / "levels" / "two"
        for folder in (one, two):
            export_level(loaded(), folder, GODOT)
        own = OWN_SCENE.format(uid=uids(one)["godot/models/tree.tscn"])
        (project / "level.tscn").write_text(own)
        run_godot(project, "--import")
        before = uids(one)
        assert len({*before.values(), *uids(two).values()}) == 2 * len(before) > 20

        report = export_level(edited(), one, GODOT)
        assert {"godot/meshes/tree.glb", "godot/textures/bark.png"} <= set(report.changes.written)
        assert load_in_godot(project)["nodes"] > 30
        assert uids(one) == {path: uid for path, uid in before.items() if "crate" not in path}
        assert not orphans(one) and not list(project.glob("levels/*/project.godot"))


def test_import_settings_that_a_programmer_changed_stay(tmp_path):
    export_level(loaded(), tmp_path, GODOT)
    sidecar = tmp_path / "godot/meshes/tree.glb.import"
    own = sidecar.read_text() + "meshes/light_baking=2\n"
    assert "generate_lods=false" in own
    assert "generate_lods=true" in (tmp_path / "godot/meshes/crate.glb.import").read_text()
    sidecar.write_text(own.replace("generate_lods=false", "generate_lods=true"))
    export_level(edited(), tmp_path, GODOT)
    assert sidecar.read_text() == own


def test_a_shape_that_the_editor_saved_again_is_ours_and_an_edited_one_is_not(tmp_path):
    def export(rise):
        level = course(ramp(20, rise))
        level.assets.add("course.glb", cube)
        export_level(level, tmp_path, GODOT)

    def save_again(more=""):
        shape.write_text(re.sub("; .*\n", "", shape.read_text()) + more)

    shape = tmp_path / "godot/shapes/course.tres"
    for rise in (1, 2):
        export(rise)
        save_again()
    export_level(loaded(), tmp_path, GODOT)
    assert not shape.exists()
    export(1)
    save_again("margin = 0.1\n")
    (tmp_path / "level.tscn").write_text("[x")
    with pytest.raises(
        InputError, match=r"level.tscn: .*: godot/shapes/course.tres.* instances it"
    ):
        export(2)


def test_a_tiny_turned_prop_uses_its_model_s_own_body(tmp_path):
    level = course(ramp(20), bases=upright_bases(0.383, 0.01).round(6))
    level.assets.add("course.glb", cube)
    export_level(level, tmp_path, GODOT)
    assert "Obstacles" not in (tmp_path / "level.tscn").read_text()


def test_a_folder_that_moves_keeps_its_uids(tmp_path):
    export_level(loaded(), one := in_project(tmp_path), GODOT)
    before, moved = uids(one), one.rename(tmp_path / "moved")
    export_level(loaded(), moved, GODOT)
    assert uids(moved) == before


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_project_file_that_would_hide_the_level_is_removed_or_named(tmp_path, is_edited):
    export_level(loaded(), one := tmp_path / "levels" / "one", GODOT)
    if is_edited:
        (one / "project.godot").write_text("config_version=5\n; Mine.\n")
    warnings = export_level(loaded(), in_project(tmp_path), GODOT).warnings
    assert (one / "project.godot").exists() == is_edited
    assert [it.place for it in warnings] == [str(one / "project.godot")] * is_edited


@pytest.mark.parametrize("suffix", [".import", ".uid"])
def test_what_godot_left_beside_the_files_of_release_1_goes_with_them(tmp_path, suffix):
    folder = shutil.copytree(ROOT / "tests/product/version-1/level", tmp_path / "level")
    for path in ["models/gone-0123456789ab.glb", "models/mine.glb", *contents(folder)]:
        if path.endswith((".glb", ".wav")):
            (folder / f"{path}{suffix}").write_text("[remap]\n")
    export_level(loaded(), folder, GODOT)
    assert orphans(folder) == [folder / f"models/mine.glb{suffix}"]


def test_whoever_steps_off_the_terrain_soon_comes_back(tmp_path):
    data = valley()
    data["environment"] = {
        "terrain": {"bounds": {"w": 32, "d": 32}, "baseHeight": -70, "height": 0}
    }
    export_level(loaded(data), tmp_path, GODOT)
    assert "falls_out_below = -120.0\n" in (tmp_path / "level.tscn").read_text(encoding="utf-8")

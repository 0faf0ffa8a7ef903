import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from PIL import Image

import fieldwalk
from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import restore_scene
from blender_addon.play.stills import is_still
from engine_runtime.play.scripts.script import Script
from exporters.export import export_level
from exporters.jgengine import JGENGINE
from fieldwalk.tasks.play import still_ticks
from fieldwalk.tasks.sources import open_source
from tests.support.levels.play_levels import grove, write_level
from tests.support.levels.small_levels import picture
from tests.support.outside import ROOT, run_fieldwalk

WALK = {"tick": 0, "action": "move", "move": "forward", "ticks": 480}


@pytest.fixture
def play(tmp_path):
    def run(script, *options, source=None):
        path = tmp_path / "walk.json"
        path.write_text(json.dumps({"seed": "test"} | script))
        source = source or write_level(tmp_path / "level", grove())
        done = run_fieldwalk("play", source, "--script", path, "--json", *options)
        return done.returncode, json.loads(done.stdout)

    return run


def expect_z(op, value):
    return [{"id": "there", "read": "z", "test": {"op": op, "value": value}}]


def test_the_exit_code_follows_the_checks(play):
    code, result = play({"steps": [WALK], "expect": expect_z(">", 20)})
    assert (code, result["passed"], result["ticks"]) == (0, True, 480)
    assert [row[1] for row in result["timeline"]] == ["step", "check"]
    code, failed = play({"steps": [WALK], "expect": expect_z("<", 20)})
    assert (code, failed["passed"]) == (1, False)
    assert failed["digest"] != result["digest"]


def test_a_script_plays_on_an_environment_of_the_engine(play):
    source = ROOT / "benchmarks" / "terrain-large.json"
    assert play({"steps": [WALK], "expect": expect_z(">", 20)}, source=source)[0] == 0


def test_a_bad_reading_names_the_script_and_writes_nothing(play, tmp_path):
    code, result = play({"expect": [{"id": "a", "read": "w"}]}, "--save", tmp_path / "save.json")
    assert code == 2
    assert "walk.json: $.expect[0].read" in result["error"]
    assert not (tmp_path / "save.json").exists()


@pytest.mark.parametrize("output", ["--save", "--audio"])
def test_an_output_does_not_replace_the_script(play, tmp_path, output):
    assert play({}, output, tmp_path / "walk.json")[0] == 2
    assert json.loads((tmp_path / "walk.json").read_text()) == {"seed": "test"}


@pytest.mark.parametrize(
    "first, second, name",
    [
        ("--save", "--audio", "level/../out"),
        ("--audio", "--save", "out/inside"),
        ("--save", "--frames", "out"),
        ("--audio", "--frames", "out/inside"),
    ],
)
def test_outputs_that_share_a_path_are_refused_at_once(play, tmp_path, first, second, name):
    code, result = play({"ticks": 1}, first, tmp_path / "out", second, tmp_path / name)
    assert code == 2 and "needed for both" in result["error"]
    assert not (tmp_path / "out").exists()


def test_only_a_save_replaces_the_loaded_save(play, tmp_path):
    play({"ticks": 1}, "--save", save := tmp_path / "save.json")
    before = save.read_bytes()
    assert play({"ticks": 1}, "--load", save, "--audio", save)[0] == 2
    assert save.read_bytes() == before
    assert play({"ticks": 1}, "--load", save, "--save", save)[0] == 0
    assert save.read_bytes() != before


def test_a_walk_split_by_a_save_in_mid_jump_ends_as_the_whole_one(play, tmp_path):
    jump, save = {"tick": 0, "action": "use", "actionId": "jump"}, tmp_path / "new" / "save.json"
    whole = play({"steps": [WALK | {"ticks": 100}, jump]})[1]
    half = play({"steps": [WALK | {"ticks": 10}, jump]}, "--save", save)[1]
    assert not half["snapshot"]["player"]["grounded"]
    assert json.loads(save.read_text())["format"] == "fieldwalk-save"
    rest = play({"steps": [WALK | {"ticks": 90}]}, "--load", save)[1]
    assert rest["snapshot"] == whole["snapshot"]


def test_the_budget_fails_where_the_tree_turns_to_full_detail(play):
    code, result = play({"steps": [WALK]}, "--budget", "55")
    worst = result["heaviest"][0]
    assert (code, worst["triangles"]) == (1, 32 + 24)
    assert worst["position"][2] == pytest.approx(30 - (17**2 - 1.7**2) ** 0.5, abs=0.06)
    assert {"label": "tree LOD0", "instances": 1, "triangles": 24} in worst["models"]
    assert play({"steps": [WALK]}, "--budget", "56")[0] == 0


def test_stills_are_a_few_or_one_an_interval():
    assert sorted(still_ticks(Script(seed=1, ticks=90), None)) == [0, 30, 60, 90]
    assert list(still_ticks(Script(seed=1, ticks=130), 1)) == [0, 60, 120]


def test_stills_show_the_walk(play, tmp_path):
    options = "--frames", tmp_path / "#stills", "--frame-size", "96x54", "--frame-interval", "6"
    code, result = play({"steps": [WALK]}, *options, "--quality", "low")
    far, near = (np.asarray(Image.open(path), dtype=int) for path in result["frames"])
    assert (code, far.shape) == (0, (54, 96, 3))

    def reds(pixels):
        return (pixels[..., 0] > pixels[..., 1] + 30).sum()

    assert reds(near) > 4 * reds(far) > 0
    assert far[0, 0].argmax() == 2 and far[-1, 0].argmax() == 1  # Sky above, grass below.

    first = Path(result["frames"][0])
    assert is_still(first)
    first.write_bytes(picture())
    code, result = play({"steps": [WALK]}, *options, "--quality", "low")
    assert f"{first.name}: This file is not an earlier still" in result["error"]
    assert (code, first.read_bytes()) == (2, picture())


def test_a_mirrored_one_sided_cube_faces_outward_in_a_still(empty_scene, play, tmp_path):
    """Were it inside out, the blue cube within it would show."""
    restore_scene(empty_scene, grove(()))
    for size, colour in (3, (1, 0, 0, 1)), (2, (0, 0, 1, 1)):
        material = bpy.data.materials.new("One-Sided")
        material.use_backface_culling = True
        material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = colour
        bpy.ops.mesh.primitive_cube_add(size=size, location=(3, -8, 1.7))
        bpy.context.object.data.materials.append(material)
        mirrored = bpy.context.object.copy()
        mirrored.location.x, mirrored.scale.x = -3, -1
        empty_scene.collection.objects.link(mirrored)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "cubes.blend"))
    options = "--frames", tmp_path, "--frame-size", "96x54", "--frame-interval", "9"
    [still] = play({}, *options, source=tmp_path / "cubes.blend")[1]["frames"]
    pixels = np.asarray(Image.open(still), dtype=int)
    assert all(pixels[27, x, 0] > pixels[27, x, 2] + 50 for x in (48 - 21, 48 + 21))


def test_a_scene_plays_by_its_target_and_a_folder_as_it_was_exported(play, tmp_path):
    scene = start_empty_file()
    bpy.ops.mesh.primitive_plane_add(size=20)
    scene.fieldwalk_export.target = "jgengine"
    blend, script = tmp_path / "floor.blend", {"steps": [WALK | {"ticks": 30}]}
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))
    own, other = (play(script, *flags, source=blend)[1] for flags in ([], ["--target", "godot"]))
    assert (own["walker"], other["walker"]) == ("box", "mesh")

    folder = export_level(open_source(blend), tmp_path / "out", JGENGINE).folder
    done = run_fieldwalk("play", folder, "--script", tmp_path / "walk.json")
    assert "jgengine's box walker" in done.stdout
    assert own["digest"] in done.stdout
    assert (
        fieldwalk.play_script(folder, tmp_path / "walk.json", target="gltf").digest
        == other["digest"]
    )
    with pytest.raises(fieldwalk.InputError, match="no such target"):
        fieldwalk.play_script(folder, tmp_path / "walk.json", target="doom")

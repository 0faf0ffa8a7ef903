import json
import shutil

import bpy
import pytest

from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene
from engine_runtime.storage import load_level
from tests.support.levels.small_levels import contents, valley, write_source
from tests.support.outside import run_fieldwalk
from tests.support.scenes.props import add


def import_level(source):
    assert bpy.ops.fieldwalk.import_level(filepath=str(source)) == {"FINISHED"}
    return bpy.context.scene


def test_unknown_keys_of_the_whole_level_survive_saving_and_export(tmp_path):
    data = valley() | {"studio": {"owner": "é", "none": None}}
    data["environment"]["weather"] = "rain"
    data["environment"]["terrain"]["bounds"]["h"] = 9
    data["lighting"]["sun"]["flare"] = [1, 2]
    data["audio"]["reverb"] = 0.5
    data["document"]["minimap"] = {"zoom": 2}
    source, blend = write_source(tmp_path / "source", data), tmp_path / "new" / "valley.blend"
    assert run_fieldwalk("import", source, "-o", blend).returncode == 0
    shutil.rmtree(source)
    assert run_fieldwalk("export", blend, "-o", tmp_path / "level").returncode == 0
    written = json.loads((tmp_path / "level" / "level.json").read_bytes())
    assert (written["name"], written["studio"]) == ("Valley", data["studio"])
    assert written["environment"]["weather"] == "rain"
    assert written["environment"]["terrain"]["bounds"]["h"] == 9
    assert written["lighting"]["sun"]["flare"] == [1, 2]
    assert written["audio"]["reverb"] == 0.5
    assert written["document"]["minimap"] == {"zoom": 2}


def test_a_scene_in_use_is_left_alone(level_scene, tmp_path):
    add("cube", "Mine")
    before = set(level_scene.objects)
    scene = import_level(write_source(tmp_path) / "level.json")
    assert (scene.name, set(level_scene.objects)) == ("Valley", before)
    assert {"Old Oak", "Crate", "Hill"} <= set(scene.objects.keys())


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"models": {"tree": {"url": "gone.glb"}}, "placements": []}, "gone.glb: The file is"),
        ({"authoring": {"models": 7}}, "authoring.models: Found 7"),
        ({"names": {"oak": "\ud800"}}, "half of a character"),
    ],
)
def test_a_refused_import_leaves_the_file_as_it_was(empty_scene, tmp_path, change, words):
    source, before = write_source(tmp_path, valley() | change), set(bpy.data.all_ids)
    with pytest.raises(RuntimeError, match=words):
        import_level(source)
    assert (set(bpy.data.all_ids), bpy.context.scene) == (before, empty_scene)
    assert bpy.ops.fieldwalk.new_level.poll()


def test_a_sculpt_from_elsewhere_passes_through(empty_scene, tmp_path):
    limits = {"minX": -4, "minZ": -2, "maxX": 4, "maxZ": 2}
    sculpt = {"bounds": limits, "cellSize": 4, "cols": 2, "rows": 1, "surfaces": ["mud", None]}
    environment = {
        "terrain": {"height": 2, "pathProfiles": [{"points": [[-9, 0], [9, 0]], "width": 3}]},
        "sculpt": sculpt | {"offsets": [0, 1.25, 2, 0.1, 4, 5]},
        "roads": [{"path": [[-9, 0], [9, 0]], "lanes": 2}],
    }
    (tmp_path / "world.json").write_text(json.dumps(environment), encoding="utf-16")
    scene = import_level(tmp_path / "world.json")
    given = load_level(tmp_path / "world.json").level.environment
    assert read_scene(scene).level.environment == given


def test_a_level_from_elsewhere_is_steady_from_its_first_export(empty_scene, tmp_path):
    import_level(write_source(tmp_path / "source"))
    bpy.ops.fieldwalk.export_level(directory=str(tmp_path / "first"))
    start_empty_file()
    import_level(tmp_path / "first")
    bpy.ops.fieldwalk.export_level(directory=str(tmp_path / "second"))
    assert load_level(tmp_path / "second").level == load_level(tmp_path / "first").level
    assert contents(tmp_path / "second") == contents(tmp_path / "first")


def test_a_scene_document_comes_back_with_its_props_and_unknown_keys(empty_scene, tmp_path):
    at = {"x": 3, "y": 0, "z": -2}
    given = valley()["document"] | {"version": 1, "grids": [{"size": 2}], "prefabs": [{"id": "p"}]}
    given["markers"].append({"id": "well", "kind": "prop", "position": at, "catalogId": "well"})
    given["annotations"] = [{"id": "note", "text": "Mend the fence", "position": at}]
    (tmp_path / "editor.scene.json").write_text(json.dumps(given), encoding="utf-8-sig")
    import_level(tmp_path / "editor.scene.json")
    bpy.ops.fieldwalk.export_level(directory=str(tmp_path / "level"), target="jgengine")
    written = json.loads((tmp_path / "level" / "editor.scene.json").read_bytes())
    assert (written["grids"], written["prefabs"]) == (given["grids"], given["prefabs"])
    for part in ("markers", "volumes", "paths", "annotations"):
        items = {item["id"]: item for item in written[part]}
        assert len(items) == len(given[part])
        for item in given[part]:
            assert item.items() <= items[item["id"]].items()

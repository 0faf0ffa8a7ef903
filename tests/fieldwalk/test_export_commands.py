import json
import os
import subprocess
import sys

import jsonschema
import pytest

from engine_runtime.storage import level_schema
from tests.support.levels.small_levels import contents, json_of, valley, write_source
from tests.support.outside import ROOT, run_fieldwalk


def test_export_reports_what_it_wrote_and_takes_the_gltf_options(tmp_path):
    source, folder = write_source(tmp_path / "source"), tmp_path / "new" / "level"
    first = run_fieldwalk("export", source, "-o", folder, "--json")
    assert first.returncode == 0
    assert {*json.loads(first.stdout)["written"], ".fieldwalk-files"} == contents(folder).keys()

    flags = "--instancing", "--lods", "--terrain-tiles"
    second = run_fieldwalk("export", source / "level.json", "-o", folder, *flags)
    assert second.stdout.endswith(": 1 written, 8 unchanged.\n")
    scene = json_of(folder / "level.glb")
    assert {"EXT_mesh_gpu_instancing", "MSFT_lod"} < set(scene["extensionsUsed"])
    assert scene["meshes"][0]["name"] == "Terrain 0,0"


def test_errors_fail_a_check_and_stop_an_export(tmp_path):
    source = write_source(tmp_path / "source")
    (source / "wind.wav").unlink()
    checked = run_fieldwalk("check", source, "--json")
    exported = run_fieldwalk("export", source, "-o", tmp_path / "level", "--json")
    assert (checked.returncode, exported.returncode) == (1, 2)
    assert json.loads(checked.stdout)["problems"] == json.loads(exported.stdout)["problems"]
    assert "wind.wav: The file is missing. Put it back" in exported.stderr
    assert not (tmp_path / "level").exists()


def test_a_warning_fails_only_a_strict_check(tmp_path):
    source = write_source(tmp_path, valley() | {"budgets": {"instances": 1}, "name": "\x1b[2J"})
    lenient = run_fieldwalk("check", source)
    assert lenient.stdout.startswith("warning: \\x1b[2J: There are")
    assert lenient.stdout.endswith("1 warning for gltf.\n")
    assert (lenient.returncode, run_fieldwalk("check", source, "--strict").returncode) == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "nowhere"], "nowhere: There is no such file"),
        (["export", "source", "-o", "source/wind.wav/x"], "wind.wav: This is a file, not a folder"),
        (["export", "source", "-o", "out", "--terrain-error", "nan"], "Give a distance above 0"),
        (["import", "source", "-o", "kept.blend"], "kept.blend: The file exists"),
        (["import", "source", "-o", "level.json"], "End it in .blend"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(tmp_path, arguments, words):
    write_source(tmp_path / "source")
    (tmp_path / "kept.blend").write_bytes(b"a week's work")
    before = contents(tmp_path)
    result = run_fieldwalk(*arguments, cwd=tmp_path)
    assert (result.returncode, contents(tmp_path)) == (2, before)
    assert words in result.stderr


def test_a_level_folder_exports_without_blender(tmp_path):
    script = (
        "import sys, pathlib; from fieldwalk.tasks.exchange import export_source;"
        "export_source(*map(pathlib.Path, sys.argv[1:])); assert 'bpy' not in sys.modules"
    )
    command = [sys.executable, "-c", script, write_source(tmp_path / "source"), tmp_path / "level"]
    subprocess.run(command, check=True, cwd=ROOT)


def test_a_name_that_the_terminal_lacks_is_spelt_out(tmp_path):
    source = write_source(tmp_path, valley() | {"budgets": {"instances": 1}, "name": "谷"})
    result = run_fieldwalk("check", source, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert result.stdout.startswith("warning: \\u8c37: ")


def test_the_published_schema_is_up_to_date():
    printed = json.loads(run_fieldwalk("schema").stdout)
    jsonschema.Draft202012Validator.check_schema(printed)
    published = json.loads((ROOT / "docs" / "level.schema.json").read_bytes())
    assert published == printed == level_schema(), "Run: ./run schema > docs/level.schema.json"


def test_a_cache_that_cannot_be_written_is_named_once(tmp_path):
    (tmp_path / "file").touch()
    source = ROOT / "tests" / "product" / "version-1" / "level.blend"
    environment = os.environ | {"FIELDWALK_CACHE": str(tmp_path / "file" / "cache")}
    done = run_fieldwalk("export", source, "-o", tmp_path / "level", env=environment)
    assert (done.returncode, done.stderr.count("The cache cannot be written")) == (2, 1)

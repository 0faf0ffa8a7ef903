import json
import shutil
import string
import sys
from pathlib import Path

import pytest

from engine_runtime.errors import InputError
from engine_runtime.storage import load_level
from exporters.export import export_level
from exporters.folder.writing import MANIFEST
from exporters.registry import TARGETS
from tests.support.levels.small_levels import (
    contents,
    cube,
    files,
    loaded,
    picture,
    silence,
    valley,
)
from tests.support.outside import ROOT

pytestmark = pytest.mark.platform
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="a rule of Windows")


def other():
    data = valley() | {"name": "Other"}
    data["environment"]["terrain"]["height"] = 5
    return loaded(data, files() | {"wind.wav": silence(900)})


def assert_refused(folder, name, target="gltf"):
    before = contents(folder)
    with pytest.raises(InputError, match=f"{name}: This file is in the export's way"):
        export_level(other(), folder, TARGETS[target])
    assert contents(folder) == before


def test_a_level_written_by_hand_is_not_taken_for_an_export(tmp_path):
    (tmp_path / "level.json").write_text(json.dumps(valley()))
    assert_refused(tmp_path, "level.json")
    (tmp_path / "terrain.glb").write_bytes(cube())
    assert_refused(tmp_path, "terrain.glb")


@pytest.mark.parametrize("has_manifest", [True, False])
@pytest.mark.parametrize(
    ("name", "content"),
    [("terrain.glb", cube()), ("level.json", json.dumps(valley()).encode()), ("level.tscn", b"[x")],
    ids=["terrain", "level", "scene"],
)
def test_work_put_into_an_exported_folder_is_kept(tmp_path, name, content, has_manifest):
    export_level(loaded(), tmp_path, TARGETS["godot"])
    (tmp_path / name).write_bytes(content)
    if not has_manifest:
        (tmp_path / MANIFEST).unlink()
    assert_refused(tmp_path, name, "godot")


def test_a_repainted_texture_is_kept(tmp_path):
    export_level(loaded(), tmp_path)
    (texture,) = tmp_path.glob("textures/*")
    texture.write_bytes(picture((9, 9)))
    assert_refused(tmp_path, texture.name)


def test_an_edited_level_can_be_exported_in_place(tmp_path):
    export_level(loaded(), tmp_path)
    data = json.loads((tmp_path / "level.json").read_bytes()) | {"name": "Edited"}
    (tmp_path / "level.json").write_text(json.dumps(data))
    assert "level.glb" in export_level(load_level(tmp_path), tmp_path).changes.written
    assert load_level(tmp_path).level.name == "Edited"


@pytest.mark.parametrize("has_manifest", [True, False])
@pytest.mark.parametrize("target", TARGETS)
def test_our_own_export_is_replaced_after_git_changed_its_newlines(tmp_path, target, has_manifest):
    export_level(loaded(), tmp_path, TARGETS[target])
    for path in tmp_path.iterdir():
        if path.suffix in (".json", ".tscn", ".ts") or path.name == MANIFEST:
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    if not has_manifest:
        (tmp_path / MANIFEST).unlink()
    export_level(other(), tmp_path, TARGETS[target])
    assert load_level(tmp_path).level.name == "Other"


@pytest.mark.parametrize("left_out", ["nothing", MANIFEST])
def test_an_export_of_the_first_release_is_replaced(tmp_path, left_out):
    stored = ROOT / "tests/product/version-1/level"
    folder = shutil.copytree(stored, tmp_path / "level", ignore=shutil.ignore_patterns(left_out))
    export_level(other(), folder)
    assert load_level(folder).level.name == "Other"


def test_a_lock_file_that_outlived_its_export_blocks_nothing(tmp_path):
    (tmp_path / ".fieldwalk-lock").touch()
    export_level(loaded(), tmp_path)
    assert not (tmp_path / ".fieldwalk-lock").exists()


@on_windows
def test_an_open_file_is_named_and_nothing_is_replaced(tmp_path):
    export_level(loaded(), tmp_path)
    before = contents(tmp_path)
    with (tmp_path / "level.glb").open("rb"), pytest.raises(InputError) as raised:
        export_level(other(), tmp_path)
    assert raised.value.place == str(tmp_path / "level.glb")
    assert "Close the program" in raised.value.cure
    assert contents(tmp_path) == before


@on_windows
def test_an_unused_asset_that_is_open_goes_with_the_next_export(tmp_path):
    export_level(loaded(), tmp_path)
    (wind,) = tmp_path.glob("sounds/*")
    with wind.open("rb"):
        export_level(other(), tmp_path)
    assert export_level(other(), tmp_path).changes.removed == (f"sounds/{wind.name}",)


@on_windows
def test_an_absent_drive_is_named():
    drives = (Path(f"{letter}:/") for letter in string.ascii_uppercase[3:])
    with pytest.raises(InputError, match="no such drive"):
        export_level(loaded(), next(it for it in drives if not it.exists()) / "levels" / "valley")


def test_a_file_that_only_has_the_manifests_name_is_kept(tmp_path):
    (tmp_path / MANIFEST).write_text("my notes\n")
    assert_refused(tmp_path, MANIFEST)
    (tmp_path / MANIFEST).write_bytes(b"3fa9" + bytes(90))  # As a power cut may leave ours.
    assert export_level(other(), tmp_path).changes.written


@pytest.mark.skipif(sys.platform == "win32", reason="Links need a privilege")
def test_an_export_writes_through_a_link(tmp_path):
    folder, kept = tmp_path / "level", tmp_path / "kept"
    export_level(loaded(), folder)
    (folder / MANIFEST).rename(kept)
    (folder / MANIFEST).symlink_to(kept)
    for place in (folder, tmp_path / "clean"):
        export_level(other(), place)
    assert kept.read_bytes() == (tmp_path / "clean" / MANIFEST).read_bytes()

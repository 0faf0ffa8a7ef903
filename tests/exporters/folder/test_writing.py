import difflib
import errno
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import jsonschema
import pytest

from bake.gltf import to_glb
from engine_runtime.errors import InputError
from engine_runtime.level import Level
from engine_runtime.level.urls import urls_in, with_urls
from engine_runtime.records import Record
from engine_runtime.storage import level_schema, load_level
from exporters.checks import check_level
from exporters.export import export_level
from exporters.folder.writing import MANIFEST
from exporters.gltf.landscape import ROADS, landscape_document
from exporters.options import GltfOptions, Tools
from exporters.registry import TARGETS
from exporters.target import ExportTarget
from tests.support.levels.small_levels import (
    contents,
    cube,
    files,
    json_of,
    loaded,
    picture,
    silence,
    valley,
    write_source,
)
from tests.support.outside import ROOT

pytestmark = pytest.mark.platform


def edited():
    """With one model changed, one sound changed and one prop moved."""
    data = valley()
    data["placements"][1]["position"] = [-9, 0, -9]
    return loaded(data, files() | {"crate.glb": cube(10), "wind.wav": silence(900)})


def engine_files(given, bundle):
    roads = bundle.add_asset("engine", "roads.glb", to_glb(landscape_document(given, ROADS)))
    bundle.add_entry("engine/scene.txt", f"{roads} {given.level.models['crate'].url}")
    bundle.add_starter("project.txt", "settings")


ENGINE = ExportTarget(name="engine", label="Engine", description="", add_files=engine_files)


def test_the_folder_holds_a_valid_level_with_hashed_assets(tmp_path):
    export_level(loaded(), tmp_path)
    jsonschema.validate(json.loads((tmp_path / "level.json").read_bytes()), level_schema())
    exported = load_level(tmp_path)
    assert check_level(exported) == ()
    pattern = r"(models/\w+-[0-9a-f]{12}\.glb|sounds/wind-[0-9a-f]{12}\.wav)"
    assert [bool(re.fullmatch(pattern, url)) for url in urls_in(exported.level)] == [True] * 5
    renamed = dict(zip(urls_in(exported.level), urls_in(loaded().level), strict=True))
    assert with_urls(exported.level, renamed) == loaded().level


@pytest.mark.parametrize("options", [GltfOptions(), GltfOptions(True, True, True, 0.1)])
def test_exporting_a_level_folder_gives_the_same_bytes(tmp_path, options):
    export_level(loaded(), tmp_path / "first", options=options)
    export_level(load_level(tmp_path / "first"), tmp_path / "second", options=options)
    assert contents(tmp_path / "second") == contents(tmp_path / "first")
    in_place = export_level(load_level(tmp_path / "first"), tmp_path / "first", options=options)
    assert in_place.changes.written == in_place.changes.removed == ()


def test_moving_a_prop_rewrites_no_asset_and_changes_one_line(tmp_path):
    data, tools = valley(), Tools()
    export_level(loaded(data), tmp_path, tools=tools)
    before = (tmp_path / "level.json").read_text(encoding="utf-8").splitlines()
    times = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/*")}
    data["placements"][0]["position"][0] += 1
    changes = export_level(loaded(data), tmp_path, tools=tools).changes
    assert changes.written == ("level.glb", "level.json")
    assert times == {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/*")}
    after = (tmp_path / "level.json").read_text(encoding="utf-8").splitlines()
    assert [line[0] for line in difflib.ndiff(before, after) if line[0] in "+-"] == ["-", "+"]


def test_an_export_over_any_earlier_one_equals_a_clean_one(tmp_path):
    hilly, wet, repainted = valley(), valley(), files() | {"tree1.glb": cube(8, picture((4, 4)))}
    hilly["environment"]["terrain"]["height"] = 5
    wet["rivers"] = [{"id": "brook", "points": [[0, 1, 0], [9, 0, 9]], "width": 2}]
    steps = [loaded(), edited(), loaded(hilly), loaded(wet), loaded(contents=repainted), loaded()]
    tools, options = Tools(), GltfOptions(lods=True, terrain_error=0.1)
    for number, level in enumerate(steps):
        export_level(level, tmp_path / "again", options=options, tools=tools)
        export_level(level, tmp_path / str(number), options=options)
        assert contents(tmp_path / "again") == contents(tmp_path / str(number))


def test_only_our_own_unchanged_files_are_removed(tmp_path):
    export_level(loaded(), tmp_path, ENGINE)
    (crate,), (wind,) = tmp_path.glob("models/crate-*"), tmp_path.glob("sounds/*")
    theirs = {"notes.txt": b"mine", "models/rock-0123456789ab.glb": crate.read_bytes()}
    theirs |= {"project.txt": b"edited", f"sounds/{wind.name}": b"remixed"}
    for path, content in theirs.items():
        (tmp_path / path).write_bytes(content)
    export_level(edited(), tmp_path, ENGINE)
    export_level(edited(), tmp_path)
    assert theirs.items() <= contents(tmp_path).items()
    assert not crate.exists()
    assert not (tmp_path / "engine").exists()


def test_a_manifest_cannot_name_a_file_outside_its_folder(tmp_path):
    folder = tmp_path / "level"
    export_level(loaded(), folder)
    outside = shutil.copy(folder / "terrain.glb", tmp_path / "kept.glb")
    digest = re.search(r"(\w+)  terrain.glb", (folder / MANIFEST).read_text())[1]
    lines = [f"{digest}  {path}\n" for path in ("../kept.glb", "models/../../kept.glb", outside)]
    (folder / MANIFEST).write_bytes((folder / MANIFEST).read_bytes() + "".join(lines).encode())
    assert export_level(loaded(), folder).changes.removed == ()
    assert outside.exists()


def test_someone_elses_file_is_not_replaced(tmp_path):
    (tmp_path / "terrain.glb").write_bytes(b"a sculptor's week")
    with pytest.raises(InputError, match=r"terrain\.glb: This file is in the export's way"):
        export_level(loaded(), tmp_path)
    assert contents(tmp_path) == {"terrain.glb": b"a sculptor's week"}


def test_a_folder_that_lost_its_manifest_or_an_asset_is_mended(tmp_path):
    export_level(loaded(), tmp_path)
    whole = contents(tmp_path)
    (tmp_path / MANIFEST).unlink()
    (tmp_path / "level.glb").write_bytes(b"")
    next(tmp_path.glob("textures/*")).write_bytes(b"cut")
    export_level(loaded(), tmp_path)
    assert contents(tmp_path) == whole


@pytest.mark.parametrize("has_export", [False, True])
def test_a_full_disk_at_any_write_changes_nothing(tmp_path, monkeypatch, has_export):
    folder = tmp_path / "new" / "level"
    if has_export:
        export_level(loaded(), folder)
    before = contents(tmp_path), sorted(tmp_path.rglob("*"))

    def fill(_descriptor):
        if next(writes) == 0:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill)
    for room in range(99):
        writes = itertools.count(room, -1)
        try:
            export_level(edited(), folder)
            break
        except InputError as error:
            assert "Free some space" in str(error)
            assert not error.place.endswith(".part")
            assert (contents(tmp_path), sorted(tmp_path.rglob("*"))) == before
    assert room >= 5
    assert check_level(load_level(folder)) == ()


# Copies the folder as a kill would leave it, just before each change that the export makes to it.
_WATCHED = """
import shutil, sys
from pathlib import Path
from engine_runtime.storage import load_level
from exporters.export import export_level
from exporters.registry import TARGETS

source, folder, moments = map(Path, sys.argv[2:])
level, taken, copying = load_level(source), 0, False

def watch(event, arguments):
    global taken, copying
    changes = event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir")
    if not copying and (changes or event == "open" and "x" in str(arguments[1])):
        copying, taken = True, taken + 1
        shutil.copytree(folder, moments / f"{taken:03}")
        copying = False

sys.addaudithook(watch)
export_level(level, folder, TARGETS[sys.argv[1]])
"""


@pytest.mark.parametrize("target", [TARGETS["gltf"], TARGETS["godot"]], ids=lambda it: it.name)
def test_killed_at_any_moment_every_entry_is_whole_and_the_next_export_is_clean(tmp_path, target):
    old, new, folder = tmp_path / "old", tmp_path / "new", tmp_path / "folder"
    export_level(loaded(), old, target)
    export_level(edited(), new, target)
    shutil.copytree(old, folder)
    command = [sys.executable, "-c", _WATCHED, target.name, new, folder, tmp_path / "moments"]
    subprocess.run(command, check=True, cwd=ROOT)
    states = {frozenset(contents(path).items()): path for path in tmp_path.glob("moments/*")}
    assert len(states) >= 10
    level, tools, wholes = loaded(), Tools(), (contents(old), contents(new))
    for state, moment in states.items():
        for path, content in state:
            if path in wholes[0] and path != MANIFEST:
                assert content in (wholes[0][path], wholes[1].get(path))
            for used in re.findall(
                rb'ext_resource .* path="(.*?)"', content * path.endswith(".tscn")
            ):
                assert ((moment / path).parent / used.decode()).exists()
        assert check_level(load_level(moment)) == ()
        export_level(level, moment, target, tools=tools)
        assert contents(moment) == wholes[0]


def test_what_a_killed_export_of_the_first_release_left_is_cleared_away(tmp_path):
    export_level(loaded(), tmp_path)
    whole = contents(tmp_path)
    for path in (tmp_path / MANIFEST, tmp_path / "level.glb", next(tmp_path.glob("models/*"))):
        path.with_name(f".{path.name}.fieldwalk-new").write_bytes(b"half")
    export_level(loaded(), tmp_path)
    assert contents(tmp_path) == whole


def test_exports_into_one_folder_take_turns(tmp_path):
    levels = [loaded(), edited()]
    for number, level in enumerate(levels):
        export_level(level, tmp_path / str(number))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda level: export_level(level, tmp_path / "shared"), levels * 4))
    assert contents(tmp_path / "shared") in (contents(tmp_path / "0"), contents(tmp_path / "1"))


def test_any_name_exports_safely(tmp_path):
    names = ["a b", "é", "e", "../../up", "a\\b:c", '"q"\'', "CON", "nul.", "Elm", "elm", "模型"]
    names += ["x" * 300, "line\nbreak", "half \ud800"]
    data = valley()
    data["models"] |= {name: {"url": f"{name}.glb"} for name in names}
    data["placements"] += [{"id": name, "model": name, "position": [0, 9, 0]} for name in names]
    models = {f"{name}.glb": cube(translation=[n, 0, 0]) for n, name in enumerate(names)}
    export_level(loaded(data, files() | models), tmp_path / "level")
    assert [path.name for path in tmp_path.iterdir()] == ["level"]
    written = [path.name for path in (tmp_path / "level" / "models").iterdir()]
    assert len(written) == len(names) + 4
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{,47}-[0-9a-f]{12}\.glb", name) for name in written)
    exported = load_level(tmp_path / "level").level
    for n, name in enumerate(names):
        model = json_of(tmp_path / "level" / exported.models[name].url)
        assert model["nodes"][0]["translation"] == [n, 0, 0]


def test_a_url_in_any_record_is_an_asset(tmp_path):
    class Banner(Record):
        url: str

    class Festival(Level):
        stalls: dict[str, tuple[Banner, ...]]

    source = loaded(contents=files() | {"Flag.PNG": picture((3, 3))})
    level = Festival(stalls={"east": (Banner(url="Flag.PNG"),)})
    export_level(replace(source, level=level), tmp_path)
    url = json.loads((tmp_path / "level.json").read_bytes())["stalls"]["east"][0]["url"]
    assert url.startswith("textures/flag-")
    assert (tmp_path / url).read_bytes() == picture((3, 3))


def test_a_model_cannot_bring_in_a_file_from_outside_the_level(tmp_path):
    source = write_source(tmp_path / "source")
    (tmp_path / "private.png").write_bytes(picture())
    model = {"asset": {"version": "2.0"}, "images": [{"uri": "../private.png"}]}
    (source / "crate.glb").write_text(json.dumps(model))
    with pytest.raises(InputError, match="not a file inside"):
        export_level(load_level(source), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_manuals_example_is_a_sound_level(tmp_path):
    page = (ROOT / "docs" / "level-format.md").read_text(encoding="utf-8")
    example = json.loads(re.search(r"```json(.*?)```", page, re.S)[1])
    jsonschema.validate(example, level_schema())
    assert export_level(loaded(example), tmp_path).warnings == ()

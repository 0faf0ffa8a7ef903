"""What was released keeps working. The files of the version-N folders are never regenerated."""

import json
from pathlib import Path

import pytest

import fieldwalk
from blender_addon.core.scene import DATA_VERSION
from engine_runtime.storage import VERSION, level_text, load_level
from exporters.registry import TARGETS
from fieldwalk.tasks.sources import open_source
from tests.product.surface import RECORD, surface
from tests.support.outside import run_fieldwalk

PARTS = {
    1: "collision routes traffic characters gameLoop",
    2: "groundLayers roadLooks meshCollision instanceSets movers scaledDistances",
}
IN_ALL = "environment rivers models placements document audio lighting player authoring"

each_version = pytest.mark.parametrize("version", PARTS)
each_source = pytest.mark.parametrize("source", ["level.blend", "level"])


def folder(version):
    return Path(__file__).with_name(f"version-{version}")


def stored(version, name):
    return json.loads((folder(version) / name).read_bytes())


def lost(old, new, path="$"):
    """What `new` lacks or has changed. It may have more, and assets may have other names."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - {"url", "version"}:
            yield from lost(old[key], new.get(key), f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from lost(*pair, f"{path}[{index}]")
    elif new != (pytest.approx(old, abs=1e-3) if isinstance(old, float) else old):
        yield path


def test_no_function_flag_operator_or_property_is_lost_and_new_ones_are_recorded():
    promised, present = set(json.loads(RECORD.read_bytes())), set(surface())
    assert sorted(promised - present) == []
    assert sorted(present - promised) == [], "record these: python -m tests.product.surface"


def test_the_newest_version_has_its_folder():
    assert max(PARTS) == max(DATA_VERSION, VERSION)


@each_version
@each_source
def test_a_stored_level_opens_whole(version, source):
    loaded, released = open_source(folder(version) / source), stored(version, "level/level.json")
    assert released.keys() >= {*PARTS[version].split(), *IN_ALL.split()}
    assert not loaded.problems
    now = json.loads(level_text(loaded.level))
    if source == "level.blend":  # Only an export makes the weights and counts the tiles.
        released.get("groundLayers", {}).pop("weights", None)
        for old, new in zip(*(it.get("instanceSets", ()) for it in (released, now)), strict=True):
            assert bool(old.pop("tiles", None)) == bool(new.get("tiles"))
    assert list(lost(released, now)) == []


@each_version
def test_a_stored_folder_imports_and_exports(version, tmp_path):
    fieldwalk.import_level(folder(version) / "level", tmp_path / "a.blend")
    fieldwalk.export_level(tmp_path / "a.blend", tmp_path / "level")
    again = json.loads(level_text(load_level(tmp_path / "level").level))
    assert list(lost(stored(version, "level/level.json"), again)) == []


@pytest.mark.parametrize("target", TARGETS)
def test_a_version_1_blend_exports_and_plays_the_same_for_every_target(target, tmp_path):
    fieldwalk.export_level(folder(1) / "level.blend", tmp_path, target=target)
    played = fieldwalk.play_script(tmp_path, folder(1) / "walk.json")
    assert (played.passed, played.digest) == (True, stored(1, "outcomes.json")["walk"])


@each_version
@each_source
def test_a_stored_script_plays_as_it_did(version, source):
    played = fieldwalk.play_script(folder(version) / source, folder(version) / "walk.json")
    assert (played.passed, played.digest) == (True, stored(version, "outcomes.json")["walk"])


@each_version
def test_a_stored_save_goes_on_as_it_did(version):
    arguments = "play", "level", "--script", "onward.json", "--load", "save.json", "--json"
    result = json.loads(run_fieldwalk(*arguments, cwd=folder(version)).stdout)
    assert (result["passed"], result["digest"]) == (
        True,
        stored(version, "outcomes.json")["onward"],
    )

"""What was released keeps working. The files of version-1/ are never regenerated."""

import json
from pathlib import Path

import pytest

import fieldwalk
from engine_runtime.storage import level_text, load_level
from fieldwalk.tasks.sources import open_source
from tests.product.surface import RECORD, surface
from tests.support.outside import run_fieldwalk

STORED = Path(__file__).with_name("version-1")
PARTS = {"environment", "rivers", "models", "collision", "placements", "document", "audio"}
PARTS |= {"routes", "traffic", "characters", "gameLoop", "lighting", "player", "authoring"}


def stored(name):
    return json.loads((STORED / name).read_bytes())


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


@pytest.mark.parametrize("source", ["level.blend", "level"])
def test_a_version_1_level_opens_whole(source):
    loaded, released = open_source(STORED / source), stored("level/level.json")
    assert released.keys() >= PARTS
    assert not loaded.problems
    assert list(lost(released, json.loads(level_text(loaded.level)))) == []


def test_a_version_1_folder_imports_and_exports(tmp_path):
    fieldwalk.import_level(STORED / "level", tmp_path / "a.blend")
    fieldwalk.export_level(tmp_path / "a.blend", tmp_path / "level")
    again = json.loads(level_text(load_level(tmp_path / "level").level))
    assert list(lost(stored("level/level.json"), again)) == []


def test_a_version_1_script_plays_as_it_did():
    played = fieldwalk.play_script(STORED / "level", STORED / "walk.json")
    assert (played.passed, played.digest) == (True, stored("outcomes.json")["walk"])


def test_a_version_1_save_goes_on_as_it_did():
    arguments = "--script", STORED / "onward.json", "--load", STORED / "save.json", "--json"
    result = json.loads(run_fieldwalk("play", STORED / "level", *arguments).stdout)
    assert (result["passed"], result["digest"]) == (True, stored("outcomes.json")["onward"])

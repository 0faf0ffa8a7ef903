import json
import re

import pytest

from exporters.export import export_level
from exporters.godot import GODOT
from exporters.jgengine import JGENGINE
from exporters.options import GltfOptions
from tests.support.levels.small_levels import json_of, loaded, valley


def exported(folder, follows, **how):
    """Beside an oak that changes at 20 and 50 m, one of twice the size."""
    data = valley() | {"version": 2} | ({"scaledDistances": True} if follows else {})
    giant = {
        "id": "giant",
        "model": "tree",
        "position": [9, 0, 9],
        "basis": [2, 0, 0, 0, 2, 0, 0, 0, 2],
    }
    data["placements"].append(giant)
    export_level(loaded(data), folder, **how)
    return [40, 100] if follows else [20, 50]


@pytest.mark.parametrize("follows", [True, False])
def test_gltf(tmp_path, follows):
    wanted = exported(tmp_path, follows, options=GltfOptions(lods=True))
    nodes = json_of(tmp_path / "level.glb")["nodes"]
    found = {
        it["extras"]["id"]: it["extras"].get("maxDistances")
        for it in nodes
        if "id" in it.get("extras", {})
    }
    assert (found["oak"], found["giant"]) == ([20, 50], wanted)


@pytest.mark.parametrize("follows", [True, False])
def test_godot(tmp_path, follows):
    wanted = exported(tmp_path, follows, target=GODOT)
    scenes = [path.read_text("utf-8") for path in tmp_path.rglob("tree*.tscn")]
    begins = (re.findall(r"visibility_range_begin = (.*)", text) for text in scenes)
    assert {tuple(map(float, it)) for it in begins} == {(20, 50), tuple(wanted)}


@pytest.mark.parametrize("follows", [True, False])
def test_jgengine(tmp_path, follows):
    wanted = exported(tmp_path, follows, target=JGENGINE)
    (config,) = (
        it
        for path in tmp_path.glob("*.json")
        if "objectModels" in (it := json.loads(path.read_bytes()))
    )
    lods = config["objectModels"]["tree@2"]["variants"]["levels"]
    assert [lod.get("maxDistance") for lod in lods] == [*wanted, None]

import json

import jsonschema
import pytest

from engine_runtime.errors import InputError
from engine_runtime.level import FolderAssets
from engine_runtime.storage import level_from_json, level_schema, level_text, load_level
from tests.support.outside import ROOT

LEVEL = {
    "format": "fieldwalk-level",
    "version": 1,
    "studio": {"owner": "é"},
    "environment": {
        "terrain": {"materialRegions": [{"center": [1, 2], "radius": 3, "wet": True}]},
        "roads": [{"path": [[0, 0], [5, 5]], "sidewalk": False}],
    },
    "models": {"tree": {"url": "models/tree.glb"}},
    "placements": [{"id": "oak", "model": "tree", "position": [1, 2, 3], "age": 80}],
}


def refusal(tmp_path, content):
    (tmp_path / "level.json").write_text(content, encoding="utf-8")
    with pytest.raises(InputError) as caught:
        load_level(tmp_path)
    assert "level.json" in str(caught.value)
    return str(caught.value)


def test_a_level_survives_writing_with_its_unknown_keys():
    level = level_from_json(LEVEL)
    written = json.loads(level_text(level))
    assert level_from_json(written) == level
    assert written["studio"] == {"owner": "é"}
    assert written["placements"][0]["age"] == 80
    assert written["environment"]["terrain"]["materialRegions"][0]["wet"] is True
    jsonschema.validate(written, level_schema())


def test_the_schema_refuses_a_wrong_type():
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(LEVEL | {"models": {"tree": {"url": 3}}}, level_schema())


def test_an_engine_environment_is_a_level():
    level = load_level(ROOT / "benchmarks" / "terrain-large.json").level
    assert len(level.environment.terrain.material_regions) == 300
    assert level_from_json(json.loads(level_text(level))) == level


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_windows_text_reads_the_same(tmp_path, encoding):
    text = json.dumps(LEVEL, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "level.json").write_bytes(text.encode(encoding))
    assert load_level(tmp_path).level == level_from_json(LEVEL)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        ('{"a": [1,\n2,]}', "line 2, column 2: JSON allows no comma"),
        ('{"a": 1 // one\n}', "line 1, column 9: JSON allows no comments"),
        ('{"a": [1, 2', "cut off"),
        ('{"a":\nNaN}', "line 2: NaN is not a finite"),
        ('{"a": 1e999}', "not a finite"),
        ("[" * 100 + "]" * 100, "nested over 64"),
        ("[" * 100_000, "nested over 64"),
        ("[]", "not a level"),
        (json.dumps(LEVEL | {"version": 3}), "Update Fieldwalk"),
        ('{"terrain": {"height": true}}', "$.terrain.height: Found true. Write a number."),
        ('{"roads": [{"path": [[0, 0]]}]}', "$.roads[0].path: A road needs at least two"),
        ('{"terrain": {"materialRegions": [{"shape": "rect", "center": [0, 0]}]}}', "halfExtents"),
        ('{"terrain": {"materialRegions": [{"shape": "star"}]}}', '"circle" or "rect" or'),
    ],
    ids=lambda value: value[:24],
)
def test_bad_text_is_refused_by_place(tmp_path, content, words):
    assert words in refusal(tmp_path, content)


@pytest.mark.parametrize("url", ["../a.wav", "/a.wav", "C:\\a.wav", "a\\..\\..\\b", "file:a.wav"])
def test_a_url_cannot_leave_the_folder(tmp_path, url):
    with pytest.raises(InputError, match="not a file inside"):
        FolderAssets(tmp_path).read(url)

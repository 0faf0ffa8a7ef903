import json

import bpy
import pytest

from blender_addon.core.conversion import read_scene
from engine_runtime.ground.ground import Ground
from engine_runtime.level import LazyAssets, Level, LoadedLevel
from engine_runtime.level.document import SceneDocument, Xyz
from engine_runtime.records import decode, encode
from tests.support.outside import ROOT
from tests.support.scenes.props import add, imported
from tests.support.surfaces import world_of


def test_new_level_has_a_spawn_on_the_ground(level_scene):
    level = read_scene(level_scene).level
    assert level.spawn.position.y == pytest.approx(Ground.of(level).height(0, 0), abs=1e-4)
    assert bpy.data.objects["Spawn"].location.z == pytest.approx(level.spawn.position.y, abs=1e-4)


def test_a_marker_carries_its_kind_turn_and_custom_properties(level_scene):
    bpy.ops.fieldwalk.add_marker(
        kind="well", name="Old Well", location=(1, 2, 3), rotation=0.5, on_ground=False
    )
    well = bpy.context.object
    well["depth"], well["dry"], well["tags"], well["loot"] = 0.3, True, ["a", "b"], {"gold": [1, 2]}
    well["broken"] = b"raw"
    well.fieldwalk_item.use_clearance = True
    loaded = read_scene(level_scene)
    assert encode(loaded.level.document.markers[0]) == {
        "id": "old-well",
        "kind": "well",
        "position": {"x": 1, "y": 3, "z": -2},
        "rotationY": 0.5,
        "meta": {
            "depth": 0.3,
            "dry": True,
            "tags": ["a", "b"],
            "loot": {"gold": [1, 2]},
            "clearance": 3.5,
        },
    }
    assert ['"broken"' in problem.cause for problem in loaded.problems] == [True]
    assert imported(loaded).level == loaded.level
    assert bpy.data.objects["Old Well"]["depth"] == 0.3


def test_a_markers_model_stands_at_its_height(level_scene):
    add("cube", "Chest").hide_render = True
    bpy.ops.fieldwalk.add_marker(
        kind="chest", model="Chest", location=(30, 20, 12), on_ground=False
    )
    loaded = read_scene(level_scene)
    (position,) = world_of(loaded.level).instances.positions
    assert position == pytest.approx([30, 12, -20], abs=1e-3)
    assert imported(loaded).level == loaded.level


def test_volumes_are_in_metres(level_scene):
    level_scene.unit_settings.scale_length = 0.01
    for shape in ("BOX", "CYLINDER", "SPHERE"):
        bpy.ops.fieldwalk.add_volume(
            name=shape, shape=shape, size=(200, 400, 600), location=(100, 0, 0)
        )
    loaded = read_scene(level_scene)
    box, cylinder, sphere = loaded.level.document.volumes
    assert (box.center, box.half_extents) == (Xyz(x=1, y=0, z=0), Xyz(x=1, y=3, z=2))
    assert (cylinder.radius, cylinder.height, sphere.radius) == (2, 6, 3)
    assert imported(loaded).level == loaded.level


def test_bad_items_are_named(level_scene):
    bpy.ops.fieldwalk.add_volume(name="Turned")
    bpy.context.object.rotation_euler.z = 0.5
    bpy.ops.fieldwalk.add_volume(name="Flat", size=(1, 1, 0))
    bpy.ops.fieldwalk.add_marker(name="Blank", kind=" ")
    loaded = read_scene(level_scene)
    found = {problem.place: problem.severity for problem in loaded.problems}
    assert found == {"Turned": "warning", "Flat": "error", "Blank": "error"}
    assert [volume.id for volume in loaded.level.document.volumes] == ["turned"]


def test_foreign_documents_come_back_unchanged(empty_scene):
    cases = json.loads((ROOT / "tests/conformance/vectors/scatter.json").read_bytes())
    for case in cases["cases"][9:15]:
        document = decode(SceneDocument, case["input"]["document"])
        again = imported(LoadedLevel(Level(document=document), LazyAssets())).level.document
        assert (again.markers, again.volumes) == (document.markers, document.volumes)
        assert sorted(again.paths, key=str) == sorted(document.paths, key=str)


def test_an_edit_replaces_only_what_was_edited(empty_scene):
    where = {"x": 1 / 3, "y": 50, "z": 0}
    given = {
        "markers": [
            {
                "id": "B/1",
                "kind": "poi",
                "position": where,
                "color": "red",
                "meta": {"a": None, "b": 1},
            }
        ],
        "annotations": [{"id": "note", "text": "Hello", "position": where}],
        "prefabs": [{"id": "kept"}],
    }
    loaded = imported(LoadedLevel(Level(document=decode(SceneDocument, given)), LazyAssets()))
    assert encode(loaded.level.document) == given
    marker = bpy.data.objects["B/1"]
    marker.location.z, marker["b"] = 2, 7
    given["markers"][0] |= {"position": where | {"y": 2}, "meta": {"a": None, "b": 7}}
    assert encode(read_scene(bpy.context.scene).level.document) == given

import shutil
from pathlib import Path

import numpy as np
import pytest

from engine_runtime.audio.ambience import ZoneField
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.level import LoadedLevel
from engine_runtime.surfaces.parts import Kind
from exporters.export import export_level
from exporters.export_input import ExportInput
from exporters.godot import GODOT
from tests.support.godot import ask_godot, godot_project
from tests.support.levels.small_levels import loaded, valley

pytestmark = pytest.mark.slow

AWKWARD = 'a "b" \\ c\n[node name="x"] é 模型 %'
LISTENERS = np.random.default_rng(3).uniform((-15, -2, -15), (15, 4, 15), (60, 3))


@pytest.fixture(scope="module")
def given():
    data = valley()
    data["environment"]["roads"][0]["path"] = [[-30, -20], [30, -24]]
    data["document"]["markers"][1]["meta"][AWKWARD] = [AWKWARD, None, {"deep": 1.5}]
    data["names"] |= {"oak": AWKWARD, "crate": "Same", "crate-2": "Same"}
    sheared = [-1, 0.3, 0, 0, 2, 0, 0.2, 0, 1]
    data["placements"] += [
        {"id": "odd", "model": "tree", "position": [3, 1, -4], "basis": sheared},
        {
            "id": "wall",
            "model": "crate",
            "position": [0, -4, 9],
            "basis": [1, 0, 0, 0, 5, 0, 0, 0, 1],
        },
    ]
    box = {"kind": "box", "min": [-4, -3, 2], "max": [12, 6, 14]}
    data["audio"]["zones"].append({"id": "hall", "sound": "wind", "shape": box, "crossfade": 2})
    data["audio"]["speakers"] = [{"id": "mill", "sound": "wind", "position": [1, 2, 3]}]
    data["routes"] = [{"id": "lap", "points": [[0, 0, 0], [5, 0, 0], [5, 0, 5]], "closed": True}]
    source = loaded(data)
    return ExportInput(source.level, source.assets)


@pytest.fixture(scope="module")
def ground_points(given):
    """Both triangles of each cell in a strip, off the diagonal, so that a flipped one shows."""
    (terrain,) = given.world.surfaces.joined(Kind.TERRAIN)
    corners = terrain.positions[terrain.triangles[-64:]]
    return corners.mean(axis=1)


@pytest.fixture(scope="module")
def answer(given, ground_points):
    with godot_project() as project:
        # Inside another project, which needs every path to be relative.
        export_level(LoadedLevel(given.level, given.assets), project / "levels" / "one", GODOT)
        shutil.move(project / "levels" / "one" / "project.godot", project)
        ask = {"ground": ground_points[:, ::2].tolist(), "listeners": LISTENERS.tolist()}
        settings = project / "project.godot"
        settings.write_text(settings.read_text().replace("res://", "res://levels/one/"))
        probe = Path(__file__).with_name("probe.gd")
        return ask_godot(project, probe, ask | {"scene": "res://levels/one/level.tscn"})


def test_the_collider_has_the_drawn_triangles(answer, ground_points):
    assert answer["heights"] == pytest.approx(ground_points[:, 1], abs=2e-3)


def test_props_stand_where_they_were_placed(answer, given):
    placed = given.level.placements
    wanted = np.concatenate([placed.bases, placed.positions[:, :, None]], axis=2)
    found = [answer["props"][name]["matrix"] for name in placed.ids]
    assert np.allclose(found, wanted, atol=1e-5)


def test_lods_switch_where_the_runtime_switches(answer):
    for lods in (answer["props"]["oak"]["levels"], answer["batches"][0]["levels"]):
        assert [lod["triangles"] for lod in lods] == [12, 8, 4]
        assert [lod["range"] for lod in lods] == [[0, 0, 26], [20, 6, 56], [50, 6, 0]]
        assert [lod["has_parent"] for lod in lods] == [True, True, False]


def test_scatter_is_batched_at_the_runtime_s_places(answer, given):
    rows = np.concatenate([batch["buffer"] for batch in answer["batches"]]).reshape(-1, 3, 4)
    first = len(given.level.placements)
    assert len(rows) > 5
    assert np.allclose(rows[:, :, 3], given.world.instances.positions[first:], atol=1e-4)
    assert np.allclose(rows[:, :, :3], given.world.instances.bases[first:], atol=1e-4)


def test_zone_weights_are_the_runtime_s(answer, given):
    wanted = ZoneField.of(given.level.audio.zones).weights(LISTENERS)
    assert np.allclose(answer["weights"], wanted, atol=1e-5)
    assert (wanted > 0).all(axis=1).any()
    assert answer["bed"]["playing"]
    assert answer["bed"]["volume"] > 0.5
    assert answer["bed"]["loop_end"] == 800


def test_markers_keep_their_turn_and_any_text(answer, given):
    chest = answer["markers"]["chest"]
    assert chest["properties"] == given.level.document.markers[1].meta
    assert np.allclose(np.array(chest["matrix"])[:, :3], upright_bases(1.5)[0], atol=1e-6)


def test_the_player_walks_on_the_ground_until_a_wall(answer, given):
    x, y, z = answer["walked_to"]
    assert (x, z) == pytest.approx((0, 7.7), abs=0.15)
    assert y == pytest.approx(given.world.ground.height(x, z), abs=0.15)

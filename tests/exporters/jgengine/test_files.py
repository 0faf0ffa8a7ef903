import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bake.gltf import read
from engine_runtime.errors import InputError
from engine_runtime.geometry.placement import model_matrix, upright_bases
from engine_runtime.ground.ground import Ground
from engine_runtime.instances.instances import marker_placements
from engine_runtime.level.environment import Environment
from engine_runtime.level.models import Model
from engine_runtime.level.scene_document import read_document
from engine_runtime.records import decode
from engine_runtime.storage import load_level
from exporters.checks import check_level
from exporters.export import export_level
from exporters.jgengine import JGENGINE
from tests.support.levels.landscapes import damaged
from tests.support.levels.small_levels import CORNERS, loaded, valley, world_triangles
from tests.support.outside import run_node, validator_errors

TILT = np.array([[1, 0, 0], [0, math.cos(0.3), -math.sin(0.3)], [0, math.sin(0.3), math.cos(0.3)]])
SHAPES = {
    "big": np.eye(3) * 1.7,
    "tilted": TILT,
    "stretched": np.diag([1, 3, 0.5]),
    "mirrored": np.diag([-1, 1, 1]),
}


def placed(name, basis, x=0.0, model="tree"):
    return {"id": name, "model": model, "position": [x, 4, 7], "basis": basis.ravel().tolist()}


@pytest.fixture(scope="module")
def source():
    data = valley()
    data["environment"]["sculpt"] = {
        "bounds": {"minX": -32, "minZ": -32, "maxX": 32, "maxZ": 32},
        "cellSize": 32,
        "cols": 2,
        "rows": 2,
        "offsets": [0, 0, 0, 0, 5, 0, 0, 0, 0],
    }
    data["placements"] += [
        placed(f"{name}-{turn}", upright_bases(turn)[0] @ basis, turn)
        for name, basis in SHAPES.items()
        for turn in (1, -2)
    ]
    data["names"]["oak"] = '"; throw 1; // `${x}`'
    return loaded(data)


@pytest.fixture(scope="module")
def folder(source, tmp_path_factory):
    return export_level(source, tmp_path_factory.mktemp("jgengine"), JGENGINE).folder


@pytest.fixture(scope="module")
def module(folder):
    return run_node("run_level_module.mjs", folder, folder)


def test_the_module_and_its_values_type_check(module):
    assert module["complaints"] == ""


def test_the_engine_is_given_the_same_ground_and_mix(source, module):
    game = module["game"]
    x, z = np.random.default_rng(0).uniform(-32, 32, (2, 200))
    given, authored = Ground(decode(Environment, game["world"])), Ground(source.level.environment)
    assert np.array_equal(given.heights(x, z), authored.heights(x, z))
    assert game["world"]["sculpt"]["surfaces"] == [None] * 4
    assert [zone["shape"]["radius"] for zone in game["audio"]["zones"]] == [9]
    assert [path["kind"] for path in game["editorLayers"]["paths"]] == ["scatter"]  # No road twice.
    assert list(game["sceneScatterModels"]) == ["tree"]


def test_props_stand_as_authored_and_face_outward(source, module):
    game, authored = module["game"], source.level.placements
    ground = Ground(decode(Environment, game["world"]))
    drawn = marker_placements(read_document(game["editorLayers"]), ground)
    assert drawn.ids == authored.ids
    for row, name in enumerate(drawn.models):
        model = decode(Model, game["objectModels"][name])
        [triangles] = world_triangles(read(Path(model.url)))
        matrix = model_matrix(model)
        triangles = (triangles @ matrix[:3, :3].T + matrix[:3, 3]) @ drawn.bases[row].T
        corners = triangles.reshape(-1, 3) + drawn.positions[row]
        wanted = CORNERS @ authored.bases[row].T + authored.positions[row]
        assert np.linalg.norm(corners[:, None] - wanted, axis=2).min(axis=0).max() < 1e-3
        assert np.linalg.det(triangles).sum() > 0  # The volume is negative when inside out.
    assert len(game["objectModels"]) == 2 + len(SHAPES)  # Turning a prop makes no variant.


def test_every_glb_loads_in_three_js_and_shares_one_image(folder, module):
    files = sorted(folder.rglob("*.glb"))
    assert all(sum(drawn.values()) for drawn in run_node("count_drawn.mjs", *files))
    assert not validator_errors(*files)
    assert len(list((folder / "textures").iterdir())) == 1
    assert read(Path(module["water"])).items("meshes")


def test_the_scene_document_reads_back_as_a_level(source, folder):
    level = load_level(folder / "editor.scene.json").level
    assert level.spawn == source.level.spawn
    assert replace(level.environment.sculpt, surfaces=()) == source.level.environment.sculpt


def test_what_the_engine_cannot_hold_is_reported_by_name():
    data = valley()
    data["placements"] += [placed(f"wall-{n}", np.diag([2 + n, 1, 1])) for n in range(17)]
    data["placements"] += [
        placed(f"rocks/{n}", np.eye(3) * (1 + n / 50), model="crate") for n in range(40)
    ]
    data["document"]["paths"][0]["meta"] |= {"density": 200, "minSpacing": 0}
    data["names"] |= {"wall-16": "Long Wall", "rocks": "Rocks", "wood": "Wood"}
    found = "\n".join(map(str, check_level(loaded(data), JGENGINE)))
    assert "Long Wall: jgengine draws it upright" in found
    assert "wall-15" not in found
    assert 'Rocks: The model "crate" has over 32 scales' in found
    assert "Wood: jgengine draws the first 20,000" in found
    assert "Wood: jgengine 0.37.0" in found


def test_a_bad_document_lists_every_fault(tmp_path):
    markers = [{"position": {"x": 0, "y": "1", "z": 0}}]
    (tmp_path / "a.json").write_text(json.dumps({"markers": markers, "paths": 3}))
    with pytest.raises(InputError) as caught:
        load_level(tmp_path / "a.json")
    for path in ("$.markers[0].id", "$.markers[0].kind", "$.markers[0].position:", "$.paths"):
        assert path in str(caught.value)


def test_a_damaged_document_is_exported_or_refused_clearly(folder, tmp_path):
    chance, outcomes = np.random.default_rng(5), set()
    for _ in range(150):
        data = damaged(chance, json.loads((folder / "editor.scene.json").read_bytes()))
        (tmp_path / "a.json").write_text(json.dumps(data))
        try:
            export_level(load_level(tmp_path / "a.json"), tmp_path / "out", JGENGINE)
            outcomes.add("exported")
        except InputError as error:
            assert error.cause and error.cure
            outcomes.add("refused")
    assert outcomes == {"exported", "refused"}

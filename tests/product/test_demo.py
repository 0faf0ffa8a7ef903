"""The demo, from the built wheel and outside the checkout."""

import json
import os
import subprocess
import sys
import wave
from collections import Counter
from dataclasses import replace

import jsonschema
import numpy as np
import pytest

import fieldwalk
from engine_runtime.audio.ambience import ZoneField
from engine_runtime.level import Level
from engine_runtime.level.audio import Audio
from engine_runtime.level.environment import Environment
from engine_runtime.level.models import Model
from engine_runtime.level.scene_document import read_document
from engine_runtime.records import decode
from engine_runtime.storage import level_schema, load_level
from exporters.export_input import ExportInput
from exporters.jgengine import JGENGINE
from fieldwalk.tasks.sources import open_source
from tests.support.godot import godot_project, load_in_godot
from tests.support.levels.small_levels import contents
from tests.support.outside import run_node, validator_errors
from tools.build import build_wheel

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def installed(home):
    """Runs the command of a wheel that lies before the checkout on the path."""
    build_wheel(home / "dist")
    [wheel] = (home / "dist").iterdir()
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, "--target", home / "site", wheel], check=True)

    def run(*arguments):
        command = [sys.executable, "-m", "fieldwalk", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(home / "site")}
        result = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, f"{arguments}\n{result.stdout}{result.stderr}"
        return result.stdout

    return run


@pytest.fixture(scope="module")
def demo(installed):
    return json.loads(installed("demo", "--no-render", "--json"))


@pytest.fixture
def folder(home, demo):
    return home / "out" / "demo"


def test_this_blender_authors_bakes_exports_and_plays_a_whole_valley(demo, folder):
    assert demo["problems"] == []
    loaded = load_level(folder / "level")
    level, counts = (
        loaded.level,
        Counter(ExportInput(loaded.level, loaded.assets).world.instances.models),
    )
    assert sum(count for model, count in counts.items() if len(level.models[model].urls) == 3) > 300
    assert counts["grass"] > 2000
    assert len({zone.sound for zone in level.audio.zones}) == 5
    assert len(level.rivers) == 2 and level.road_looks and len(level.lighting.lamps) > 10
    assert level.traffic and level.characters and level.movers and not level.game_loop
    assert not validator_errors(*(folder / "level").rglob("*.glb"))
    jsonschema.validate(json.loads((folder / "level" / "level.json").read_bytes()), level_schema())


def test_the_walk_is_heard_all_the_way_and_never_clips(folder):
    with wave.open(str(folder / "walk.wav")) as sound:
        samples = np.frombuffer(sound.readframes(sound.getnframes()), "<i2") / 32768
    assert min(np.sqrt(np.mean(part**2)) for part in np.array_split(samples, 20)) > 0.003
    assert np.abs(samples).max() < 0.99


def test_the_blend_plays_as_its_export_does(demo, folder):
    played = fieldwalk.play_script(folder / "demo.blend", folder / "walk.json")
    assert (played.passed, played.digest, played.problems) == (True, demo["digest"], ())
    assert {"echoes in the tunnel", "opens the door", "ends upstairs"} <= {
        it.id for it in played.checks
    }


def test_export_import_export_gives_the_same_level(folder, tmp_path):
    assert fieldwalk.import_level(folder / "level", tmp_path / "again.blend") == ()
    assert fieldwalk.check_level(tmp_path / "again.blend") == ()
    fieldwalk.export_level(tmp_path / "again.blend", tmp_path / "level")
    first, second = contents(folder / "level"), contents(tmp_path / "level")
    assert second.keys() == first.keys()
    before, after = (json.loads(it["level.json"]) for it in (first, second))
    for movers in zip(before["movers"], after["movers"], strict=True):
        # Blender makes a turn's numbers anew, and q is the same turn as -q.
        was, now = (np.reshape(it["keys"].pop("rotations", []), (-1, 4)) for it in movers)
        assert np.allclose(now * np.sign((was * now).sum(axis=1))[:, None], was, atol=2e-6)
    assert after == before


def test_jgengine_is_given_the_blender_scene_s_ground_placements_and_mix(folder, tmp_path):
    fieldwalk.export_level(folder / "demo.blend", tmp_path, target="jgengine")
    module = run_node("run_level_module.mjs", tmp_path, "")
    game = module["dry"]  # Without the prop that the rivers become.
    assert module["complaints"] == ""
    assert all(it["colliders"]["hitboxes"] for it in module["catalog"].values())
    given = Level(
        environment=decode(Environment, game["world"]),
        document=read_document(game["editorLayers"]),
        models=decode(dict[str, Model], game["objectModels"] | game["sceneScatterModels"]),
        audio=decode(Audio, game["audio"]),
    )
    source = open_source(folder / "demo.blend")  # No boxes are compared, and they take long.
    played = JGENGINE.compile(replace(source, level=replace(source.level, mesh_collision=None)))
    ours, theirs = (ExportInput(it, None) for it in (played.level, given))
    points = np.random.default_rng(0).uniform((-120, 0, -120), (120, 9, 120), (500, 3))
    for measure in (
        lambda it: it.world.ground.heights(points[:, 0], points[:, 2]),
        lambda it: it.world.instances.positions,
        lambda it: ZoneField.of(it.level.audio.heard_zones).weights(points),
    ):
        assert np.allclose(measure(theirs), measure(ours), atol=1e-5)


def test_godot_loads_the_export_of_the_blend(folder):
    with godot_project() as project:
        fieldwalk.export_level(folder / "demo.blend", project, target="godot")
        loaded = load_in_godot(project)
    spawn = load_level(folder / "level").level.spawn.position.point
    assert loaded["nodes"] > 500
    assert loaded["stood_at"] == pytest.approx(spawn, abs=0.2)


def test_the_api_bakes_and_refuses(folder, tmp_path):
    [pine, *_] = sorted((folder / "level" / "models").glob("pine*"))
    full, half = fieldwalk.bake_lods(pine, tmp_path, ratios=[0.5], quality="fast")
    assert half.file.exists()
    assert half.triangles == pytest.approx(full.triangles / 2, rel=0.05)
    with pytest.raises(fieldwalk.InputError, match=r"absent\.glb"):
        fieldwalk.bake_lods(tmp_path / "absent.glb", tmp_path)

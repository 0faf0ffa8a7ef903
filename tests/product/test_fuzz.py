"""A level that has something of every kind, with one thing damaged: refused clearly, or usable."""

import os
import random

import pytest

from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene
from blender_addon.exchange.importing.scenes import import_level
from engine_runtime.errors import InputError
from engine_runtime.play.game import Game
from exporters.export import export_level
from exporters.options import Tools
from exporters.registry import TARGETS
from tests.support.damage import mutated, spoiled
from tests.support.levels.everything import everything, everything_s_files
from tests.support.levels.gameplay import through_json, wait
from tests.support.levels.small_levels import loaded
from tests.support.outside import validator_errors

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("FIELDWALK_FUZZ_ROUNDS", "3"))  # For each part.
PARTS = ("environment", "rivers", "roadLooks", "groundLayers", "lighting", "meshCollision")
PARTS += ("instanceSets", "movers", "audio", "camera")
FILES = ("ramp.tris", "meadow.inst", "color.png", "paint.png", "weights.png", "sky.png")


def damaged(name, seed):
    data, files, chance = everything(), everything_s_files(), random.Random(f"{name} {seed}")
    if name in files:
        files[name] = spoiled(files[name], chance)
    else:
        mutated(data[name], chance)
    return data, files


def export_and_play(level, folder, seed):
    target = list(TARGETS.values())[seed % len(TARGETS)]
    export_level(level, folder, target)
    game = Game.start(target.compile(level))
    wait(game, 0.2, "moveForward", "interact")
    game.restore(through_json(game.snapshot()))


def import_and_read(level, _folder, _seed):
    scene = import_level(level, start_empty_file(), Tools()).scene
    assert all(problem.cure for problem in read_scene(scene).problems)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", [*PARTS, *FILES])
def test_it_is_refused_by_place_or_exports_plays_and_imports(name, tmp_path):
    for seed in range(ROUNDS):
        data, files = damaged(name, seed)
        for use in (export_and_play, import_and_read)[: 1 + (seed % 3 == 0)]:
            try:
                use(loaded(data, files), tmp_path / str(seed), seed)
            except InputError as error:
                assert error.place and error.cause and error.cure, seed
            except Exception as error:
                error.add_note(f"With seed {seed}")
                raise
    assert validator_errors(*tmp_path.glob("*/level.glb")) == {}


def test_whole_it_is_not_refused(tmp_path):
    for use in (export_and_play, import_and_read):
        use(loaded(everything(), everything_s_files()), tmp_path, 0)
    assert (tmp_path / "level.glb").exists()

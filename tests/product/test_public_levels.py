"""Levels that other people made, as they are."""

import pytest

import fieldwalk
from blender_addon.blend_files import open_blend
from blender_addon.core.conversion import read_scene
from blender_addon.play.scene.game_scene import GameScene
from blender_addon.play.scene.quality import RenderQuality
from engine_runtime.play.game import Game
from engine_runtime.storage import load_level
from tests.support.outside import public_levels, validator_errors
from tests.support.random_walks import judged_walk, random_ticks, rendered_tree

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("blend", public_levels())]


def test_play_starts_and_a_random_walk_passes_through_nothing(blend):
    game = Game.start(loaded := read_scene(open_blend(blend)))
    GameScene(loaded, game, RenderQuality(), live=True).close()
    verdict = judged_walk(game, rendered_tree(), 1200)
    assert verdict.metres > 10
    assert (verdict.crossings, verdict.deepest < 0.02) == (0, True)


def test_it_exports_and_its_folder_plays_as_it_does(blend, tmp_path):
    for target in ("gltf", "jgengine"):  # tests/window/test_godot_levels.py does Godot.
        fieldwalk.export_level(blend, tmp_path / target, target=target)
    assert not validator_errors(*(tmp_path / "gltf").rglob("*.glb"))
    ends = []
    for loaded in (read_scene(open_blend(blend)), load_level(tmp_path / "gltf")):
        game = Game.start(loaded)
        for held, _ in random_ticks(game, 300):
            game.tick(held)
        ends.append(game.snapshot())
    assert ends[0] == ends[1]

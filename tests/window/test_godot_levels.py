"""Public levels in the real Godot. It needs no window, but is as slow as the tests that do."""

import pytest

import fieldwalk
from engine_runtime.play.game import Game
from engine_runtime.storage import load_level
from tests.support.godot import godot_project, load_in_godot
from tests.support.outside import public_levels

pytestmark = pytest.mark.window


@pytest.mark.parametrize("blend", public_levels())
def test_in_godot_the_player_stands_and_walks_as_in_play(blend):
    with godot_project() as project:
        fieldwalk.export_level(blend, project, target="godot")
        answer, game = load_in_godot(project, walk_ticks=30), Game.start(load_level(project))
    assert answer["stood_at"] == pytest.approx(game.state.player.position, abs=0.15)
    for _ in range(30):
        game.tick(["moveForward"])
    assert answer["walked_to"] == pytest.approx(game.state.player.position, abs=0.3)

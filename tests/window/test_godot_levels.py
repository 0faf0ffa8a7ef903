"""Public levels and a picture in the real Godot, which is as slow as Blender's window."""

import pytest

import fieldwalk
from engine_runtime.play.game import Game
from engine_runtime.storage import load_level
from exporters.export import export_level
from exporters.godot import GODOT
from tests.support.godot import godot_project, load_in_godot, picture_in_godot, run_godot
from tests.support.levels.small_levels import loaded, valley
from tests.support.outside import public_levels

pytestmark = pytest.mark.window


@pytest.fixture(scope="module")
def painted():
    """Vertex colours on the right, a layer on the left, and every shader somewhere."""
    data, left = (
        valley(),
        {"shape": "rect", "center": [16, 0], "halfExtents": [15, 30], "falloff": 0},
    )
    terrain = {"bounds": {"w": 64, "d": 64}, "waterLevel": -9}
    terrain["colors"] = dict.fromkeys(("low", "high", "waterline"), "#80a040")
    data["environment"] = {
        "terrain": terrain | {"materialRegions": [left | {"groundLayer": "clay"}]}
    }
    data["groundLayers"] = {
        "layers": [
            {"id": "clay", "everywhere": False, "look": {"color": "#a05030", "roughness": 1}}
        ]
    }
    data["lighting"] = {"sky": dict.fromkeys(("zenith", "horizon"), "#ffffff")}
    with godot_project() as project:
        export_level(loaded(data), project, GODOT)
        run_godot(project, "--import")
        yield project


@pytest.mark.parametrize("blend", public_levels())
def test_in_godot_the_player_stands_and_walks_as_in_play(blend):
    with godot_project() as project:
        fieldwalk.export_level(blend, project, target="godot")
        answer, game = load_in_godot(project, walk_ticks=30), Game.start(load_level(project))
    assert answer["stood_at"] == pytest.approx(game.state.player.position, abs=0.15)
    for _ in range(30):
        game.tick(["moveForward"])
    assert answer["walked_to"] == pytest.approx(game.state.player.position, abs=0.3)


def test_in_compatibility_under_a_white_sky_the_ground_has_its_own_colours(painted):
    picture = picture_in_godot(painted, "gl_compatibility", (160, 90))
    assert picture.getpixel((120, 80)) == pytest.approx((128, 160, 64), abs=6)
    assert picture.getpixel((40, 80)) == pytest.approx((160, 80, 48), abs=6)

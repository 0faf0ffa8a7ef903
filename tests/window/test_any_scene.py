import shutil

import pytest

from engine_runtime.storage import load_level
from tests.support.godot import godot_project, load_in_godot
from tests.support.outside import ROOT, public_level, validator_errors

pytestmark = pytest.mark.window


@pytest.mark.parametrize("name", ["arena", "ramps"])
def test_a_public_level_is_walked_as_it_is(in_blender, job, name):
    shutil.copy(public_level(name), job / "level.blend")
    shutil.copy(ROOT / "tests" / "support" / "file_state.py", job)
    in_blender("any_scene", size=(960, 600), environment={"FIELDWALK_LEVEL_NAME": name})


def test_the_real_mouse_turns_the_view_past_the_screen_s_edge(in_blender):
    in_blender("real_mouse", size=(640, 480), simulates_events=False)


def test_a_client_s_scene_is_built_on_shipped_changed_and_shipped_again(in_blender, job):
    shutil.copy(public_level("room"), job / "level.blend")
    in_blender("client", size=(960, 600))
    for target in ("gltf", "jgengine", "godot"):
        level = load_level(job / target).level
        assert 7.25 in [road.width for road in level.environment.roads]
        assert level.ground_layers.layers[-1].paint and level.audio.zones[0].indoor_mix
        assert level.models["pine"].variants
    assert not validator_errors(*(job / "gltf").glob("*.glb"))
    with godot_project() as project:
        shutil.copytree(job / "godot", project, dirs_exist_ok=True)
        stood_at = load_in_godot(project)["stood_at"]
    assert stood_at == pytest.approx(level.spawn.position.point, abs=0.2)

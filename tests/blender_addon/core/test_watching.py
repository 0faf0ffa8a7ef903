import pytest

import blender_addon
from blender_addon.blend_files import start_empty_file
from blender_addon.core.watching import PerScene, Timer

TIMER, NAMES = Timer(lambda: None), PerScene(list)


@pytest.mark.parametrize("leave", [start_empty_file, blender_addon.unregister])
def test_timers_stop_and_state_is_forgotten_on_leaving_a_file(level_scene, leave):
    TIMER.start()
    NAMES.of(level_scene).append("Rock")
    assert TIMER.is_started and NAMES.of(level_scene) == ["Rock"]
    leave()
    assert not TIMER.is_started and not NAMES

import shutil

import pytest

from tests.support.outside import LEVELS, ROOT

pytestmark = pytest.mark.window


@pytest.mark.parametrize("name", ["arena", "ramps"])
def test_a_public_level_is_walked_as_it_is(in_blender, job, name):
    if not (blend := LEVELS / f"{name}.blend").exists():
        pytest.skip(f"{blend.name} is not in {LEVELS}; set FIELDWALK_LEVELS to the levels' folder")
    shutil.copy(blend, job / "level.blend")
    shutil.copy(ROOT / "tests" / "support" / "file_state.py", job)
    in_blender("any_scene", size=(960, 600), environment={"FIELDWALK_LEVEL_NAME": name})


def test_the_real_mouse_turns_the_view_past_the_screen_s_edge(in_blender):
    in_blender("real_mouse", size=(640, 480), simulates_events=False)

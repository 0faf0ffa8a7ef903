import json
import shutil

import pytest

from tests.support.outside import ROOT, run_fieldwalk

pytestmark = pytest.mark.window


def test_a_walk_in_the_viewport_replays_with_no_window(in_blender, job):
    shutil.copy(ROOT / "tests" / "support" / "file_state.py", job)
    in_blender("play")
    script = job / "play" / "walk-001.json"
    done = run_fieldwalk("play", job / "level.blend", "--script", script, "--json")
    replay = json.loads(done.stdout)
    assert (done.returncode, replay["matchesRecording"]) == (0, True)
    assert (
        replay["snapshot"] == json.loads((job / "play" / "save-001.json").read_text())["snapshot"]
    )

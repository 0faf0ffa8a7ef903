import json
import shutil

import pytest

from tests.support.outside import ROOT, run_fieldwalk

pytestmark = pytest.mark.window


def test_a_drive_and_a_banked_run_in_the_viewport_replay_with_no_window(in_blender, job):
    shutil.copy(ROOT / "tests" / "support" / "scenes" / "gameplay_scene.py", job)
    in_blender("living")
    script = job / "play" / "walk-001.json"
    done = run_fieldwalk("play", job / "level.blend", "--script", script, "--json")
    replay = json.loads(done.stdout)
    assert (done.returncode, replay["matchesRecording"]) == (0, True)
    saved = json.loads((job / "play" / "save-001.json").read_text())["snapshot"]
    assert replay["snapshot"] == saved and saved["systems"]["loop"]["runs"]["banked_total"] >= 60

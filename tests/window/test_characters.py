import json

import pytest

from tests.support.outside import run_fieldwalk

pytestmark = pytest.mark.window


def test_a_crowded_square_in_the_viewport_replays_with_no_window(in_blender, job):
    in_blender("characters")
    script = job / "play" / "walk-001.json"
    replay = json.loads(
        run_fieldwalk("play", job / "level.blend", "--script", script, "--json").stdout
    )
    saved = json.loads((job / "play" / "save-001.json").read_text(encoding="utf-8"))
    assert replay["matchesRecording"]
    assert replay["snapshot"] == saved["snapshot"]

"""Asks the real Godot about an export."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tools.programs import Unavailable, find_program


def godot_project():
    """An empty folder that Godot can see. The test is skipped where there is no Godot."""
    try:
        return find_program("godot").job_folder()
    except Unavailable as reason:
        pytest.skip(f"there is no Godot: {reason}")


def ask_godot(project, script, questions):
    """Import the project and run a script that reads ask.json and writes answer.json."""
    shutil.copy(script, project)
    (project / "ask.json").write_text(json.dumps(questions), encoding="utf-8")
    for arguments in (["--import"], ["--fixed-fps", "60", "--script", script.name]):
        result = subprocess.run(
            [*find_program("godot").command, "--headless", "--path", str(project), *arguments],
            env=os.environ | {"HOME": str(project / ".home"), "GODOT_SILENCE_ROOT_WARNING": "1"},
            capture_output=True,
            text=True,
            timeout=300,
            check=True,
        )
        # The one warning allowed is about the test's own tree, which has no /proc.
        if re.search("ERROR|WARNING(?!.*/proc/self)", result.stderr):
            pytest.fail(result.stderr, pytrace=False)
    return json.loads((project / "answer.json").read_text(encoding="utf-8"))


def load_in_godot(project, *, walk_ticks=0):
    """The number of nodes, where the player comes to stand, and where holding W then leads."""
    return ask_godot(project, Path(__file__).with_name("load_level.gd"), {"ticks": walk_ticks})


def ask_streamed(project, views):
    """For each eye, and the [x, z] points to drop rays on: what is drawn, and the heights."""
    return ask_godot(project, Path(__file__).with_name("streamed.gd"), views)

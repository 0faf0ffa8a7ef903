"""Asks the real Godot about an export."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from engine_runtime.storage import load_level
from tests.support.levels.mesh_courses import start_at
from tests.window.harness import virtual_display
from tools.programs import Unavailable, find_program

SCRIPTS = Path(__file__).with_name("in_godot")


def godot_project():
    """An empty folder that Godot can see. The test is skipped where there is no Godot."""
    try:
        return find_program("godot").job_folder()
    except Unavailable as reason:
        pytest.skip(f"there is no Godot: {reason}")


def run_godot(project, *arguments, display=""):
    """Fails at any error or warning. With no `display` it draws nothing."""
    variables = {
        "HOME": str(project / ".home"),
        "GODOT_SILENCE_ROOT_WARNING": "1",
        "DISPLAY": display,
    }
    mode = ["--audio-driver", "Dummy"] if display else ["--headless"]
    result = subprocess.run(
        [*find_program("godot").command, *mode, "--path", str(project), *arguments],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=300,
        check=True,
    )
    # The warnings allowed are about the test's own tree, which has no /proc, and its display.
    if re.search("ERROR|WARNING(?!.*(/proc/self|V-Sync))", result.stderr):
        pytest.fail(result.stderr, pytrace=False)


def ask_godot(project, script, questions, *arguments, display="", imports=True):
    """Import the project and run a script that reads ask.json and writes answer.json."""
    for path in (script, SCRIPTS / "answering.gd"):
        shutil.copy(path, project)
    (project / "ask.json").write_text(json.dumps(questions), encoding="utf-8")
    if imports:
        run_godot(project, "--import")
    run_godot(project, *arguments, "--fixed-fps", "60", "--script", script.name, display=display)
    return json.loads((project / "answer.json").read_text(encoding="utf-8"))


def walked_in_both(project, walks, **options):
    """For each (start, ticks), the feet's places in play and in Godot. A tick: (heading, held)."""
    loaded, ours = load_level(project), []
    for start, ticks in walks:
        game = start_at(loaded, start)
        ours.append(places := [])
        for heading, held in ticks:
            game.state.aim(heading)
            game.tick(held)
            places.append(game.state.player.position)
    asked = [{"start": start, "ticks": ticks} for start, ticks in walks]
    theirs = ask_godot(project, SCRIPTS / "replay.gd", asked, **options)
    return [(np.array(a), np.array(b)) for a, b in zip(ours, theirs, strict=True)]


def load_in_godot(project, *, walk_ticks=0):
    """The number of nodes, where the player comes to stand, and where holding W then leads."""
    return ask_godot(project, SCRIPTS / "load_level.gd", {"ticks": walk_ticks})


def ask_streamed(project, views):
    """For each eye, and the [x, z] points to drop rays on: what is drawn, and the heights."""
    return ask_godot(project, SCRIPTS / "streamed.gd", views)


def picture_in_godot(project, renderer, size=(640, 360)):
    """From the player's eye at the start, of a project that has been imported."""
    how = "--rendering-method", renderer, "--resolution", "{}x{}".format(*size)
    with virtual_display(*size) as display:
        script = SCRIPTS / "picture.gd"
        ask_godot(project, script, None, *how, display=display, imports=False)
    return Image.open(project / "picture.png").convert("RGB")

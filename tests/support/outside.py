"""Real programs and files that tests lean on: the command line, Node tools, public models."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
NODE_TOOLS = ROOT / "tests" / "node"
MODELS = Path(os.environ.get("FIELDWALK_MODELS", ROOT.parent / "shared" / "models"))

needs_node = pytest.mark.skipif(
    sys.platform == "win32" and not shutil.which("node"), reason="Wine has no Node"
)
LEVELS = Path(os.environ.get("FIELDWALK_LEVELS", ROOT.parent / "shared" / "levels"))


def public_levels():
    """For `parametrize`: every .blend that other people made, or one case that is skipped."""
    found = [pytest.param(path, id=path.stem) for path in sorted(LEVELS.rglob("*.blend"))]
    reason = f"{LEVELS} holds no .blend; set FIELDWALK_LEVELS to the test levels' folder"
    return found or [pytest.param(None, marks=pytest.mark.skip(reason=reason))]


def public_level(name):
    if not (path := LEVELS / f"{name}.blend").exists():
        pytest.skip(f"{path.name} is not in {LEVELS}; set FIELDWALK_LEVELS to the levels' folder")
    return path


def public_model(name):
    path = MODELS / name
    if not path.exists():
        pytest.skip(f"{name} is not in {MODELS}; set FIELDWALK_MODELS to the test models' folder")
    return path


def run_fieldwalk(*arguments, **options):
    """Run the command line in its own process. A traceback always fails the test."""
    command = [sys.executable, "-m", "fieldwalk", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert "Traceback" not in result.stderr, result.stderr
    return result


def run_node(script, *arguments):
    """Run a script of tests/node and return the JSON that it prints."""
    command = ["node", str(NODE_TOOLS / script), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def validator_errors(*files):
    """The Khronos validator's errors, for those of the files that have any."""
    return {file: errors for file, errors in run_node("validate.mjs", *files).items() if errors}

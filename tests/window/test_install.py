import shutil
import subprocess
import sys

import pytest

from tests.support.outside import ROOT
from tools.build import build_extension
from tools.nesting import NESTED_PACKAGES

pytestmark = pytest.mark.window

RELEASE_1 = "f63c568"


def test_a_newer_zip_replaces_the_old_code(in_blender, job, tmp_path):
    for package in (*NESTED_PACKAGES, "blender_addon"):
        shutil.copytree(ROOT / package, tmp_path / package)
    for module in ("engine_runtime/rng.py", "blender_addon/core/ids.py"):
        with (tmp_path / module).open("a", encoding="utf-8") as file:
            file.write("NEWER = True\n")
    shutil.copy(build_extension(tmp_path / "dist", tmp_path), job / "newer.zip")
    in_blender("install", environment={"FIELDWALK_CACHE": "", "XDG_CACHE_HOME": str(job / "home")})


@pytest.mark.parametrize("state", ["on", "off"])
def test_an_update_over_release_1(in_blender, job, extension_zip, tmp_path, state):
    command = ["git", "archive", "-o", tmp_path / "old.tar", RELEASE_1]
    if not shutil.which("git") or subprocess.run(command, cwd=ROOT, check=False).returncode:
        pytest.skip(f"This copy has no history, and release 1 is commit {RELEASE_1}")
    shutil.unpack_archive(tmp_path / "old.tar", old := tmp_path / "old", filter="data")
    subprocess.run([sys.executable, "-m", "tools.build"], cwd=old, check=True)
    shutil.copy(extension_zip, job / "newer.zip")
    in_blender("update", archive=next(old.glob("dist/*.zip")), environment={"OLD_ONE_IS": state})

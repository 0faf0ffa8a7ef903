import shutil

import pytest

from tests.support.outside import ROOT
from tools.build import build_extension
from tools.nesting import NESTED_PACKAGES

pytestmark = pytest.mark.window


def test_a_newer_zip_replaces_the_old_code(in_blender, job, tmp_path):
    for package in (*NESTED_PACKAGES, "blender_addon"):
        shutil.copytree(ROOT / package, tmp_path / package)
    for module in ("engine_runtime/rng.py", "blender_addon/core/ids.py"):
        with (tmp_path / module).open("a", encoding="utf-8") as file:
            file.write("NEWER = True\n")
    shutil.copy(build_extension(tmp_path / "dist", tmp_path), job / "newer.zip")
    in_blender("install")

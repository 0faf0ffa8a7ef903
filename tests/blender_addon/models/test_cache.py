import re

import bpy
import pytest

from blender_addon.core.conversion import read_scene
from blender_addon.models.files import cache
from blender_addon.models.files.baking import Baking
from engine_runtime.level.urls import urls_in
from tests.support.levels.small_levels import contents, cube
from tests.support.scenes.props import add

pytestmark = pytest.mark.platform

DAMAGE = {
    "emptied": lambda old: b"",
    "cut off": lambda old: old[: len(old) // 2],
    "last digit changed": lambda old: re.sub(rb"(?s)(.*)[1-9]", rb"\g<1>0", old, count=1),
    "count changed": lambda old: old.replace(b'"triangles": ', b'"triangles": 9'),
    "another file": lambda old: cube(),
}


@pytest.fixture
def folder(level_scene, tmp_path, monkeypatch):
    monkeypatch.setenv("FIELDWALK_CACHE", str(tmp_path))
    add("ico_sphere", "Rock", subdivisions=2)
    bpy.ops.fieldwalk.generate_lods(ratios="0.5", quality="FAST")
    return tmp_path


def models(*, in_background):
    loaded = read_scene(bpy.context.scene)
    if in_background:
        (baking := Baking(loaded)).wait()
        assert baking.problems == []
    return [loaded.assets.read(url) for url in urls_in(loaded.level)]


@pytest.mark.parametrize("damage", DAMAGE)
def test_each_damaged_entry_is_made_again(folder, damage):
    good, whole = models(in_background=False), contents(folder)
    assert {name.rpartition(".")[2] for name in whole} == {"glb", "sha256", "json", "latest"}
    for name in whole:
        (folder / name).write_bytes(DAMAGE[damage](whole[name]))
        cache._checked.clear()  # As in a new process.
        assert models(in_background=name.endswith("latest")) == good
        assert contents(folder) == whole


@pytest.mark.parametrize("in_background", [False, True])
def test_a_wholly_damaged_cache_is_made_again(folder, in_background):
    good = models(in_background=False)
    for name in contents(folder):
        (folder / name).write_bytes(cube())
    if in_background:  # Otherwise the bake was found whole earlier in this process.
        cache._checked.clear()
    assert models(in_background=in_background) == good

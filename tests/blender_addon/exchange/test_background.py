"""Check and export through the child process, as they run in a window."""

import bpy
import pytest

from blender_addon.background.process import ChildProcess
from blender_addon.blend_files import open_blend
from blender_addon.exchange import background
from blender_addon.exchange.preparing import baked_level, detached
from blender_addon.exchange.problems.checks import check_scene
from engine_runtime.level.urls import urls_in
from engine_runtime.progress import finish
from exporters.checks import check_level
from exporters.export import ExportRefused
from exporters.options import GltfOptions
from exporters.registry import GLTF, TARGETS
from tests.support import child_tasks
from tests.support.levels.small_levels import contents, loaded
from tests.support.outside import ROOT
from tests.support.scenes.props import add

pytestmark = pytest.mark.platform


@pytest.fixture
def child(monkeypatch):
    monkeypatch.setattr(background, "child", child := ChildProcess())
    yield child
    child.stop()


def exporting(folder, target=GLTF):
    level = finish(baked_level(bpy.context.scene))
    return background.export(level, target, folder, GltfOptions())


def test_the_child_gives_the_same_bytes_and_problems(child, tmp_path, monkeypatch):
    scene = open_blend(next((ROOT / "tests/product/version-1").glob("*.blend")))

    def outcome(folder):
        checked = [finish(check_scene(scene, target)) for target in TARGETS.values()]
        warned = [finish(exporting(folder / name, it)).warnings for name, it in TARGETS.items()]
        return checked, warned, contents(folder)

    there = outcome(tmp_path / "there")
    assert child.pid
    assert any(there[0])
    monkeypatch.setattr(background, "child", None)
    assert outcome(tmp_path / "here") == there


def test_a_refusal_in_the_child_keeps_its_problems(child, tmp_path):
    whole = loaded()
    unreadable = finish(detached(whole, unmade=list(urls_in(whole.level))))
    with pytest.raises(ExportRefused, match="It is not baked") as refusal:
        finish(background.export(unreadable, GLTF, tmp_path / "level", GltfOptions()))
    assert refusal.value.problems == check_level(unreadable)
    assert child.pid
    assert not (tmp_path / "level").exists()


def test_the_child_keeps_what_it_built_until_another_file_is_opened(level_scene, child, tmp_path):
    crate = add("cube", "Crate", (5, 0, 0))
    finish(exporting(tmp_path))
    first = child.pid, finish(child.run("", child_tasks.built))
    crate.location.x += 1
    assert "terrain.glb" in finish(exporting(tmp_path)).changes.unchanged
    assert (child.pid, finish(child.run("", child_tasks.built))) == first
    assert "ground" in first[1][1]
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert "ground" not in finish(child.run("", child_tasks.built))[1]


def test_a_cancelled_export_leaves_the_old_folder_or_the_new(level_scene, child, tmp_path):
    crate = add("cube", "Crate", (5, 0, 0))
    finish(exporting(tmp_path / "level"))
    old = contents(tmp_path / "level")
    crate.data.vertices[0].co.x -= 1
    crate.data.update()
    finish(exporting(tmp_path / "new"))

    for is_writing, expected in (False, old), (True, contents(tmp_path / "new")):
        steps = exporting(tmp_path / "level")
        next((step for step in steps if child._must_finish == is_writing), None)
        steps.close()
        assert contents(tmp_path / "level") == expected
    assert expected != old

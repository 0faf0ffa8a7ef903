import json
import os
import sys

import bpy
import pytest

from blender_addon.exchange.importing.saving import save_file
from engine_runtime.errors import InputError
from engine_runtime.files import replace_file
from fieldwalk.tasks.demo import run_demo
from tests.support.full_disk import room_for
from tests.support.levels.small_levels import contents

pytestmark = pytest.mark.platform


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_leaves_the_old_file(level_scene, tmp_path):
    for _ in range(2):  # A first save can be a few bytes longer than those that follow.
        save_file(tmp_path / "level.blend")
    before = contents(tmp_path)
    size = len(before["level.blend"])
    for room in (0, 5, size // 2, size - 9, size - 1):
        with pytest.raises(InputError, match=r"level\.blend: .*Free some space"), room_for(room):
            save_file(tmp_path / "level.blend")
        assert contents(tmp_path) == before
    with pytest.raises(InputError, match="Free some space"), room_for(size):
        replace_file(tmp_path / "level.blend", bytes(size + 1))
    assert contents(tmp_path) == before


def test_saving_keeps_the_users_backup_and_clears_what_a_kill_left(level_scene, tmp_path):
    for name in ("[é].blend", "[é].blend1", ".[é].blend.1.tmp@"):
        (tmp_path / name).write_bytes(b"earlier")
        os.utime(tmp_path / name, (1e9, 1e9))
    save_file(tmp_path / "[é].blend")
    assert contents(tmp_path).keys() == {"[é].blend", "[é].blend1"}
    assert (tmp_path / "[é].blend1").read_bytes() == b"earlier"
    assert bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "[é].blend")) == {"FINISHED"}


@pytest.fixture
def demo(tmp_path, monkeypatch):
    """Runs an empty demo as far as its export."""

    class Saved(Exception):
        pass

    def stop_at_export(label, _fraction):
        raise Saved(label)

    def run():
        with pytest.raises(Saved):
            run_demo(tmp_path, progress=stop_at_export)

    monkeypatch.setattr("blender_addon.demo.valley.build_valley", lambda _progress: None)
    return run


@pytest.mark.parametrize("name", ["demo.blend", "walk.json", "walk.wav"])
def test_the_demo_replaces_nobody_elses_file(demo, tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(InputError, match=f"{name}: This file is in the demo's way"):
        demo()
    assert contents(tmp_path) == {name: b"mine"}


def test_the_demo_replaces_an_earlier_one_until_that_is_edited(demo, tmp_path):
    first_walk = {"seed": "valley", "expect": [{"id": "banks the coins", "read": "banked"}]}
    (tmp_path / "walk.json").write_text(json.dumps(first_walk))  # The first release's files.
    for name in ("demo.blend", "walk.wav"):
        (tmp_path / name).write_bytes(b"earlier")
    demo()
    demo()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "demo.blend"), compress=False)
    with pytest.raises(InputError, match=r"demo\.blend: This file is in the demo's way"):
        demo()


@pytest.mark.skipif(sys.platform == "win32", reason="Links need a privilege")
def test_saving_onto_a_link_replaces_its_target(level_scene, tmp_path):
    link, real = tmp_path / "link.blend", tmp_path / "kept/real.blend"
    replace_file(real, b"earlier")
    link.symlink_to("kept/real.blend")
    save_file(link)
    assert link.is_symlink() and real.stat().st_size > 1000

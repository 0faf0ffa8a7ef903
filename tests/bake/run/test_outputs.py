import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from bake import LodTarget, Options, Report, bake_file
from engine_runtime.errors import InputError
from engine_runtime.files import Staging, discard_unfinished, file_digest
from tests.bake import shapes
from tests.support.levels.small_levels import contents, cube
from tests.support.outside import ROOT

pytestmark = pytest.mark.platform

FAST = Options(quality="fast")
HALF = replace(FAST, targets=(LodTarget(ratio=0.5),))


def ball(folder, segments=16):
    return shapes.save(folder / "ball.glb", shapes.sphere(segments, 8))


@pytest.mark.parametrize("name", ["ball.lod1.glb", "ball.lods.json", "ball.lods.html"])
def test_a_file_made_by_hand_stops_the_bake(tmp_path, name):
    (tmp_path / name).write_bytes(cube())
    source = ball(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name}: This file is in the bake's way"):
        bake_file(source, tmp_path, replace(HALF, html=name.endswith("html")), use_cache=False)
    assert contents(tmp_path) == before


def test_a_lod_that_was_edited_is_kept_and_a_damaged_one_is_made_again(tmp_path):
    source, lod = ball(tmp_path), tmp_path / "ball.lod1.glb"
    bake_file(source, tmp_path, HALF)
    whole = contents(tmp_path)
    for damaged in (b"", whole[lod.name][:-9], whole[lod.name][:-9] + b"123456789"):
        lod.write_bytes(damaged)
        bake_file(source, tmp_path, HALF)
        assert contents(tmp_path) == whole
    lod.write_bytes(cube())
    with pytest.raises(InputError, match="in the bake's way"):
        bake_file(source, tmp_path, HALF)
    assert lod.read_bytes() == cube()


def test_a_report_of_the_first_release_still_says_what_is_ours(tmp_path):
    bake_file(ball(tmp_path), tmp_path / "out", replace(FAST, html=True))
    report = json.loads((tmp_path / "out/ball.lods.json").read_bytes())
    del report["checksum"]
    (tmp_path / "out/ball.lods.json").write_text(json.dumps(report))
    for folder in ("out", "clean"):
        bake_file(ball(tmp_path, 20), tmp_path / folder, HALF)
    assert contents(tmp_path / "out") == contents(tmp_path / "clean")


# Copies the folder as a kill would leave it, just before each change that the bake makes to it.
_WATCHED = """
import shutil, sys
from pathlib import Path
from bake import Options, LodTarget, bake_file

source, folder, moments = map(Path, sys.argv[1:])
taken = 0

def watch(event, arguments):
    global taken
    if event in ("os.rename", "os.remove") and Path(arguments[0]).parent == folder:
        taken += 1
        shutil.copytree(folder, moments / str(taken))

sys.addaudithook(watch)
bake_file(source, folder, Options((LodTarget(ratio=0.4), LodTarget(ratio=0.2)), "fast"))
"""


def test_killed_at_any_moment_no_report_is_wrong_and_the_next_bake_is_clean(tmp_path):
    bake_file(ball(tmp_path), tmp_path / "out", FAST)
    arguments = ball(tmp_path, 18), tmp_path / "out", tmp_path / "moments"
    subprocess.run([sys.executable, "-c", _WATCHED, *arguments], check=True, cwd=ROOT)
    states = {frozenset(contents(path).items()): path for path in tmp_path.glob("moments/*")}
    assert len(states) >= 8
    for moment in states.values():
        for report in map(Report.load, moment.glob("*.lods.json")):
            assert all(file_digest(moment / it.file) == it.sha256 for it in report.levels)
    killed = replace(FAST, targets=(LodTarget(ratio=0.4), LodTarget(ratio=0.2)))
    for segments, options in ((16, FAST), (18, killed), (20, HALF)):
        source, clean = ball(tmp_path, segments), tmp_path / f"clean {segments}"
        bake_file(source, clean, options)
        for moment in states.values():
            again = shutil.copytree(moment, tmp_path / f"{segments}-{moment.name}")
            bake_file(source, again, options)
            assert contents(again) == contents(clean)


def test_a_bake_survives_another_run_tidying_its_folder(tmp_path, monkeypatch):
    bake_file(ball(tmp_path), tmp_path / "clean", HALF)
    move = Staging.commit

    def move_then_tidy(*arguments):
        move(*arguments)
        discard_unfinished(tmp_path / "out")

    monkeypatch.setattr(Staging, "commit", move_then_tidy)
    bake_file(tmp_path / "ball.glb", tmp_path / "out", HALF)
    assert contents(tmp_path / "out") == contents(tmp_path / "clean")


@pytest.mark.parametrize(("old", "new"), [(b"</html>", b"</html>mine"), (b"<h1>", b"<h1>My ")])
def test_a_page_that_was_edited_is_neither_replaced_nor_removed(tmp_path, old, new):
    source, page = ball(tmp_path), tmp_path / "ball.lods.html"
    bake_file(source, tmp_path, replace(HALF, html=True))
    page.write_bytes(edited := page.read_bytes().replace(old, new))
    with pytest.raises(InputError, match="html: This file is in the bake's way"):
        bake_file(source, tmp_path, replace(HALF, html=True), use_cache=False)
    bake_file(source, tmp_path, HALF)
    assert page.read_bytes() == edited


def test_a_page_of_the_first_release_is_replaced(tmp_path):
    page = tmp_path / "ball.lods.html"
    bake_file(ball(tmp_path), tmp_path, replace(HALF, html=True))
    page.write_bytes(page.read_bytes().partition(b"<!-- SHA")[0] + b"</html>\n")
    bake_file(ball(tmp_path, 20), tmp_path, replace(HALF, html=True))
    assert b"<!-- SHA" in page.read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="Links need a privilege")
def test_a_bake_writes_through_links(tmp_path):
    bake_file(ball(tmp_path), tmp_path / "real", HALF)
    (tmp_path / "out").mkdir()
    for file in (tmp_path / "real").iterdir():
        (tmp_path / "out" / file.name).symlink_to(file)
    for folder in ("out", "clean"):
        bake_file(ball(tmp_path, 20), tmp_path / folder, HALF)
    assert contents(tmp_path / "real") == contents(tmp_path / "clean")
    assert all(file.is_symlink() for file in (tmp_path / "out").iterdir())

import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from bake import Codecs, LodTarget, Options, Report, bake_file, gltf
from engine_runtime.errors import InputError
from fieldwalk.executors import local_pool
from fieldwalk.tasks.batch import bake_all, find_jobs
from tests.bake import shapes

pytestmark = pytest.mark.platform

FAST = Options(quality="fast")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def ball(tmp_path):
    return shapes.save(tmp_path / "ball.glb", shapes.sphere(16, 8))


def test_the_same_input_gives_the_same_bytes(ball, tmp_path, quality):
    options = Options((LodTarget(ratio=0.3),), quality, billboard=True, compress=True)
    for name in ("a", "b"):
        report = bake_file(ball, tmp_path / name, options)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert Report.load(tmp_path / "a" / "ball.lods.json") == report
    assert Options.from_json(json.loads(json.dumps(options.to_json()))) == options
    assert report.levels[1].bytes == (tmp_path / "a" / "ball.lod1.glb").stat().st_size


def test_the_cache_follows_content_options_and_outputs(tmp_path):
    model = shapes.textured(shapes.sphere(16, 8), b"")
    model.link_image(0, "skin%20tone.png")
    source, image, out = tmp_path / "ball.glb", tmp_path / "skin tone.png", tmp_path / "out"
    source.write_bytes(gltf.to_glb(model))
    image.write_bytes(shapes.picture([[0]]))

    def is_cached(options=FAST):
        return bake_file(source, out, options).cached

    assert [is_cached(), is_cached()] == [False, True]
    os.utime(source, (0, 0))
    assert is_cached()
    for change in (
        lambda: image.write_bytes(shapes.picture([[9]])),
        lambda: (out / "ball.lod2.glb").write_bytes(b"damaged"),
        lambda: (out / "ball.lods.json").write_text("[]"),
    ):
        change()
        assert [is_cached(), is_cached()] == [False, True]
    assert not is_cached(replace(FAST, lock_borders=True))


def test_only_our_own_stale_lods_are_removed(ball, tmp_path):
    out = tmp_path / "out"
    bake_file(ball, out, FAST)
    (out / "ball.lod3.glb").write_bytes(b"the designer's own")
    bake_file(ball, out, replace(FAST, targets=(LodTarget(ratio=0.5),)))
    assert set(contents(out)) == {
        "ball.lod0.glb",
        "ball.lod1.glb",
        "ball.lod3.glb",
        "ball.lods.json",
    }


def test_a_failed_bake_leaves_the_last_one_whole(ball, tmp_path):
    bake_file(ball, tmp_path / "out", FAST)
    before = contents(tmp_path / "out")
    with pytest.raises(InputError, match="cannot be written"):
        bake_file(ball, ball / "inside", FAST)
    with pytest.raises(InputError, match="not a file name"):
        bake_file(ball, tmp_path / "out", FAST, stem="../escaped")
    ball.write_bytes(ball.read_bytes()[:-40])
    with pytest.raises(InputError, match="cut off"):
        bake_file(ball, tmp_path / "out", FAST)
    assert contents(tmp_path / "out") == before


def test_folders_keep_their_layout_and_skip_baked_lods(ball, tmp_path):
    (tmp_path / "deep").mkdir()
    for name in ("deep/ball.GLB", "ball.gltf", ".hidden.glb"):
        (tmp_path / name).write_bytes(ball.read_bytes())
    out = tmp_path / "out"
    for _ in range(2):
        jobs = find_jobs([tmp_path, ball], out, FAST)
        names = {job.report_path.relative_to(out).as_posix() for job in jobs}
        assert names == {"ball.lods.json", "ball.gltf.lods.json", "deep/ball.lods.json"}
        results = bake_all(jobs, ThreadPoolExecutor, Codecs(), lambda *_: None)
    assert all(result.cached for result in results)
    with pytest.raises(InputError, match="would overwrite"):
        find_jobs([ball, tmp_path / "deep/ball.GLB"], out, FAST)


def test_a_model_that_kills_its_worker_stops_no_other(ball, tmp_path):
    fatal = shapes.textured(shapes.sphere(16, 8), shapes.picture([[0]]))
    (tmp_path / "fatal.glb").write_bytes(gltf.to_glb(fatal))
    jobs = find_jobs([tmp_path], tmp_path / "out", replace(FAST, halve_textures=True))
    codecs = Codecs(decode_image=shapes.end_process)
    good, bad = bake_all(jobs, lambda count: local_pool(2, count), codecs, lambda *_: None)
    assert good.source == "ball.glb"
    assert "fatal.glb: Its worker failed" in str(bad)


@pytest.mark.parametrize(
    "make",
    [
        LodTarget,
        lambda: LodTarget(ratio=0.5, triangles=3),
        lambda: LodTarget(ratio=float("nan")),
        lambda: LodTarget(triangles=0),
        lambda: LodTarget(error=-1),
        lambda: Options((LodTarget(ratio=0.1), LodTarget(ratio=0.5))),
        lambda: Options((LodTarget(ratio=0.5),) * 17),
        lambda: Options(quality="good"),
        lambda: Options(pixel_error=0),
    ],
)
def test_bad_options_are_refused(make):
    with pytest.raises(InputError):
        make()


def test_more_workers_may_be_asked_for_than_windows_can_wait_for():
    with local_pool(64, 64) as pool:
        assert pool.submit(abs, -3).result() == 3

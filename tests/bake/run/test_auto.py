import json
import re
from itertools import pairwise

import numpy as np
import pytest

from bake import Options, Report, bake_file, gltf
from engine_runtime.errors import InputError
from tests.bake import shapes
from tests.bake.inspecting import lods
from tests.support.outside import validator_errors


def bumpy(columns, scale=1):
    ball = shapes.sphere(columns, columns // 2)
    points = ball["POSITION"] * (1 + 0.1 * np.sin(5 * ball["POSITION"]).prod(axis=1))[:, None]
    return {
        "POSITION": points * scale,
        "TEXCOORD_0": ball["TEXCOORD_0"],
        "triangles": ball["triangles"],
    }


def auto(baked, model, **options):
    return baked(model, auto=True, **{"hysteresis": 0} | options)[0]


def test_a_dense_model_gets_cheap_and_a_cheap_one_gets_few_lods(baked):
    dense, cheap, crate = (auto(baked, it) for it in (bumpy(100), bumpy(10), shapes.box(0, 1)))
    assert dense.levels[-1].triangles <= 30
    assert len(dense.levels) > len(cheap.levels) > len(crate.levels) == 1
    assert "too simple" in crate.notes[0]
    for finer, coarser in pairwise(dense.levels):
        assert finer.triangles >= 2 * coarser.triangles
        assert coarser.switch_distance >= max(1.25 * finer.switch_distance, coarser.good_from)
    assert 0 < dense.hysteresis < dense.levels[1].switch_distance / 4


def test_distances_go_by_size_and_by_the_pixel_error(baked):
    small, large = (auto(baked, bumpy(24, scale)).levels[-1] for scale in (0.01, 10))
    assert small.triangles == large.triangles
    assert large.switch_distance / small.switch_distance == pytest.approx(1000, rel=0.15)
    assert large.screen_size == pytest.approx(935 * 21 / large.switch_distance, rel=0.1)
    strict = auto(baked, bumpy(24, 10), pixel_error=1).levels[-1]
    assert (
        strict.switch_distance / strict.triangles**-0.5
        > 1.3 * large.switch_distance / large.triangles**-0.5
    )


def test_a_hysteresis_that_is_given_is_kept_and_useless_lods_are_left_out(baked):
    report = auto(baked, bumpy(24, 0.01), hysteresis=6)
    assert report.hysteresis == 6
    assert [lod.switch_distance > 6 for lod in report.levels] == [False, True]


@pytest.fixture
def textured(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (64, 64, 3))
    (tmp_path / "my ball.glb").write_bytes(
        gltf.to_glb(shapes.textured(bumpy(24), shapes.picture(noise)))
    )
    return tmp_path / "my ball.glb"


def test_images_are_written_once_and_the_chain_is_at_most_twice_the_source(textured, tmp_path):
    options, out = Options((), "fast", auto=True, hysteresis=0, share_images=True), tmp_path / "out"
    report = bake_file(textured, out, options)
    (image,) = report.images
    assert sum(it.bytes for it in report.files) <= 2 * textured.stat().st_size
    assert {lod.image(0) for lod in lods(out, report)} == {gltf.read(textured).image(0)}
    assert {lod.resources for lod in lods(out, report)} == {(image.file,)}
    assert not validator_errors(out / report.levels[1].file)
    assert bake_file(textured, out, options).cached
    (out / image.file).unlink()
    assert not bake_file(textured, out, options).cached
    bake_file(textured, out, Options(quality="fast"))
    assert not (out / image.file).exists()


def test_a_shared_image_that_was_edited_is_neither_replaced_nor_removed(textured, tmp_path):
    options = Options(quality="fast", share_images=True)
    path = tmp_path / bake_file(textured, tmp_path, options).images[0].file
    path.write_bytes(edited := shapes.picture(np.zeros((4, 4, 3))))
    with pytest.raises(InputError, match=re.escape(path.name)):
        bake_file(textured, tmp_path, options)
    bake_file(textured, tmp_path, Options(quality="fast"))
    assert path.read_bytes() == edited


def test_the_page_can_flip_each_lod_at_its_size_on_screen(textured, tmp_path):
    report = bake_file(textured, tmp_path, Options(quality="fast", html=True))
    page = (tmp_path / "my ball.lods.html").read_text("utf-8")
    assert page.count('<img class="lod"') == page.count('<img class="source"') == 3
    for lod in report.levels[1:]:
        assert f"{lod.screen_size:,.0f} px" in page
        assert f"{lod.image_error:.1f} of 255" in page


def test_options_of_release_1_have_the_same_json_and_new_ones_come_back(tmp_path, textured):
    assert not {"atlas", "keep", "auto", "share_images"} & Options().to_json().keys()
    options = Options(atlas=True, keep=("Door",), auto=True, share_images=True)
    assert Options.from_json(json.loads(json.dumps(options.to_json()))) == options
    report = bake_file(textured, tmp_path, Options(quality="fast", share_images=True))
    assert Report.load(tmp_path / "my ball.lods.json") == report

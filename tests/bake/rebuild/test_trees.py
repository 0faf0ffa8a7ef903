import numpy as np
import pytest

import bake
from bake.rebuild.cloud import _trimmed
from bake.source.images import half_size
from bake.source.materials import COLOUR
from engine_runtime.png import decode_png
from tests.bake import inspecting, shapes
from tests.bake.pictures import photos, resemblance
from tests.support.outside import validator_errors

GREEN = (0.1, 0.6, 0.1)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """The folder, the report, and the lods with an atlas and without."""
    folder = tmp_path_factory.mktemp("tree")
    trunk = shapes.grid(
        12,
        12,
        lambda u, v: (0.15 * np.cos(6.283185 * u), 2.5 * v - 2.5, 0.15 * np.sin(6.283185 * u)),
    )
    colours = ((0.3, 0.15, 0.05), GREEN)
    materials = [
        {"doubleSided": True, "pbrMetallicRoughness": {"baseColorFactor": [*it, 1]}}
        for it in colours
    ]
    leaves = shapes.leaves(1200)
    del trunk["TEXCOORD_0"], leaves["TEXCOORD_0"]
    source = shapes.save(folder / "tree.glb", trunk, leaves, materials=materials)
    targets = bake.LodTarget(triangles=70), bake.LodTarget(triangles=16)
    plain = bake.bake_file(source, folder / "plain", bake.Options(targets, "fast"))
    report = bake.bake_file(source, folder, bake.Options(targets, "fast", atlas=True))
    assert "giant leaves" in plain.notes[0]
    return folder, report, inspecting.lods(folder, report), inspecting.lods(folder / "plain", plain)


def test_a_trunk_with_a_cloud_and_then_a_cloud_replace_giant_leaves(tree):
    folder, report, (full, *lods), (_, *plain) = tree
    assert [lod.recipe for lod in report.levels[1:]] == [
        "atlas on trunk and cloud",
        "atlas on cloud",
    ]
    assert [(lod.triangles, lod.draws) for lod in report.levels[1:]] == [(70, 1), (16, 1)]
    assert all(1 < lod.overdraw < 10 for lod in report.levels[1:])
    assert not validator_errors(*(folder / lod.file for lod in report.levels[1:]))
    for lod, giant in zip(lods, plain, strict=True):
        assert "extensionsUsed" not in lod.json
        assert resemblance(lod, full).error_at(48) < 0.7 * resemblance(giant, full).error_at(48)


@pytest.mark.parametrize("eye", [(0, 1, 0), (1, 0, 0), (1, 0.5, 1)])
def test_a_cloud_covers_as_much_from_any_side_and_has_no_light_baked_in(tree, eye):
    full, *lods = tree[2]
    for lod in lods:
        seen = photos(lod, full, [eye])
        assert len(seen.seen) == pytest.approx(len(photos(full, full, [eye]).seen), rel=0.15)
        leaves = seen.surface[:, COLOUR][seen.surface[:, 1] > 0.4]
        assert np.median(leaves, axis=0) == pytest.approx(GREEN, abs=0.02)
        assert np.mean(np.abs(leaves - GREEN).max(axis=1) < 0.05) > 0.9


def test_a_cloud_keeps_its_coverage_under_mipmaps(tree):
    full, lod, _ = tree[2]
    wanted, pixels = len(photos(lod, full).seen), decode_png(lod.image(0))
    for _ in range(3):
        pixels, smaller = half_size(pixels, is_colour=True), lod.copy()
        smaller.json["images"][0]["bufferView"] = smaller.add_view(shapes.picture(pixels))
        assert len(photos(smaller, full).seen) == pytest.approx(wanted, rel=0.08)


def test_a_card_is_trimmed_to_its_leaves():
    kite = np.array([(0, 0, 0), (3, 1, 0), (4, 4, 0), (1, 3, 0)], float)
    points = np.random.default_rng(0).dirichlet([0.2] * 4, 2000) @ kite
    x, y, _ = _trimmed(points, np.zeros(3), np.array([0, 0, 1.0]), 4).T
    assert 8 < np.sum(x * np.roll(y, -1) - y * np.roll(x, -1)) / 2 < 10.5  # Its box has 16.

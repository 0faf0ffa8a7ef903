import numpy as np
import pytest
from PIL import Image, ImageDraw

from bake import gltf
from engine_runtime.png import decode_png
from tests.bake import shapes
from tests.bake.inspecting import corner_values, primitives, world_corners
from tests.support.outside import validator_errors

TWO_SIDED = [{"doubleSided": True}] * 2


def coverage(document):
    """Silhouette pixels from six directions, drawn by Pillow."""
    total = 0
    for frame in np.linalg.qr(np.random.default_rng(5).normal(size=(6, 3, 3)))[0]:
        image = Image.new("1", (1200, 1200))
        pen = ImageDraw.Draw(image)
        for triangle in (
            (world_corners(document) @ frame[:, :2] * 400 + 600).reshape(-1, 6).tolist()
        ):
            pen.polygon(triangle, fill=1)
        total += np.count_nonzero(image)
    return total


def test_leaves_reach_the_count_and_keep_their_coverage(baked, quality):
    model = shapes.document(shapes.leaves(500), materials=TWO_SIDED)
    report, lods = baked(model, 0.5, 0.25, 0.1, quality=quality)
    assert [lod.triangles for lod in report.levels] == [1000, 500, 250, 100]
    for lod in lods[1:]:
        assert coverage(lod) / coverage(lods[0]) == pytest.approx(1, abs=0.05)
        assert np.abs(gltf.bounds(lod)).max() <= np.abs(report.bounds).max() + 1e-6


def test_without_foliage_the_crown_thins_out(baked):
    _, (full, lod) = baked(
        shapes.document(shapes.leaves(), materials=TWO_SIDED), 0.1, foliage=False
    )
    assert coverage(lod) < 0.6 * coverage(full)


def test_the_trunk_is_spent_first(baked):
    model = shapes.document(shapes.sphere(48, 24), shapes.leaves(200), materials=TWO_SIDED)
    _, (_, half, tenth) = baked(model, 0.5, 0.1)
    assert len(gltf.triangles_of(half, primitives(half)[1])) == 400
    assert 0 < len(gltf.triangles_of(tenth, primitives(tenth)[1])) < 200


def test_windows_are_not_leaves(baked):
    panes = [
        shapes.grid(1, 1, lambda u, v, n=n: (n % 8 + u / 2, n // 8 + v / 2, 0 * u + 4.01))
        for n in range(64)
    ]
    ball = shapes.sphere(16, 8)
    report, _ = baked(shapes.document(shapes.joined(panes), ball), 0.2)
    assert "leaves" not in report.levels[1].recipe


def test_the_billboard_is_plain_gltf_with_the_models_picture(baked, tmp_path):
    red_over_blue = np.repeat([[(0, 0, 255)], [(255, 0, 0)]], 16, axis=0)
    model = shapes.textured(shapes.sphere(), shapes.picture(red_over_blue))
    model.json["asset"]["copyright"] = "Someone"
    model.json["nodes"][0]["translation"] = [50, 1, 0]
    report, (*_, planes) = baked(model, 0.5, billboard=True)
    assert (report.levels[2].recipe, report.levels[2].triangles) == ("billboard", 10)
    assert report.levels[2].switch_distance > report.levels[1].switch_distance
    assert not validator_errors(tmp_path / report.levels[2].file)
    assert "extensionsUsed" not in planes.json
    assert planes.json["asset"]["copyright"] == "Someone"
    assert np.allclose(gltf.bounds(planes), report.bounds, atol=1e-4)

    atlas = decode_png(planes.image(0))
    points, uvs = (corner_values(planes, name)[:8] for name in ("POSITION", "TEXCOORD_0"))
    weights = np.random.default_rng(0).dirichlet((1, 1, 1), 50)
    offsets = (weights @ points).reshape(-1, 3) - (50, 1, 0)
    x, y = ((weights @ uvs).reshape(-1, 2) * atlas.shape[1::-1]).astype(int).T
    texels, radii = atlas[y, x], np.linalg.norm(offsets, axis=1)
    assert (texels[radii < 0.95, 3] == 255).all()
    assert (texels[radii > 1.05, 3] == 0).all()
    clear = (radii < 0.9) & (np.abs(offsets[:, 1]) > 0.15)
    assert np.array_equal(texels[clear, 0] > texels[clear, 2], offsets[clear, 1] > 0)

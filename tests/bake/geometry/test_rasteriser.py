import numpy as np
import pytest
from scipy import ndimage

from bake.geometry.mesh import interpolate
from bake.geometry.rasteriser import Sieve, coverage, rasterise
from bake.geometry.views import Views
from bake.measure.holes import holes
from tests.bake import shapes


def test_each_pixel_shows_the_nearest_triangle_that_a_ray_would_hit():
    corners = np.random.default_rng(0).normal(size=(30, 3, 3)).astype(np.float32)
    positions, triangles = corners.reshape(-1, 3), np.arange(90).reshape(-1, 3)
    views = Views.all_round(positions, 5, 24)
    seen = rasterise(views, positions, triangles)
    view, row, column = np.indices(views.shape).reshape(3, -1)
    flat = np.stack([column + 0.5 - 12, 12 - row - 0.5], axis=1) * views.pixel
    starts = views.centres[view] + np.einsum("nk,nki->ni", flat, views.axes[view, :2])
    depths = np.full((len(starts), len(corners)), -np.inf)
    for number, (a, b, c) in enumerate(corners):
        system = np.stack(np.broadcast_arrays(b - a, c - a, -views.axes[view, 2]), axis=2)
        u, v, depth = np.linalg.solve(system, (starts - a)[..., None])[..., 0].T
        depths[:, number] = np.where((u >= 0) & (v >= 0) & (u + v <= 1), depth, -np.inf)
    assert np.array_equal(seen.pixels, np.flatnonzero(np.isfinite(depths.max(axis=1))))
    assert np.array_equal(seen.triangles, depths[seen.pixels].argmax(axis=1))
    assert seen.depths == pytest.approx(depths[seen.pixels].max(axis=1), abs=1e-3)
    hits = starts[seen.pixels] + views.axes[view[seen.pixels], 2] * seen.depths[:, None]
    assert interpolate(positions, triangles[seen.triangles], seen.weights) == pytest.approx(
        hits, abs=1e-3
    )


def test_a_closed_surface_has_no_gaps_and_shows_its_inside_only_when_cut_open():
    ball = shapes.icosphere(3000)
    views = Views.all_round(ball["POSITION"], 12, 64)
    covered = coverage(views, ball["POSITION"], ball["triangles"], two_sided=False)
    assert all(np.array_equal(ndimage.binary_fill_holes(it), it) for it in covered)
    backs = Sieve(np.ones(len(ball["triangles"]), bool), lambda seen: ~seen.is_front)
    assert not coverage(views, ball["POSITION"], ball["triangles"], False, backs).any()
    assert np.array_equal(
        coverage(views, ball["POSITION"], ball["triangles"], True, backs), covered
    )


@pytest.mark.parametrize("seed", range(5))
def test_holes_are_the_gaps_that_are_enclosed(seed):
    random = np.random.default_rng(seed)
    covered = np.pad(random.random((3, 20, 20)) < 0.5, ((0, 0), (1, 1), (1, 1)))
    solid = random.random(covered.shape) < 0.7
    enclosed = np.array([ndimage.binary_fill_holes(it) for it in covered]) & ~covered
    assert np.array_equal(holes(solid, covered), np.flatnonzero(enclosed & solid))

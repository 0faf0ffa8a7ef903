import numpy as np
import pytest

from bake.geometry import closest
from bake.geometry.mesh import interpolate


def sampled_distances(points, corners):
    """To a fine grid on every triangle, so a little too far and never too near."""
    steps = np.array([(i, j, 40 - i - j) for i in range(41) for j in range(41 - i)]) / 40
    return np.linalg.norm(points[:, None] - (steps @ corners).reshape(-1, 3), axis=2).min(axis=1)


@pytest.mark.parametrize("count", [1, 5, 70])
@pytest.mark.parametrize("as_if_large", [False, True])
def test_closest_points_match_brute_force(count, as_if_large, monkeypatch):
    if as_if_large:
        monkeypatch.setattr(closest, "_SPLIT_UP_TO", 0)
        monkeypatch.setattr(closest, "_PAIRS_AT_ONCE", 20)
    random = np.random.default_rng(count)
    corners = random.random((count, 1, 3)) + 0.3 * random.random((count, 3, 3))
    corners[2::5, 1] = corners[2::5, 0]
    corners[3::7] = corners[3::7, :1]
    positions, triangles = corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)
    points, tree = random.random((60, 3)) * 2 - 0.4, closest.TriangleTree(positions, triangles)

    distances, found, weights = tree.closest(points)
    excess = sampled_distances(points, corners) - distances
    assert -1e-5 < excess.min() <= excess.max() < 5e-3
    assert weights.min() > -1e-6
    reached = interpolate(positions, triangles[found], weights)
    assert np.allclose(np.linalg.norm(reached - points, axis=1), distances, atol=1e-5)
    assert np.allclose(tree.closest(points, random.integers(0, count, 60))[0], distances, atol=1e-6)

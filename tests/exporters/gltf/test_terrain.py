from collections import Counter

import numpy as np
import pytest

from bake.gltf import read
from engine_runtime.storage import level_from_json
from exporters.export import export_level
from exporters.options import GltfOptions
from tests.support.levels.small_levels import loaded, world_triangles
from tests.support.surfaces import terrain_surface

HILLS = {
    "terrain": {
        "bounds": {"w": 150, "d": 100},
        "height": 6,
        "frequency": 0.02,
        "segments": [150, 100],
        "materialRegions": [{"center": [0, 0], "radius": 20, "material": "sand"}],
    }
}


def ground_of(file):
    return np.concatenate(list(world_triangles(read(file))))


def heights_on(triangles, points):
    """By a plain search of all the triangles, seen from above."""
    a, b, c = triangles.transpose(1, 0, 2)
    upright = np.abs(np.cross(b - a, c - a)[:, 1]) < 1e-9
    a, b, c = a[~upright], b[~upright], c[~upright]
    inverse = np.linalg.inv(np.stack([(b - a)[:, ::2], (c - a)[:, ::2]], axis=2))
    for point in points:
        u, v = np.einsum("nij,nj->in", inverse, point - a[:, ::2])
        n = np.minimum(np.minimum(u, v), 1 - u - v).argmax()
        yield a[n, 1] + u[n] * (b - a)[n, 1] + v[n] * (c - a)[n, 1]


@pytest.mark.parametrize("compress", [False, True])
def test_tiles_are_lighter_keep_to_the_ground_and_leave_no_crack(tmp_path, compress):
    export_level(loaded(HILLS), tmp_path, options=GltfOptions(compress, terrain_error=0.1))
    assert len(read(tmp_path / "level.glb").items("meshes")) == 3 * 2
    tiles, full = ground_of(tmp_path / "level.glb"), ground_of(tmp_path / "terrain.glb")
    assert len(full) == 2 * 150 * 100
    assert len(tiles) < len(full) / 2

    edges = Counter((*face[n - 1], *face[n]) for face in tiles.tolist() for n in range(3))
    unmatched = [edge for edge in edges if edges[edge] != edges[edge[3:] + edge[:3]]]
    assert len(unmatched) == 2 * (150 + 100)
    assert all(abs(x) == 75 or abs(z) == 50 for x, _, z, *_ in unmatched)

    nodes = np.random.default_rng(3).choice(full[:, 0], 400)
    assert np.abs(list(heights_on(tiles, nodes[:, ::2])) - nodes[:, 1]).max() <= 0.1 + 1e-5


def test_the_glb_splits_a_cell_as_the_engine_does(tmp_path):
    limits = {"minX": -1, "minZ": -1, "maxX": 1, "maxZ": 1}
    for corner in range(4):
        offsets = np.eye(4)[corner].tolist()
        data = {
            "terrain": {"bounds": {"w": 2, "d": 2}, "segments": 1},
            "sculpt": {"bounds": limits, "cellSize": 2, "cols": 1, "rows": 1, "offsets": offsets},
        }
        export_level(loaded(data), tmp_path)
        surface = terrain_surface(level_from_json(data).environment)
        assert surface.positions[:, 1].max() == 1
        for name in ("terrain.glb", "level.glb"):
            assert np.array_equal(ground_of(tmp_path / name), surface.positions[surface.triangles])

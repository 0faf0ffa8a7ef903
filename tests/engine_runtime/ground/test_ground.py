import json
from pathlib import Path

import numpy as np
import pytest

from engine_runtime.authoring.compiler import Compiler
from engine_runtime.errors import InputError
from engine_runtime.geometry.polyline_set import PolylineSet
from engine_runtime.ground.ground import Ground
from engine_runtime.level.environment import Environment, River
from engine_runtime.storage import load_level
from tests.support.full_scan import full_scan
from tests.support.levels.landscapes import damaged, random_plan
from tests.support.surfaces import road_surfaces, terrain_surface

VECTORS = Path(__file__).parents[2] / "conformance/vectors"


@pytest.mark.parametrize("seed", range(12))
def test_the_index_answers_as_a_full_scan_does(seed):
    rng = np.random.default_rng(seed)
    # Whole numbers make many ties, and some segments of no length.
    lines = [np.cumsum(rng.integers(-9, 10, (rng.integers(0, 30), 2)), 0) * 1.0 for _ in range(8)]
    index = PolylineSet(lines, rng.choice([-1, 0, 3, 5, 40, np.inf], 8))
    x, z = rng.integers(-60, 60, (2, rng.choice([1, 7, 3000]))) * rng.choice([0.5, 1, 20])
    for found, scanned in zip(index.hits(x, z), full_scan(index, x, z), strict=True):
        assert np.array_equal(found, scanned)


@pytest.mark.parametrize("seed", range(6))
def test_a_point_a_list_and_a_grid_give_the_same_bits(seed):
    rng = np.random.default_rng(seed)
    ground = Compiler().compile(random_plan(rng)).ground
    x, z = rng.uniform(-80, 80, (1, 40)), rng.uniform(-80, 80, (30, 1))
    xs, zs = (axis.ravel() for axis in np.broadcast_arrays(x, z))
    assert np.array_equal(ground.heights(x, z).ravel(), ground.heights(xs, zs))
    assert np.array_equal(ground.palette(x, z).reshape(-1, 3, 3), ground.palette(xs, zs))
    assert ground.heights(xs, zs).tolist() == list(map(ground.height, xs.tolist(), zs.tolist()))
    assert ground.slopes(xs[:9], zs[:9]) == pytest.approx(list(map(ground.slope, xs[:9], zs[:9])))
    assert ground.heights([], []).shape == (0,) and ground.heights(1, 2) == ground.height(1, 2)


def test_a_river_has_water_only_along_its_bed():
    river = River(id="river", points=((0, 5, 0), (10, 3, 0)), width=4)
    ground = Ground(Environment(), [river])
    assert (ground.water_height(5, 1.9), ground.water_height(5, 2.1)) == (4, None)


def load(folder, environment):
    (folder / "ground.json").write_text(json.dumps(environment), encoding="utf-8")
    return load_level(folder / "ground.json").level


@pytest.mark.parametrize(
    ("environment", "said"),
    [
        ({"terrain": {"segments": 1e9}}, "segments.*16,785,409"),
        ({"terrain": {"octaves": 1e9}}, "octaves.*24"),
        ({"terrain": {"bounds": {"w": 0}}}, "bounds"),
        ({"terrain": {"cellSize": 1e-300}}, "cellSize.*0.513"),
        ({"terrain": {"height": 1e300}}, "number 1e"),
        ({"terrain": {"flatten": [{"center": [0, 0], "radius": 1}] * 20_001}}, "20,000"),
        ({"roads": [{"path": [[0, 0], [9e6, 0]]}]}, "metres of line"),
        ({"roads": [{"path": [[0, 0], [1, 0]], "width": 1e5}]}, "drawn road"),
        (
            {
                "terrain": {
                    "segments": 2000,
                    "pathProfiles": [{"points": [[0, 0]] * 999, "width": 999}],
                }
            },
            "vertices along its roads",
        ),
    ],
)
def test_ground_beyond_the_limits_is_refused(tmp_path, environment, said):
    with pytest.raises(InputError, match=rf"ground\.json.*{said}"):
        load(tmp_path, environment)


def test_damaged_environments_are_refused_or_drawn(tmp_path):
    rng, refused = np.random.default_rng(0), 0
    files = [VECTORS / f"{name}.json" for name in ("terrain-mesh", "road-drape", "path-profiles")]
    cases = [case["input"] for file in files for case in json.loads(file.read_bytes())["cases"]]
    for _ in range(150):
        environment = damaged(rng, cases[rng.integers(len(cases))]["environment"])
        try:
            level = load(tmp_path, environment)
        except InputError:
            refused += 1
            continue
        for surface in filter(None, [terrain_surface(level.environment), *road_surfaces(level)]):
            assert np.isfinite(surface.positions).all(), environment
        assert np.isfinite(Ground.of(level).height(1, 2)), environment
    assert 30 < refused < 130

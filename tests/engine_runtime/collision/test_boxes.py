import math
from itertools import product

import numpy as np
import pytest

from engine_runtime.collision.boxes import BoxSolids
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.ground.ground import Ground
from engine_runtime.level import Level
from engine_runtime.level.models import Box
from engine_runtime.level.placements import Placements

COLLISION = {
    "gate": (
        Box(center=(-9, 1, 0), half_extents=(0.5, 1, 2), rotation_y=0.4),
        Box(center=(3, 2, 1), half_extents=(1, 2, 0.2)),
    ),
    "wall": (Box(center=(0, 0, 0), half_extents=(300, 1, 0.5)),),
}


@pytest.fixture(scope="module")
def placed():
    rng = np.random.default_rng(4)
    models = ("wall", *rng.choice(["gate", "ghost"], 299).tolist())
    bases = upright_bases(rng.uniform(0, 7, 300), rng.uniform(0.5, 2, 300))
    bases[::7] = rng.uniform(-2, 2, (43, 3, 3))
    positions = rng.uniform(-100, 100, (300, 3)) * (1, 0.02, 1)
    return Placements(tuple(map(str, range(300))), models, positions, bases)


@pytest.fixture(scope="module")
def obstacles(placed):
    return BoxSolids(Ground.of(Level()), COLLISION, placed)


def every_box(obstacles):
    return obstacles.near(0, 0, math.inf)


def test_each_box_is_the_bound_of_its_corners(placed, obstacles):
    wanted = []
    for model, position, basis in zip(placed.models, placed.positions, placed.bases, strict=True):
        for box in COLLISION.get(model, ()):
            corners = np.array(list(product((-1, 1), repeat=3))) * box.half_extents
            world = position + (corners @ upright_bases(box.rotation_y)[0].T + box.center) @ basis.T
            wanted.append([*world.min(axis=0), *world.max(axis=0)])
    assert np.array([box[2:] for box in every_box(obstacles)]) == pytest.approx(np.array(wanted))


def test_near_gives_what_a_full_scan_does(obstacles):
    boxes, rng = every_box(obstacles), np.random.default_rng(1)
    for x, z, reach in rng.uniform((-120, -120, 0), (120, 120, 12), (300, 3)).tolist():
        assert obstacles.near(x, z, reach) == [
            box
            for box in boxes
            if box.min_x - reach <= x <= box.max_x + reach
            and box.min_z - reach <= z <= box.max_z + reach
        ]


def test_a_ray_finds_the_first_box_of_a_full_scan(obstacles):
    boxes, rng = [box for box in every_box(obstacles) if box.id != "0"], np.random.default_rng(2)
    bounds, hit_count = np.array([box[2:] for box in boxes]).reshape(-1, 2, 3), 0
    for limit in [5, 60, math.inf] * 70:
        origin, heading = (
            rng.uniform(-150, 150, 3) * (1, 0.01, 1),
            rng.normal(size=3) * (1, 0.01, 1),
        )
        planes = (bounds - origin) / heading * np.linalg.norm(heading)
        enter, leave = planes.min(axis=1).max(axis=1).clip(0), planes.max(axis=1).min(axis=1)
        distances = np.where((enter <= leave) & (enter <= limit), enter, np.inf)
        hit = obstacles.ray(tuple(origin), tuple(heading), limit, ignore={"0"})
        hit_count += bool(hit)
        assert (hit.distance if hit else math.inf) == pytest.approx(distances.min())
    assert hit_count > 30


def test_a_hit_names_its_instance_point_and_face():
    crate = Placements(("crate",), ("box",), np.array([[10.0, 0, 0]]), np.eye(3)[None])
    level = Level(collision={"box": (Box(center=(0, 1, 0), half_extents=(1, 1, 1)),)})
    obstacles = BoxSolids(Ground.of(level), level.collision, crate)
    assert obstacles.ray((0, 1, 0), (2, 0, 0), 9) == ("crate", 9, (9, 1, 0), (-1, 0, 0), False)
    assert obstacles.ray((10, 9, 0), (0, -1, 0), math.inf).normal == (0, 1, 0)
    assert obstacles.ray((10, 1, 0), (0, 0, 1), 1).distance == 0
    assert obstacles.ray((0, 1, 0), (1, 0, 0), 8.9) is None
    assert obstacles.ray((0, 1, 0), (0, 0, 0), 99) is None

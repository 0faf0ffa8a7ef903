import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

from engine_runtime.collision.mesh_file import read_mesh
from engine_runtime.collision.patch import Patch, face_normals
from engine_runtime.errors import InputError
from engine_runtime.level import LoadedLevel
from engine_runtime.level.placements import Placements
from engine_runtime.play.game import Game
from engine_runtime.world import World
from exporters.checks import check_level
from tests.support.levels.mesh_courses import box, course, floor, mesh_of, ramp, stairs, subdivided


def solids_of(loaded):
    return World(loaded.level, loaded.assets).solids


def distance_to_axis(corners, x, z, low, high):
    """By a general minimiser, which shares nothing with the closed forms."""

    def squared(v):
        point = corners[0] + v[0] * (corners[1] - corners[0]) + v[1] * (corners[2] - corners[0])
        return np.sum((point - (x, v[2], z)) ** 2)

    inside = {"type": "ineq", "fun": lambda v: 1 - v[0] - v[1]}
    bounds = (0, 1), (0, 1), (low, high)
    found = minimize(squared, (0.3, 0.3, low), bounds=bounds, constraints=inside, tol=1e-13)
    return math.sqrt(found.fun)


def test_a_capsule_just_touches_a_triangle_at_each_end_of_its_span():
    corners = np.random.default_rng(1).uniform(-0.8, 0.8, (40, 3, 3))
    corners[:6, 1, ::2] = corners[:6, 0, ::2]  # Upright walls, each with an upright edge.
    corners[6:12, :, 1] = 0.2
    normals = face_normals(corners)
    patch = Patch(corners, normals / np.linalg.norm(normals, axis=1, keepdims=True))
    spans = patch.spans(0.1, -0.05, 0.3, 1.8)
    assert 20 < np.isfinite(spans.high).sum() < 40
    for triangle, low, high in zip(corners, spans.low, spans.high, strict=True):
        if np.isnan(high):
            assert distance_to_axis(triangle, 0.1, -0.05, -9, 9) > 0.3
        for y in () if np.isnan(high) else (low, high):
            assert distance_to_axis(triangle, 0.1, -0.05, y + 0.3, y + 1.5) == pytest.approx(
                0.3, abs=1e-4
            )


@pytest.mark.parametrize(("detail", "count"), [(0, 400), (3, 12)])
def test_a_ray_finds_what_a_scan_of_every_triangle_does(detail, count):
    chance, model = np.random.default_rng(2), subdivided(box((-1, 0, -2), (1, 2, 2)), detail)
    positions, bases = chance.uniform(-9, 9, (count, 3)), chance.uniform(-1, 1, (count, 3, 3))
    solids = solids_of(course(model, positions=positions, bases=bases))
    placed = np.einsum("nij,tcj->ntci", bases, model) + positions[:, None, None]
    first, second, third = placed.reshape(-1, 3, 3).transpose(1, 0, 2)
    hits = 0
    for limit in (0.8, 30) * 40:
        origin, way = (
            chance.uniform(-9, 9, 3),
            chance.choice(positions) + chance.uniform(-0.2, 0.2, 3),
        )
        way = (way - origin) / np.linalg.norm(way - origin)
        system = np.stack([second - first, third - first, np.tile(-way, (len(first), 1))], axis=2)
        u, v, far = np.linalg.solve(system, (origin - first)[..., None])[..., 0].T
        far[(u < 0) | (v < 0) | (u + v > 1) | (far < 0) | (far > limit)] = np.inf
        hit = solids.ray(tuple(origin), tuple(way), limit)
        assert (hit.distance if hit else np.inf) == pytest.approx(far.min())
        assert not hit or hit.id == f"course-{far.argmin() // len(model)}"
        hits += bool(hit)
    assert hits > 30


def test_a_ray_slips_through_no_shared_edge_and_knows_a_mirrored_front():
    solids = solids_of(course(subdivided(floor(4), 4), bases=[np.diag([-1, 1, 1])]))
    for x, z in np.mgrid[-3:4, -3:4].reshape(2, -1).T.tolist():
        assert solids.ray((x, 5, z), (0, -1, 0), 9) == ("course-0", 5, (x, 0, z), (0, 1, 0), False)
    assert solids.ray((0, -1, 0), (0, 1, 0), 9).is_from_behind
    assert solids.ray((0, 5, 0), (0, -1, 0), 9, {"course-0"}) is None


def test_the_floor_is_the_highest_below_a_height_and_bridges_a_crack():
    planks = box((-2, 2.9, -1), (-0.02, 3, 1)), box((0.02, 2.9, -1), (2, 3, 1))
    solids = solids_of(course(floor(y=-2), ramp(30, start=5), *planks))
    for x, z, highest, wanted in (
        (0, 0, 9, 3),
        (0, 0, 2, -2),
        (0, 6, 9, math.tan(math.pi / 6)),
        (99, 0, 9, -50),
    ):
        assert solids.floor(x, z, lowest=-50, highest=highest) == pytest.approx(wanted, abs=1e-6)


def test_the_inside_of_a_block_is_a_wall_also_where_another_block_reaches_into_it():
    loaded = course(box((-3, 0, -3), (3, 4, 3)), positions=((0, 0, 0), (4, 0.1, 0), (-1, -4, 0)))
    standing = World(loaded.level, loaded.assets).standing
    assert standing.wall_at(-1, 0, 0) == "course-0"
    assert standing.wall_at(-3.6, 0, 0) is None


def test_a_turned_wall_pushes_a_car_straight_off_it_and_a_ramp_is_no_wall():
    solids = solids_of(
        course(floor(), subdivided(box((-9, 0, -0.1), (9, 3, 0.1), 0.6), 2), ramp(30, start=15))
    )
    out = np.array((math.sin(0.6), math.cos(0.6)))
    [wall] = solids.within(*out * 0.7, 1.0, 0.6, 1.5)
    assert wall.way_out(*out * 0.7, 1.0) == pytest.approx(out * 0.4, abs=1e-5)
    assert not solids.within(*out * 1.2, 1.0, 0.6, 1.5)
    assert not solids.within(*out * 0.7, 1.0, 3.05, 4.5)
    assert not solids.within(0, 16, 1.0, 0.6, 1.5)


def test_a_sweep_climbs_stairs_and_stops_at_a_sheet_and_an_edge():
    solids = solids_of(course(floor(9), stairs(0.2, 0.3, 6), box((-5, 0, -2), (5, 3, -2))))
    assert solids.sweep((0, 0, 1.5), 0, 4.5, 0.5) == pytest.approx(1.2)
    assert solids.sweep((0, 0, -1), 0, -3, 0.5) is None
    assert solids.sweep((0, 0, -1.9), 0, -1, 0.5) == 0
    assert solids.sweep((8, 0, 0), 10, 0, 0.5) is None


WHOLE = mesh_of(floor()).to_bytes()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"glTF" * 9, "not a file of collision"),
        (WHOLE[:-5], "cut off"),
        (WHOLE[:12] + b"\xff" * 4, "4,294,967,295 triangles"),
        (WHOLE[:-4] + b"\x06\0\0\0", "damaged"),
        (WHOLE[:16] + b"\xff" * 4 + WHOLE[20:], "damaged"),
    ],
)
def test_a_bad_file_of_triangles_is_named_by_the_check_and_by_play(content, words):
    with pytest.raises(InputError, match=words):
        read_mesh("course.tris", content)
    level = course(floor())
    level.assets.add("course.tris", lambda: content)
    for problems in (
        check_level(level),
        Game.start(LoadedLevel(level.level, level.assets)).state.problems,
    ):
        assert any("course.tris" in str(found) and words in str(found) for found in problems)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"position": [1e300, 0, 0]}, "Its transform is too large"),
        ({"basis": [1e200] * 9}, "Its transform is too large"),
        ({"model": "gone"}, 'no collision mesh "gone"'),
        ({"id": "course-0"}, "is used twice"),
    ],
)
def test_a_bad_collision_only_placement_is_named_and_the_rest_plays(row, words):
    loaded, sound = course(floor()), {"id": "wall", "model": "course", "position": [0, 0, 0]}
    meshes = replace(
        loaded.level.mesh_collision, placements=Placements.from_rows([sound | row], "")
    )
    loaded = replace(loaded, level=replace(loaded.level, mesh_collision=meshes))
    [found] = (problem for problem in check_level(loaded) if words in problem.cause)
    assert (found.severity, found.place) == ("error", "$.meshCollision.placements[0]")
    assert Game.start(loaded).state.player.y == pytest.approx(0)

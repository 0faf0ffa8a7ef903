import numpy as np
import pytest

from bake import LodTarget, gltf
from bake.geometry.arrays import unit
from bake.reduce.bare_mesh import simplify_mesh
from tests.bake import shapes
from tests.bake.inspecting import (
    border_points,
    corner_values,
    distances,
    primitives,
    rms,
    world_corners,
)
from tests.support.outside import validator_errors


def assert_lands(report):
    for lod in report.levels[1:]:
        assert 0.95 <= lod.triangles / (lod.target.ratio * report.levels[0].triangles) <= 1.03
        assert lod.missed is None


def test_two_materials_leave_no_crack(baked, quality):
    ball = shapes.sphere()
    upper = ball["POSITION"][ball["triangles"]].mean(axis=1)[:, 1] > 0
    halves = [ball | {"triangles": ball["triangles"][half]} for half in (upper, ~upper)]
    turned = {"rotation": [0, 0.6, 0, 0.8], "scale": [1, 2, 3], "translation": [100, 0, 0]}
    report, (_, lod) = baked(
        shapes.document(*halves, materials=[{}, {}], nodes=[turned]), 0.2, quality=quality
    )
    assert_lands(report)
    assert [primitive["material"] for primitive in primitives(lod)] == [0, 1]
    assert not border_points(corner_values(lod, "POSITION"))


def test_flat_shading_stays_flat(baked, quality):
    report, lods = baked(shapes.faceted(shapes.icosphere()), 0.5, 0.25, 0.1, quality=quality)
    assert_lands(report)
    for lod in lods:
        a, b, c = corner_values(lod, "POSITION").transpose(1, 0, 2)
        faces = unit(np.cross(b - a, c - a))
        assert np.abs(corner_values(lod, "NORMAL") - faces[:, None]).max() < 2e-3


def test_flat_and_smooth_pieces_of_one_mesh_each_keep_their_shading(baked):
    smooth = shapes.icosphere(2000)
    smooth = smooth | {"NORMAL": smooth["POSITION"], "POSITION": smooth["POSITION"] + (3, 0, 0)}
    _, (_, lod) = baked(shapes.joined([shapes.faceted(shapes.icosphere()), smooth]), 0.2)
    is_flat = np.ptp(corner_values(lod, "NORMAL"), axis=1).max(axis=1) < 2e-3
    assert np.array_equal(is_flat, corner_values(lod, "POSITION")[:, 0, 0] < 1.5)


def test_a_bench_is_never_emptied(baked, quality):
    legs = [shapes.box((x, 0.2, z), (0.06, 0.4, 0.06)) for x in (-0.7, 0.7) for z in (-0.2, 0.2)]
    slats = [shapes.box((0, 0.42, z), (1.6, 0.03, 0.07)) for z in np.linspace(-0.2, 0.2, 6)]
    bench = shapes.joined(legs + slats)
    assert len(bench["POSITION"]) == 80
    report, (_, lod) = baked(bench, 0.015, quality=quality)
    assert gltf.triangle_count(lod) == report.levels[1].triangles > 0
    assert "not 1.8" in report.levels[1].missed


@pytest.mark.parametrize("ratio", [0.3, 0.03])
def test_many_small_solids_reach_the_count(baked, ratio):
    places = np.random.default_rng(0).random((150, 3)) * 8
    report, _ = baked(shapes.faceted(shapes.joined([shapes.box(p, 0.3) for p in places])), ratio)
    assert_lands(report)


def test_instances_count_as_drawn_and_stay_instances(baked):
    model = shapes.document(
        shapes.sphere(), nodes=[{"translation": [3 * n, 0, 0]} for n in range(4)]
    )
    model.json["nodes"][1]["scale"] = [-1, 1, 1]
    offsets = model.absorb(shapes.document(shapes.hills(40), nodes=[{"scale": [9, 9, 9]}]))
    model.json["scenes"][0]["nodes"].append(offsets["nodes"])
    report, (full, lod) = baked(model, 0.15)
    assert_lands(report)
    assert lod.json["nodes"] == full.json["nodes"]
    assert len(world_corners(lod)) == report.levels[1].triangles


def test_a_mirrored_mesh_keeps_its_winding(baked, quality):
    _, (_, lod) = baked(
        shapes.document(shapes.sphere(), nodes=[{"scale": [-1, 2, 1]}]), 0.2, quality=quality
    )
    a, b, c = corner_values(lod, "POSITION").transpose(1, 0, 2)
    assert (np.sum(np.cross(b - a, c - a) * a, axis=1) > 0).all()
    assert (np.sum(corner_values(lod, "NORMAL")[:, 0] * unit(a), axis=1) > 0.9).all()


def test_a_mesh_that_vanishes_leaves_its_node_and_a_valid_file(baked, tmp_path):
    model = shapes.document(shapes.icosphere())
    speck = model.absorb(shapes.document(shapes.box((1, 0, 0), 1e-4), nodes=[{"name": "speck"}]))
    model.json["scenes"][0]["nodes"].append(speck["nodes"])
    report, (_, lod) = baked(model, 0.05, quality="best")
    assert lod.json["nodes"][1] == {"name": "speck"}
    assert not validator_errors(tmp_path / report.levels[1].file)


def test_reported_errors_agree_with_a_second_measurement(baked, quality):
    report, lods = baked(shapes.hills(), 0.25, 0.05, quality=quality)
    for entry, lod in zip(report.levels[1:], lods[1:], strict=True):
        found = distances(world_corners(lods[0]), world_corners(lod))
        assert entry.rms_error == pytest.approx(np.sqrt(np.mean(found**2)), rel=0.1)
        assert 0.8 * found.max() <= entry.max_error <= 2 * found.max()


def test_best_is_closer_than_fast_and_auto_goes_by_triangle_count(baked, monkeypatch):
    fast, best = (baked(shapes.hills(), 0.1, quality=name) for name in ("fast", "auto"))
    assert (fast[0].quality, best[0].quality) == ("fast", "best")
    assert rms(*map(world_corners, best[1])) < 0.8 * rms(*map(world_corners, fast[1]))
    monkeypatch.setattr("bake.run.pipeline.BEST_UP_TO_TRIANGLES", 1000)
    assert baked(shapes.hills(), 0.2, quality="auto")[0].quality == "fast"


def test_targets_by_count_and_by_error(baked):
    report, lods = baked(
        shapes.hills(), LodTarget(triangles=5000), LodTarget(triangles=300), LodTarget(error=0.02)
    )
    beyond, by_count, by_error = report.levels[1:]
    assert "source has no more" in beyond.missed
    assert 285 <= by_count.triangles <= 309
    assert 0.008 < distances(world_corners(lods[0]), world_corners(lods[3])).max() <= 0.02
    assert by_error.max_error <= 0.02
    assert by_error.triangles < 300


def test_switch_distances_rise_from_beyond_the_hysteresis(baked):
    model = shapes.document(shapes.hills(), nodes=[{"scale": [20, 20, 20]}])
    report, _ = baked(model, 1, 1, 0.5, 0.02, hysteresis=10, pixel_error=2)
    steps = [lod.switch_distance for lod in report.levels]
    assert steps[0] == 0
    assert 10 < steps[1] < steps[2] < steps[3] < steps[4]
    metres_per_pixel = 2 * steps[4] * np.tan(np.radians(30)) / 1080
    assert report.levels[4].max_error / metres_per_pixel == pytest.approx(2, rel=0.01)


def test_locked_borders_keep_their_very_bits(baked, quality):
    model = shapes.document(shapes.hills(), nodes=[{"rotation": [0, 0.6, 0, 0.8]}])
    report, lods = baked(model, 0.25, 0.02, lock_borders=True, quality=quality)
    for lod in lods[1:]:
        assert border_points(corner_values(lod, "POSITION")) == border_points(
            corner_values(lods[0], "POSITION")
        )
    assert report.levels[1].missed is None
    assert "locked borders" in report.levels[2].missed


def test_protected_vertices_stay(baked, quality):
    hills = shapes.hills()
    marked = hills["POSITION"][:, 0] < 0.15
    report, (_, lod) = baked(hills | {"_KEEP": marked * 1.0}, 0.3, protect="keep", quality=quality)
    assert_lands(report)
    left = set(map(tuple, corner_values(lod, "POSITION").reshape(-1, 3)))
    assert left >= set(map(tuple, hills["POSITION"][marked].astype(np.float32)))
    assert "no mesh has an attribute 'typo'" in baked(hills, 0.3, protect="typo")[0].notes[0]


def test_colours_on_a_flat_sheet_are_kept(baked, quality):
    sheet = shapes.grid(24, 24, lambda u, v: (u, 0 * u, v))
    spot = np.linalg.norm(sheet["POSITION"] - (0.5, 0, 0.5), axis=1) < 0.2
    _, (_, lod) = baked(sheet | {"COLOR_0": np.outer(spot, (1.0, 0, 0))}, 0.15, quality=quality)
    a, b, c = corner_values(lod, "POSITION").transpose(1, 0, 2)
    red = (
        np.linalg.norm(np.cross(b - a, c - a), axis=1)
        / 2
        @ corner_values(lod, "COLOR_0")[..., 0].mean(axis=1)
    )
    assert red == pytest.approx(np.pi * 0.2**2, rel=0.15)


def test_a_flat_sheet_keeps_the_vertices_that_its_morph_needs(baked, quality):
    sheet = shapes.grid(24, 24, lambda u, v: (u, 0 * u, v))
    model = shapes.document(sheet)
    bump = np.exp(-40 * np.sum((sheet["POSITION"] - (0.5, 0, 0.5)) ** 2, axis=1))
    target = model.add_attribute("POSITION", np.outer(bump, (0, 0.3, 0)).astype(np.float32))
    primitives(model)[0]["targets"] = [{"POSITION": target}]
    _, lods = baked(model, 0.15, quality=quality)
    assert rms(*(world_corners(lod, morph=1) for lod in lods)) < 0.005


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", shapes.DEGENERATE)
def test_degenerate_meshes_bake_to_something(baked, quality, name):
    shape = dict(
        zip(("POSITION", "triangles"), map(np.array, shapes.DEGENERATE[name]), strict=True)
    )
    report, _ = baked(shape, 0.5, 0.1, quality=quality, billboard=True)
    assert all(lod.triangles > 0 and np.isfinite(lod.max_error) for lod in report.levels)


def test_points_alone_pass_through(baked):
    model = shapes.document(shapes.hills(4))
    primitives(model)[0]["mode"] = 0
    report, _ = baked(model, 0.5, html=True)
    assert report.levels[1].sha256 == report.levels[0].sha256
    assert "pass through" in report.levels[1].missed


def test_plain_meshes_keep_their_border_and_stop_at_the_error():
    hills = shapes.hills()
    before = hills["POSITION"][hills["triangles"]]
    fine, coarse = (
        hills["POSITION"][simplify_mesh(hills["POSITION"], hills["triangles"], error=e)]
        for e in (0.002, 0.02)
    )
    assert len(coarse) < len(fine) < len(before)
    assert border_points(coarse) == border_points(before)
    assert rms(before, fine) < 0.002


def test_only_dense_curved_lods_go_by_shape_alone(baked, monkeypatch):
    monkeypatch.setattr("bake.reduce.with_meshopt._DENSE", 5000)
    ball = shapes.sphere(128, 48)
    report, lods = baked(ball, 0.5, 0.1)
    assert [lod.recipe for lod in report.levels[1:]] == [
        "meshoptimizer, shape alone",
        "meshoptimizer",
    ]
    assert not border_points(corner_values(lods[1], "POSITION"))
    painted = ball | {"COLOR_0": np.abs(ball["POSITION"])}
    assert baked(painted, 0.5)[0].levels[1].recipe == "meshoptimizer"

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bake import gltf
from bake.geometry.arrays import components, equal_rows
from bake.source.materials import COLOUR
from tests.bake import shapes
from tests.bake.inspecting import border_points, distances, world_corners
from tests.bake.pictures import photos, resemblance
from tests.support.outside import public_model


def paint(*colour):
    return {"pbrMetallicRoughness": {"baseColorFactor": [*colour, 1]}}


def wall_with_windows():
    """The panes are pieces of their own, set a little back."""
    wall = shapes.grid(13, 13, lambda u, v: (u, 1 - v, 0 * u))
    cells = np.floor(wall["POSITION"][wall["triangles"]].mean(axis=1) * 13)[:, :2]
    is_window = (cells % 2 == 1).all(axis=1)
    panes = [
        shapes.grid(
            1,
            1,
            lambda u, v, x=x, y=y: (
                (x - 0.1 + 1.2 * u) / 13,
                (y + 1.1 - 1.2 * v) / 13,
                0 * u - 0.002,
            ),
        )
        for x, y in np.unique(cells[is_window], axis=0)
    ]
    return wall | {"triangles": wall["triangles"][~is_window]}, shapes.joined(panes)


def test_a_wall_stays_closed_when_its_windows_go(baked, quality):
    model = shapes.document(*wall_with_windows(), materials=[paint(1, 0, 0), paint(0, 0, 1)])
    _, (full, *lods) = baked(model, 0.25, 0.1, quality=quality, foliage=False)
    for lod in lods:
        assert resemblance(lod, full, [(0, 0, 1), (0.4, 0.2, 1)]).holes < 0.001


def test_the_public_building_has_no_holes_at_the_default_levels(baked):
    _, (full, *lods) = baked(gltf.read(public_model("building.glb")), 0.5, 0.25, 0.1)
    assert max(resemblance(lod, full).holes for lod in lods) < 0.001


def test_a_tank_that_loses_its_legs_does_not_float(baked, quality):
    ball = shapes.icosphere(200)
    tank, rock = (
        ball | {"POSITION": ball["POSITION"] * size + (0, y, 0)} for size, y in ((0.5, 1.7), (1, 0))
    )
    legs = [shapes.box((x, 1.1, 0), (0.004, 0.4, 0.004)) for x in (-0.1, 0.1)]
    apart = ball | {"POSITION": ball["POSITION"] * 0.5 + (1.7, 0, 0)}
    _, (_, lod) = baked(shapes.joined([tank, rock, apart, *legs]), 0.05, quality=quality)
    corners = world_corners(lod)
    point = equal_rows([corners.reshape(-1, 3)])[1].reshape(-1, 3)
    piece = components(point, point.max() + 1)[point[:, 0]]
    middles = corners.mean(axis=1)
    upper, lower, aside = (
        corners[piece == piece[np.argmax(middles @ way)]]
        for way in ((0, 1, 0), (0, -1, 0), (1, 0, 0))
    )
    assert distances(upper, lower, 20_000).min() < 0.02
    assert distances(aside, lower, 20_000).min() > 0.1  # What stood apart still does.


def test_a_head_does_not_poke_through_its_helmet(baked, quality):
    helmet, head = shapes.icosphere(600), shapes.icosphere(500)
    head["POSITION"] = head["POSITION"] * 0.98
    model = shapes.document(helmet, head, materials=[paint(0, 0, 1), paint(1, 0, 0)])
    _, (full, lod) = baked(model, 0.1, quality=quality)
    assert photos(lod, full).surface[:, COLOUR][:, 0].mean() < 0.01


def test_a_dense_mesh_that_is_reduced_in_halves_stays_closed(baked, monkeypatch):
    monkeypatch.setattr("bake.reduce.with_meshopt._HALVED_FROM", 5000)
    monkeypatch.setattr("bake.reduce.with_meshopt._SQUARES", 1.5)
    monkeypatch.setattr("bake.run.lod_baker._DENSE", 5000)
    ball = shapes.sphere(256, 128)
    alone = baked(ball, 0.5, 0.25)[0]
    monkeypatch.setattr("bake.both_cores._lent", [ThreadPoolExecutor])
    monkeypatch.setattr("bake.run.one_model.resumed_report", lambda *_: None)
    report, (_, *lods) = baked(ball, 0.5, 0.25)
    assert [lod.triangles for lod in report.levels[1:]] == pytest.approx([32_512, 16_256], rel=0.01)
    assert not any(border_points(world_corners(lod)) for lod in lods)
    assert report == alone
    monkeypatch.setattr("bake.reduce.with_meshopt._HALVED_FROM", 10**9)
    whole = baked(ball, 0.5, 0.25)[0]
    assert report.levels[2].sha256 != whole.levels[2].sha256
    assert report.levels[2].rms_error < 1.15 * whole.levels[2].rms_error

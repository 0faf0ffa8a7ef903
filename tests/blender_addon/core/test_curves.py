import itertools

import bpy
import numpy as np
import pytest

from blender_addon.core.curves import (
    curve_from_splines,
    curve_polylines,
    curve_splines,
    smooth_spline,
)
from blender_addon.core.scene import new_object
from blender_addon.core.space import Space
from engine_runtime.geometry.splines import Spline

POINTS = tuple(map(tuple, np.random.default_rng(4).uniform(-40, 40, (9, 3)).round(2).tolist()))
WEIGHTS = (1.0, 2.0, 0.5, 1.0, 3.0, 1.0, 1.0, 0.7, 1.0)
SPLINES = [
    *(Spline(points=POINTS, cyclic=cyclic) for cyclic in (False, True)),
    *(smooth_spline(POINTS, cyclic=cyclic) for cyclic in (False, True)),
    *(
        Spline(
            kind="nurbs",
            points=POINTS,
            weights=WEIGHTS,
            order=order,
            cyclic=cyclic,
            endpoint=endpoint,
            bezier_knots=bezier,
        )
        for order, bezier in ((2, False), (3, False), (4, False), (4, True), (6, False))
        for cyclic, endpoint in itertools.product((False, True), repeat=2)
    ),
]


def furthest(points, line):
    start, step = line[:-1], np.diff(line, axis=0)
    offsets = points[:, None] - start
    t = ((offsets * step).sum(2) / np.maximum((step * step).sum(1), 1e-12)).clip(0, 1)
    return np.linalg.norm(offsets - step * t[..., None], axis=2).min(1).max()


@pytest.mark.parametrize("spline", SPLINES, ids=lambda spline: spline.kind)
def test_a_polyline_is_within_tolerance_of_what_blender_draws(empty_scene, spline):
    space = Space()
    curve = curve_from_splines("Curve", [spline], space)
    curve.splines[0].resolution_u = 200
    obj = new_object(empty_scene, "Curve", "", collection="Curves", data=curve, location=(3, 4, 5))
    obj.rotation_euler.z, obj.scale.x = 0.7, 1.5
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    drawn = space.points([obj.matrix_world @ vertex.co for vertex in mesh.vertices])

    (line,) = curve_polylines(obj, space, 0.05)
    assert furthest(drawn, line) <= 0.05
    assert furthest(line, np.vstack([drawn, drawn[:1]])) <= 0.25  # Blender's chords cut corners.
    assert np.array_equal(line[0], line[-1]) == spline.cyclic
    assert len(line) < 400

    read = curve_splines(obj, space)
    again = curve_from_splines("Again", read, space)
    copy = new_object(empty_scene, "Again", "", collection="Curves", data=again)
    assert curve_splines(copy, space) == read

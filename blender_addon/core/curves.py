"""Curve objects as splines and polylines in engine space, and back."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from numpy.typing import ArrayLike

from engine_runtime.geometry.splines import HandleType, Spline, as_tuples, poly_spline, polyline
from engine_runtime.records import Floats, Point3

from .columns import column, set_column
from .scene import world_matrix
from .space import Space

TOLERANCE = 0.02  # Metres.
_HANDLES = ("handle_left", "handle_right")
_AUTOMATIC: tuple[HandleType, ...] = ("AUTO", "AUTO")


def curve_polylines(
    obj: bpy.types.Object, space: Space, tolerance: float = TOLERANCE
) -> list[Floats]:
    """(n, 3) points for each spline; a cyclic one ends at its start. Also right in Edit Mode."""
    return [polyline(spline, tolerance) for spline in curve_splines(obj, space)]


def curve_splines(obj: bpy.types.Object, space: Space) -> tuple[Spline, ...]:
    """The control points in the world. Empty for an object that is not a curve."""
    if obj.type != "CURVE":
        return ()
    matrix = np.array(world_matrix(obj), dtype=np.float64)
    return tuple(_read_spline(spline, matrix, space) for spline in obj.data.splines)


def with_radii(obj: bpy.types.Object, splines: Sequence[Spline]) -> tuple[Spline, ...]:
    """The curve's splines, with the radius and the tilt of their points."""
    found, hand = [], -1 if world_matrix(obj).to_3x3().determinant() < 0 else 1
    for spline, own in zip(splines, obj.data.splines, strict=True):
        radii, tilts = (
            np.nan_to_num(column(control_points(own), name).ravel().astype(np.float64)).round(4)
            for name in ("radius", "tilt")
        )
        found.append(
            replace(
                spline,
                radii=tuple(radii.tolist()) if (radii != 1).any() else (),
                tilts=tuple((hand * tilts + 0.0).tolist()) if tilts.any() else (),
            )
        )
    return tuple(found)


def control_points(spline: bpy.types.Spline) -> bpy.types.bpy_prop_collection:
    return spline.bezier_points if spline.type == "BEZIER" else spline.points


def selected_points(spline: bpy.types.Spline) -> list[Any]:
    flag = "select_control_point" if spline.type == "BEZIER" else "select"
    return [point for point in control_points(spline) if getattr(point, flag)]


def move_point(point: Any, shift: Sequence[float]) -> None:
    """A control point, with any handles, in the curve's own space."""
    names = [name for name in (*_HANDLES, "co") if hasattr(point, name)]
    for name, place in [(name, getattr(point, name).xyz + Vector(shift)) for name in names][::-1]:
        getattr(point, name).xyz = place


def new_curve(name: str, polylines: Iterable[ArrayLike], space: Space) -> bpy.types.Curve:
    """Poly splines for an object at the origin. One that ends at its start becomes cyclic."""
    return curve_from_splines(name, map(poly_spline, polylines), space)


def smooth_spline(points: Sequence[Point3], *, cyclic: bool = False) -> Spline:
    """A Bezier spline through the points, whose handles Blender works out."""
    return Spline(
        kind="bezier",
        points=tuple(points),
        cyclic=cyclic,
        handles=tuple(point for point in points for _ in _HANDLES),
        handle_types=_AUTOMATIC * len(points),
    )


def curve_from_splines(name: str, splines: Iterable[Spline], space: Space) -> bpy.types.Curve:
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    for spline in splines:
        add_spline(curve, spline, space)
        for name, values in (("radius", spline.radii), ("tilt", spline.tilts)):
            if values:
                set_column(control_points(curve.splines[-1]), name, np.array(values))
    return curve


def add_spline(curve: bpy.types.Curve, spline: Spline, space: Space) -> None:
    if not spline.points:
        return
    made, locations = curve.splines.new(spline.kind.upper()), space.locations(spline.points)
    if spline.kind == "bezier":
        made.bezier_points.add(len(locations) - 1)
        set_column(made.bezier_points, "co", locations)
        made.use_cyclic_u = spline.cyclic
        for index, point in enumerate(made.bezier_points):
            point.handle_left_type = spline.handle_types[2 * index]
            point.handle_right_type = spline.handle_types[2 * index + 1]
        if replace(spline, radii=(), tilts=()) != smooth_spline(
            spline.points, cyclic=spline.cyclic
        ):
            for side, name in enumerate(_HANDLES):
                handles = space.locations(spline.handles[side::2])
                set_column(made.bezier_points, name, handles)
        return
    made.points.add(len(locations) - 1)
    weights = spline.weights if spline.kind == "nurbs" else np.ones(len(locations))
    set_column(made.points, "co", np.column_stack([locations, weights]))
    made.use_cyclic_u = spline.cyclic
    if spline.kind == "nurbs":
        made.use_endpoint_u, made.use_bezier_u = bool(spline.endpoint), bool(spline.bezier_knots)
        made.order_u = spline.order or 4


def _read_spline(spline: bpy.types.Spline, matrix: Floats, space: Space) -> Spline:
    def placed(local: Floats) -> tuple[Point3, ...]:
        # Rounded to what 32-bit floats hold a kilometre out, so that 0.3 is stored as 0.3.
        world = space.points(local[:, :3] @ matrix[:3, :3].T + matrix[:3, 3])
        return as_tuples(np.nan_to_num(world).clip(-1e9, 1e9).round(3) + 0.0)

    cyclic = spline.use_cyclic_u
    if spline.type == "BEZIER":
        points = spline.bezier_points
        handles = np.stack([_vectors(points, name, 3) for name in _HANDLES], axis=1)
        return Spline(
            kind="bezier",
            points=placed(_vectors(points, "co", 3)),
            cyclic=cyclic,
            handles=placed(handles.reshape(-1, 3)),
            handle_types=tuple(
                kind or "FREE" for p in points for kind in (p.handle_left_type, p.handle_right_type)
            ),
        )
    controls = _vectors(spline.points, "co", 4)
    if spline.type == "POLY":
        return Spline(points=placed(controls), cyclic=cyclic)
    return Spline(
        kind="nurbs",
        points=placed(controls),
        cyclic=cyclic,
        weights=tuple(controls[:, 3].round(6).tolist()),
        order=max(2, spline.order_u),
        endpoint=spline.use_endpoint_u,
        bezier_knots=spline.use_bezier_u,
    )


def _vectors(points: bpy.types.bpy_prop_collection, name: str, size: int) -> Floats:
    return column(points, name, size, np.float64)

"""Poly, Bezier and NURBS splines as Blender defines them, and their polylines."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from engine_runtime.errors import InputError
from engine_runtime.records import Floats, Point3, Record

from .ranges import ranges

type HandleType = Literal["FREE", "VECTOR", "ALIGNED", "AUTO"]
type Evaluate = Callable[[np.typing.NDArray[np.intp], Floats], Floats]  # From a span and its t.

_PROBES = 24
_MAX_STEPS = 512


class Spline(Record):
    kind: Literal["poly", "bezier", "nurbs"] = "poly"
    points: tuple[Point3, ...]
    cyclic: bool = False
    # Bezier: two for each point, the one before it and the one after.
    handles: tuple[Point3, ...] = ()
    handle_types: tuple[HandleType, ...] = ()
    # NURBS.
    weights: tuple[float, ...] = ()
    order: int | None = None
    endpoint: bool | None = None
    bezier_knots: bool | None = None
    # One for each point, or none where all are 1, or 0. A tilt above zero lowers the right side.
    radii: tuple[float, ...] = ()
    tilts: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        count = len(self.points)
        if not {len(self.radii), len(self.tilts)} <= {0, count}:
            raise InputError("radii", "The counts differ", "Give each point a radius and a tilt")
        if self.kind == "bezier" and not len(self.handles) == len(self.handle_types) == 2 * count:
            raise InputError("handles", "The counts differ", "Give two handles for each point")
        if self.kind == "nurbs" and (
            len(self.weights) != count or not 2 <= (self.order or 4) <= 64
        ):
            cure = "Give a weight for each point, and an order from 2 to 64"
            raise InputError("weights", "This is not a NURBS spline", cure)


def polyline(spline: Spline, tolerance: float) -> Floats:
    """Within `tolerance` of the spline, without repeated points. A cyclic one ends at its start.

    Each span is cut by itself, so moving a control point leaves distant points as they were.
    """
    return traced(spline, tolerance)[0]


def traced(spline: Spline, tolerance: float) -> tuple[Floats, Floats]:
    """The polyline, and the place of each of its points: a span's number, and the share of it."""
    points = np.array(spline.points, dtype=np.float64).reshape(-1, 3)
    places = np.arange(len(points) + spline.cyclic * bool(len(points)), dtype=np.float64)
    if len(points) > 1 and spline.kind != "poly":
        spans, evaluate = (_bezier if spline.kind == "bezier" else _nurbs)(spline, points)
        points, places = _flattened(spans, evaluate, tolerance)
        points = (points[:-1] if spline.cyclic else points).round(4) + 0.0
    if spline.cyclic:
        points = np.vstack([points, points[:1]])
    moved = np.any(np.diff(points, axis=0, prepend=np.nan) != 0, axis=1)
    return points[moved], places[moved]


def values_at(spline: Spline, values: Sequence[float], places: Floats) -> Floats:
    """Of a value for each control point, such as its radius."""
    if spline.kind != "nurbs":
        return np.interp(places, range(len(values) + 1), [*values, values[0]])
    spans, evaluate = _nurbs(spline, np.repeat(values, 3).reshape(-1, 3))
    span = np.minimum(places, spans - 1).astype(np.intp)
    return evaluate(span, places - span)[:, 0]


def _flattened(spans: int, evaluate: Evaluate, tolerance: float) -> tuple[Floats, Floats]:
    if spans < 1:
        return np.empty((0, 3)), np.empty(0)
    span = np.repeat(np.arange(spans), _PROBES + 1)
    probes = evaluate(span, np.tile(np.linspace(0, 1, _PROBES + 1), spans)).reshape(spans, -1, 3)
    # A chord strays by at most an eighth of the second difference across it. What bends along a
    # straight span is only its speed, so that one needs no cuts.
    bend = np.linalg.norm(np.diff(probes, 2, axis=1), axis=2).max(axis=1) * _PROBES**2
    travelled = np.linalg.norm(np.diff(probes, axis=1), axis=2).sum(axis=1)
    chord = np.linalg.norm(probes[:, -1] - probes[:, 0], axis=1)
    bend[(travelled**2 - chord**2) < tolerance**2] = 0
    steps = np.clip(np.ceil(np.sqrt(1.25 * bend / (8 * tolerance))), 1, _MAX_STEPS).astype(np.intp)
    span, step = ranges(0, steps)
    t = step / steps[span]
    return np.vstack([evaluate(span, t), probes[-1, -1]]), np.append(span + t, spans)


def _bezier(spline: Spline, points: Floats) -> tuple[int, Evaluate]:
    before, after = np.array(spline.handles).reshape(-1, 2, 3).swapaxes(0, 1)

    def evaluate(span: np.typing.NDArray[np.intp], at: Floats) -> Floats:
        t, following = at[:, None], (span + 1) % len(points)
        inner = (1 - t) * after[span] + t * before[following]
        return (1 - t) ** 3 * points[span] + 3 * (1 - t) * t * inner + t**3 * points[following]

    return len(points) - (not spline.cyclic), evaluate


def _nurbs(spline: Spline, points: Floats) -> tuple[int, Evaluate]:
    order = min(spline.order or 4, len(points))
    weights = np.maximum(spline.weights, 1e-6)[:, None]
    controls = np.hstack([points * weights, weights])
    if spline.cyclic:
        controls = np.vstack([controls, controls[: order - 1]])
    knots = _knots(spline, order)
    starts = np.arange(order - 1, len(controls))
    starts = starts[knots[starts + 1] > knots[starts]]

    def evaluate(span: np.typing.NDArray[np.intp], t: Floats) -> Floats:
        """De Boor's algorithm."""
        start = starts[span][:, None]
        at = knots[start] + (knots[start + 1] - knots[start]) * t[:, None]
        index = start + np.arange(1 - order, 1)
        blended = controls[index]
        for level in range(1, order):
            index = index[:, 1:]
            share = ((at - knots[index]) / (knots[index + order - level] - knots[index]))[..., None]
            blended = blended[:, :-1] * (1 - share) + blended[:, 1:] * share
        return blended[:, 0, :3] / blended[:, 0, 3:]

    return len(starts), evaluate


def _knots(spline: Spline, order: int) -> Floats:
    """Whole numbers, repeated at an end that the spline must touch and between Bezier pieces."""
    repeats = order - 1 if spline.bezier_knots else 1
    if spline.endpoint:
        opening = [1, order - 1] if spline.cyclic else [order]
    else:
        opening = [min(2, repeats)]
    closing = 2 * order - 1 if spline.cyclic else order if spline.endpoint else 0
    count = len(spline.points) + order + (order - 1 if spline.cyclic else 0)
    body = count - closing
    knots = np.repeat(np.arange(len(opening) + count), opening + [repeats] * count)[:count].tolist()
    last = knots[body] if closing else 0
    for index in range(closing):
        knots[body + index] = last + knots[index] - knots[0]
    return np.array(knots, dtype=np.float64)


def poly_spline(line: ArrayLike) -> Spline:
    """One that ends at its start becomes cyclic."""
    points = as_tuples(np.asarray(line, dtype=np.float64))
    cyclic = len(points) > 3 and points[0] == points[-1]
    return Spline(points=points[:-1] if cyclic else points, cyclic=cyclic)


def as_tuples(points: Floats) -> tuple[Any, ...]:
    return tuple(map(tuple, points.tolist()))

"""What the points of a lattice know of a strip: how far it is, and where along and across it."""

import cmath
import math
from functools import lru_cache

import numpy as np

from engine_runtime.geometry.blending import length, mix
from engine_runtime.geometry.polyline import arc_lengths, points_at, sideways_round
from engine_runtime.geometry.polyline_set import Hits
from engine_runtime.level.paving import Corner, Layout
from engine_runtime.records import Floats, Point2

from .strips import Strip

_INTO_THE_ROADS = 2.0  # A corner is felt this far within them, so that it covers their kerbs.


def strip_distances(
    strip: Strip, hits: Hits, first_segment: int, x: Floats, z: Floats, beyond: float
) -> Floats:
    """Its edge lies where they equal its `half`, however wide it is there. `hits` are its own."""
    distances = np.full(len(x), beyond)
    distances[hits.point] = hits.distance
    if strip.halves:
        halves, at = np.array(strip.halves), hits.segment - first_segment
        distances[hits.point] -= mix(halves[at], halves[at + 1], hits.t) - strip.half
    for corner in strip.corners:
        at, outside = _in_corner(corner, x[hits.point], z[hits.point])
        np.minimum.at(distances, hits.point[at], outside + strip.half)
    return distances


def strip_places(strip: Strip, hits: Hits, first_segment: int, x: Floats, z: Floats) -> Floats:
    """[along, across] in metres. Lines of one `along` fan out evenly round a bend."""
    at, along = hits.segment - first_segment, strip.line.along
    foot = mix(along[at], along[at + 1], hits.t)
    stations, marks, sides = _frames(strip.path, max(1.0, strip.half / 2))
    points, places = np.column_stack([x[hits.point], z[hits.point]]), np.zeros((len(x), 2))
    side = np.column_stack([np.interp(foot, marks, it) for it in sides.T])
    side /= length(*side.T).clip(1e-6)[:, None]
    offset = points - points_at(stations, foot)
    places[hits.point, 0] = foot + offset[:, 0] * side[:, 1] - offset[:, 1] * side[:, 0]
    places[hits.point, 1] = (offset * side).sum(axis=1)
    return places


def road_uvs(places: Floats, layout: Layout, size: float, loop: float = 0.0) -> Floats:
    """As glTF has them. Round a `loop` of that length, the repeats come out even."""
    way, run = -1 if layout.backwards else 1, loop / max(1, round(loop / size)) if loop else size
    along, across = np.moveaxis(places, -1, 0)
    return np.stack([0.5 + way * across / size, -(layout.start + way * along) / run], axis=-1)


@lru_cache(maxsize=64)
def _frames(path: tuple[Point2, ...], span: float) -> tuple[Floats, Floats, Floats]:
    """The points, and even marks along them with the side that is square to the line there."""
    points = np.array(path)
    total = arc_lengths(points)[-1]
    marks = np.linspace(0, total, math.ceil(total / span) + 1)
    return points, marks, sideways_round(points_at(points, marks))


def _in_corner(corner: Corner, x: Floats, z: Floats) -> tuple[np.typing.NDArray[np.intp], Floats]:
    """The points between its arc and the junction's middle, and how far each is off the road."""
    first, last = (complex(*it) - complex(*corner.center) for it in (corner.first, corner.last))
    if not first or not last:
        return np.empty(0, np.intp), np.empty(0)
    half = cmath.phase(last / first) / 2
    middle = first / abs(first) * cmath.exp(1j * half)
    offsets = (x + 1j * z - complex(*corner.center)) / middle
    is_within = np.abs(np.angle(offsets)) <= abs(half)
    # Further on, the roads' own edges are nearer, and beyond those are their far sides.
    along_edges = np.abs(offsets) * np.cos(abs(half) - np.abs(np.angle(offsets)))
    at = np.flatnonzero(is_within & (along_edges <= abs(first) + _INTO_THE_ROADS))
    return at, abs(first) - np.abs(offsets[at])

"""The edges of a region's core and of its falloff, as lines on the ground."""

import math
from functools import lru_cache

import numpy as np

from engine_runtime.geometry.polyline import subdivided
from engine_runtime.ground.palette import falloff_of
from engine_runtime.level.environment import CircleRegion, Clearing, FlattenPad, RectRegion
from engine_runtime.records import Floats
from engine_runtime.surfaces.ribbons import ribbon_edges

from .areas import AreaRecord

_STEP = 2.0


@lru_cache(maxsize=2048)
def outlines(record: AreaRecord) -> tuple[Floats, Floats]:
    """Two closed lines of [x, z]: where the full effect ends, and where all of it does."""
    if isinstance(record, Clearing):
        centre, core = (record.x, record.z), max(0, record.radius - record.feather)
        return _arc(core) + centre, _arc(record.radius) + centre
    ring = record.ring if isinstance(record, FlattenPad) else falloff_of(record)
    return _offset(record, 0), _offset(record, max(0, ring))


def _offset(record: AreaRecord, by: float) -> Floats:
    assert not isinstance(record, Clearing)
    if isinstance(record, FlattenPad | CircleRegion):
        return _arc(record.radius + by) + record.center
    if isinstance(record, RectRegion):
        signs = (1, 1), (-1, 1), (-1, -1), (1, -1)
        corners = [
            _arc(by, index * math.pi / 2, math.pi / 2) + np.multiply(sign, record.half_extents)
            for index, sign in enumerate(signs)
        ]
        cos, sin = math.cos(record.rotation_y), math.sin(record.rotation_y)
        return _closed(corners) @ np.array([[cos, sin], [-sin, cos]]) + record.center
    half = record.width / 2 + by
    edges = np.array(ribbon_edges(record.points, 2 * half, math.inf)).reshape(-1, 2, 2)
    if not len(edges):
        return record.line.points
    caps = [
        _arc(half, math.atan2(*(edges[end, side] - record.points[end])[::-1]), -math.pi)
        + record.points[end]
        for end, side in ((-1, 0), (0, 1))
    ]
    return _closed([edges[:, 0], caps[0], edges[::-1, 1], caps[1]])


def _arc(radius: float, start: float = 0, sweep: float = math.tau) -> Floats:
    steps = min(max(abs(sweep) * radius / _STEP, abs(sweep) * 6), 256)
    angles = start + np.linspace(0, sweep, math.ceil(steps) + 1)
    return radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)


def _closed(pieces: list[Floats]) -> Floats:
    points = np.vstack([*pieces, pieces[0][:1]])
    return subdivided(points, max(_STEP, float(np.ptp(points)) / 512))

"""The grid that a model is fitted on: lines along its straight walls, and fine cells elsewhere."""

import bisect
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine_runtime.collision.patch import face_normals
from engine_runtime.geometry.ranges import ranges
from engine_runtime.records import Floats

from .spans import MM, Flags

CELL = 0.1  # Wherever a model is small enough.
SHEET = 0.02  # How thick a single sheet becomes.
LEVEL = 0.999  # Of a normal, upwards.
_STRAIGHT = 0.003
_LEAST_EDGE = 0.3  # A wall with less edge than this gets no line of its own.
_MARGIN = 3  # Fine cells round whatever needs them.


@dataclass(frozen=True, eq=False)
class Outline:
    """What a model's triangles ask of one axis."""

    walls: Floats  # Where faces and edges lie square to it, the longest first.
    fronts: Floats  # (n, 2): where a face lies, and which way it looks.
    slants: Floats  # (n, 2): the stretches that hold anything else.

    @staticmethod
    def slanted(low: float, high: float) -> "Outline":
        return Outline(np.empty(0), np.empty((0, 2)), np.array([(low, high)]))


@dataclass(frozen=True, eq=False)
class Axis:
    lines: Floats  # The first and the last cell are empty.
    walls: Floats
    snap: float  # Walls nearer than this share a line.

    @staticmethod
    def of(outline: Outline, low: float, high: float, cell: float) -> "Axis":
        snap, thickest = (0.4 * cell, 0.6 * cell) if cell <= CELL else (0.7 * cell, 1.5 * cell)
        walls = _spaced(outline.walls, snap)
        places, ways = outline.fronts.T
        places = _snapped(places, walls, snap)
        # A face fills the cell behind it, which must therefore be thin.
        behind = np.concatenate([[-np.inf], walls, [np.inf, np.inf]])
        behind = behind[np.searchsorted(walls, places) + 1 - ways.astype(np.int64)]
        is_bare = np.isin(places, walls) & (np.abs(places - behind) > thickest)
        backs = (places - ways * SHEET)[is_bare]
        ends = low - snap - 2 * SHEET, high + snap + 2 * SHEET
        fixed = np.unique(np.concatenate([walls, backs, ends]).round(3))
        counts = np.ceil(np.diff(fixed) / cell - 0.01).astype(np.int64).clip(1)
        rows, steps = ranges(0, counts)
        lines = fixed[rows] + steps * (np.diff(fixed) / counts)[rows]
        starts, stops = np.sort(outline.slants, axis=0).T
        reach = _MARGIN * cell
        is_fine = np.searchsorted(starts, lines + reach) > np.searchsorted(stops, lines - reach)
        inner = lines[is_fine | (steps == 0)]
        lines = np.concatenate([[fixed[0] - cell], inner, [fixed[-1], fixed[-1] + cell]])
        return Axis(lines, walls, snap)

    def __len__(self) -> int:
        return len(self.lines) - 1

    @cached_property
    def widths(self) -> Floats:
        return np.diff(self.lines)

    def snapped(self, values: Floats) -> Floats:
        return _snapped(values, self.walls, self.snap)


@dataclass(frozen=True, eq=False)
class FittingGrid:
    """Cell (i, j) has the number i * len(z) + j. Heights are counted from `base`."""

    x: Axis
    z: Axis
    base: float
    cell: float

    def __len__(self) -> int:
        return len(self.x) * len(self.z)


def unit_normals(corners: Floats) -> Floats:
    normals = face_normals(corners)
    return normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)


def square_to(corners: Floats, normals: Floats) -> Flags:
    """(triangles, 3): whether each lies square to each axis."""
    return (np.ptp(corners, axis=1) < _STRAIGHT) & (np.abs(normals) > 0.999)


def outlines(corners: Floats) -> tuple[Outline, Outline]:
    """Along x and along z."""
    normals = unit_normals(corners)
    is_square = square_to(corners, normals)
    is_plain = is_square.any(axis=1)
    edges = creases(corners[is_plain], normals[is_plain], 0.1)
    runs = np.abs(edges[:, 1] - edges[:, 0])
    is_straight = (runs >= _STRAIGHT).sum(axis=1) <= 1

    def outline(axis: int) -> Outline:
        is_wall = is_straight & (runs[:, axis] < _STRAIGHT)
        places, rows = np.unique(edges[is_wall, 0, axis].round(3), return_inverse=True)
        lengths = np.bincount(rows, runs[is_wall].sum(axis=1), len(places))
        is_long = lengths >= _LEAST_EDGE
        others = corners[~is_plain, :, axis], edges[~is_straight, :, axis], places[~is_long, None]
        slants = [np.column_stack([part.min(axis=1), part.max(axis=1)]) for part in others]
        faces = is_square[:, axis]
        fronts = np.column_stack([corners[faces, 0, axis].round(3), np.sign(normals[faces, axis])])
        walls = places[is_long][np.argsort(-lengths[is_long].round(3), kind="stable")]
        return Outline(walls, fronts, np.concatenate(slants))

    return outline(0), outline(2)


def creases(corners: Floats, normals: Floats, bend: float) -> Floats:
    """(n, 2, 3): the edges where the surface ends, or bends by more than about so many radians."""
    starts, ends = corners.reshape(-1, 3), np.roll(corners, -1, axis=1).reshape(-1, 3)
    inwards = np.cross(np.repeat(normals, 3, axis=0), ends - starts)
    inwards /= np.linalg.norm(inwards, axis=1, keepdims=True).clip(1e-30)
    mixer = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)
    one, other = (
        (points * MM).round().astype(np.int64).view(np.uint64) @ mixer for points in (starts, ends)
    )
    names = np.minimum(one, other) * mixer[0] ^ np.maximum(one, other)
    _, firsts, rows = np.unique(names, return_index=True, return_inverse=True)
    left = sum(np.abs(np.bincount(rows, way, len(firsts))) for way in inwards.T)
    return np.stack([starts, ends], axis=1)[firsts[left > bend]]


def _spaced(places: Floats, apart: float) -> Floats:
    """In order. Of two that are too near, the earlier stays."""
    kept: list[float] = []
    for place in places.tolist():
        at = bisect.bisect(kept, place)
        if all(abs(place - near) > apart for near in kept[max(at - 1, 0) : at + 1]):
            kept.insert(at, place)
    return np.array(kept)


def _snapped(values: Floats, places: Floats, reach: float) -> Floats:
    if not len(places):
        return values
    nearest = places[np.searchsorted((places[1:] + places[:-1]) / 2, values)]
    return np.where(np.abs(nearest - values) <= reach + _STRAIGHT, nearest, values)

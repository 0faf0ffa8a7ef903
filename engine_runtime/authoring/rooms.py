"""Finds the room round a point: what can be reached without passing a doorway or a window."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine_runtime.collision.patch import face_normals
from engine_runtime.collision.solids import Solids
from engine_runtime.errors import InputError
from engine_runtime.geometry.placement import upright_bases
from engine_runtime.records import Floats, Point3

type Plan = NDArray[np.bool_]  # By x, then z.

_REACHES = (12.0, 24.0, 60.0)
_CELLS = 240  # Along each side of the plan.
_OPENINGS = (1.3, 2.2, 3.4, 5.0)  # The widest that counts as closed. The next is tried if it leaks.
_CUTS = (1.3, 1.75, 2.3)  # The heights at which walls are looked for, which clear most furniture.
_WIDEST_PILLAR = 1.0
_HEADROOM = 1.0
_WALLED_SHARE = 0.7  # Of the way round a yard. With less, it is only a gap between things.
_PROBES = 60
_NUDGES = np.array(
    [
        (0, 0.05, 0),
        (0, 0.3, 0),
        (0.3, 0.05, 0),
        (-0.3, 0.05, 0),
        (0, 0.05, 0.3),
        (0, 0.05, -0.3),
        (0, -0.3, 0),
    ]
)
_ROOFLESS = 3.0
_TALLEST = 60.0
_UP, _DOWN = (0.0, 1.0, 0.0), (0.0, -1.0, 0.0)


class Room(NamedTuple):
    plan: Plan
    cell: float
    origin: Point3  # Of the plan's first corner, on the floor.
    turn: float
    height: float


def room_at(solids: Solids, point: Point3) -> Room:
    """The point may also lie on one of its walls, on its ceiling, or just under its floor."""
    for number, (x, y, z) in enumerate((np.array(point) + _NUDGES).tolist()):
        floor, ceiling = _floor_and_ceiling(solids, x, y, z)
        is_fit = ceiling - floor > _HEADROOM if ceiling is not None else number == 0
        if is_fit and (room := _room_round(solids, (x, floor, z), ceiling)):
            return room
    cure = "Put it inside the room, or add a box zone and size it by hand"
    raise InputError("", "No solid walls enclose the 3D cursor", cure)


def _room_round(solids: Solids, foot: Point3, ceiling: float | None) -> Room | None:
    x, floor, z = foot
    top = math.inf if ceiling is None else ceiling
    cuts = [min(floor + cut, top - 0.1) for cut in _CUTS]
    for opening, reach in product(_OPENINGS, _REACHES):
        far = reach * 1.5
        faces = solids.faces((x - far, cuts[0], z - far), (x + far, cuts[-1], z + far))
        turn, cell = _turn_of_walls(faces, x, z), 2 * reach / _CELLS
        basis = upright_bases(turn)[0]
        walls = _without_pillars(_walls((faces - (x, 0, z)) @ basis, cuts, cell), cell)
        if (plan := _enclosed(walls, math.ceil(opening / 2 / cell))) is None:
            continue
        origin, inner = np.array((x, 0, z)) + basis @ (-reach, 0, -reach), ~_grown(~plan, 2)
        cells = np.random.default_rng(0).permutation(np.argwhere(inner))[:_PROBES] + 0.5
        points = origin + np.insert(cells, 1, 0, axis=1) * cell @ basis.T
        low, high = _span(solids, points, floor, cuts[0])
        is_yard = ceiling is None and _grown(walls, 2)[plan & ~inner].mean() > _WALLED_SHARE
        if high is not None or is_yard:
            height = (floor + _ROOFLESS if high is None else high) - low
            return Room(plan, cell, (origin[0], low, origin[2]), turn, height)
    return None


def _floor_and_ceiling(solids: Solids, x: float, y: float, z: float) -> tuple[float, float | None]:
    below, above = (solids.ray((x, y, z), way, _TALLEST) for way in (_DOWN, _UP))
    ground = solids.ground.height(x, z)
    floors = [it for it in (below and below.point[1], ground) if it is not None and it <= y]
    floor = max((it for it in floors if it > y - _TALLEST), default=y)
    return floor, above.point[1] if above else None


def _span(
    solids: Solids, points: Floats, floor: float, height: float
) -> tuple[float, float | None]:
    """The lowest floor and the highest ceiling, but for odd holes. None where most is open."""
    floors, ceilings = zip(
        *(_floor_and_ceiling(solids, x, height, z) for x, _, z in points.tolist()), strict=True
    )
    roofs = [it for it in ceilings if it is not None]
    top = float(np.quantile(roofs, 0.9)) if len(roofs) > len(points) / 2 else None
    return min(floor, float(np.quantile(floors, 0.2))), top


def _turn_of_walls(faces: Floats, x: float, z: float) -> float:
    """That of the large ones close by, up to a quarter turn."""
    normals = face_normals(faces)
    ways = normals[:, 0] - 1j * normals[:, 2]
    nearness = 1 / (1 + np.linalg.norm(faces.mean(axis=1)[:, ::2] - (x, z), axis=1)) ** 2
    degrees = np.degrees(np.angle(ways)).round(2) % 90
    bins = degrees.round().astype(int) % 90
    weights = np.abs(ways) * nearness
    if not weights.any():
        return 0.0
    is_usual = bins == np.bincount(bins, weights).argmax()
    return math.radians(degrees[is_usual][weights[is_usual].argmax()])


def _walls(faces: Floats, cuts: list[float], cell: float) -> Plan:
    walls, ends = np.zeros((_CELLS, _CELLS), bool), np.roll(faces, -1, axis=1)
    for cut in cuts:
        crosses = (faces[..., 1] > cut) != (ends[..., 1] > cut)
        crosses &= crosses.sum(axis=1, keepdims=True) == 2
        a, b = faces[crosses], ends[crosses]
        points = a + (b - a) * ((cut - a[:, 1]) / (b[:, 1] - a[:, 1]))[:, None]
        lines = points[:, ::2].reshape(-1, 2, 2) / cell + _CELLS / 2
        runs = lines[:, 1] - lines[:, 0]
        counts = (
            np.ceil(2 * np.abs(runs).max(axis=1, initial=0)).clip(1, 100 * _CELLS).astype(int) + 1
        )
        rows = np.repeat(np.arange(len(lines)), counts)
        shares = (np.arange(len(rows)) - (counts.cumsum() - counts)[rows]) / (counts[rows] - 1)
        cells = np.floor(lines[rows, 0] + runs[rows] * shares[:, None] + 1e-6).astype(int)
        walls[*cells[((cells >= 0) & (cells < _CELLS)).all(axis=1)].T] = True
    return walls


def _without_pillars(walls: Plan, cell: float) -> Plan:
    left = {(x, z) for x, z in np.argwhere(walls).tolist()}
    while left:
        joined = [left.pop()]
        for x, z in joined:
            beside = left.intersection(product((x - 1, x, x + 1), (z - 1, z, z + 1)))
            left -= beside
            joined += beside
        walls[*np.transpose(joined)] = np.ptp(joined, axis=0).max() * cell > _WIDEST_PILLAR
    return walls


def _enclosed(walls: Plan, margin: int) -> Plan | None:
    """Walls are thickened until their openings close, and the space left is then grown again."""
    core, start = ~_grown(walls, margin), np.zeros_like(walls)
    start[_CELLS // 2 - 1 : _CELLS // 2 + 1, _CELLS // 2 - 1 : _CELLS // 2 + 1] = True
    for _ in range(2 * margin):  # The point may be close to a wall.
        if (start & core).any():
            break
        start = _grown(start, 1, diagonally=False) & ~walls
    seeds = np.argwhere(start & core)
    if not len(seeds):
        return None
    room, before = np.zeros_like(walls), 0
    room[*seeds[0]] = True
    while before < (before := int(room.sum())):
        room = _grown(room, 1, diagonally=False) & core
        if room[[0, -1]].any() or room[:, [0, -1]].any():
            return None
    room = _grown(room, margin + 1)
    return ~_grown(~_grown(room, margin), margin)  # Cupboards are in the room too.


def _grown(plan: Plan, cells: int, *, diagonally: bool = True) -> Plan:
    for _ in range(cells):
        wide = plan.copy()
        wide[1:] |= plan[:-1]
        wide[:-1] |= plan[1:]
        plan = wide.copy() if diagonally else plan
        wide[:, 1:] |= plan[:, :-1]
        wide[:, :-1] |= plan[:, 1:]
        plan = wide
    return plan

"""Pares turned walls back, since a square body needs more room beside them than a round one.

Each round takes one cell from each side, and never parts a wall or removes a post. A wall's end
goes back by two cells at most, or three near the diagonal, so no body fits between two that met.
"""

from functools import cache

import numpy as np

from engine_runtime.records import Floats

from .grid import CELL, FittingGrid, creases, unit_normals
from .raster import Pieces
from .spans import COLUMN, Flags, Ints, Spans

_AROUND = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
_SLIGHTLY, _PLAINLY = 0.003, 0.2  # The sine of a wall's turn, for one round and for two.
_DIAGONALLY = 0.4
_LEANING = 0.3  # Of a wall's normal, upwards.
_SLIVER = 0.045  # A cell as thin as this does not count as a round.


def jambs(corners: Floats) -> Floats:
    """The upright edges at which turned walls end or turn a corner, as triangles with no area."""
    normals = unit_normals(corners)
    is_wall = np.abs(normals[:, 1]) < _LEANING
    is_turned = is_wall & (np.abs(normals[:, ::2]).min(axis=1) > _SLIGHTLY)
    edges = creases(corners[is_turned], normals[is_turned], 0.9)
    runs = np.abs(edges[:, 1] - edges[:, 0])
    return edges[runs[:, 1] > runs[:, 0] + runs[:, 2]][:, (0, 1, 1)]


def pared(solid: Spans, pieces: Pieces, ends: Spans, grid: FittingGrid, step_height: int) -> Spans:
    """`ends` are where the `jambs` lie."""
    walls = pieces.where(np.abs(pieces.normals[:, 1]) < _LEANING)
    turns = np.abs(walls.normals[:, ::2]).min(axis=1)
    steps = [i * len(grid.z) + j for i, j in _AROUND]
    faces, plain = (walls.where(turns > least).spans for least in (_SLIGHTLY, _PLAINLY))
    faces, plain, ends = (part.where(part.lengths > step_height) for part in (faces, plain, ends))
    if not len(faces):
        return solid
    rounds = [faces]
    if grid.cell <= CELL:
        rounds.append(_widened(plain, len(grid.z)))
        ends = _widened(ends, len(grid.z))
        # Near the diagonal a square body is widest, and the cells overshoot the most.
        diagonal = _widened(walls.where(turns > _DIAGONALLY).spans, len(grid.z)) & ends
        for step in steps[::2]:
            ends |= diagonal.moved(step) & solid
    near = before = solid & _widened(faces | rounds[-1] | ends, len(grid.z))
    for loose in rounds:
        near = _without_faces(near, loose, grid, steps, step_height)
    for _ in range(4):
        left = near.lengths.sum()
        for way in range(1, 8, 2):
            near = _without(near, ends, steps, np.arange(256) == 1 << way, step_height)
        near = _without_faces(near, ends, grid, steps, step_height)
        if near.lengths.sum() == left:
            break
    return solid - (before - near)


def _without_faces(
    solid: Spans, loose: Spans, grid: FittingGrid, steps: list[int], least: int
) -> Spans:
    i, j = np.divmod(loose.cells, len(grid.z))
    for way in range(0, 8, 2):
        widths = grid.z.widths[j] if way % 4 else grid.x.widths[i]
        for cells in (loose.where(widths < _SLIVER), loose):
            solid = _without(solid, cells, steps, _is_face(way), least)
    return solid


def _without(solid: Spans, loose: Spans, steps: list[int], may_go: Flags, least: int) -> Spans:
    if not len(loose):
        return solid
    parts, around = _surroundings(loose & solid, solid, steps)
    gone = Spans.joining(parts.starts[may_go[around]], parts.ends[may_go[around]])
    return solid - gone.where(gone.lengths > least)


def _surroundings(spans: Spans, solid: Spans, steps: list[int]) -> tuple[Spans, Ints]:
    """The spans, cut wherever a neighbour changes, and a bit for each solid neighbour."""
    shared = [spans.moved(step) & solid for step in steps]
    edges = [
        np.stack([part.starts, part.ends], axis=1).ravel() - step * COLUMN
        for part, step in zip([spans, *shared], [0, *steps], strict=True)
    ]
    cuts = np.sort(np.concatenate(edges), kind="stable")
    parts = Spans(cuts[:-1], cuts[1:]).where(cuts[:-1] < cuts[1:])
    parts = parts.where(np.searchsorted(edges[0], parts.starts, "right") % 2 == 1)
    bits = [np.searchsorted(own, parts.starts, "right") % 2 for own in edges[1:]]
    return parts, (1 << np.arange(8)) @ np.array(bits)


def _widened(spans: Spans, row: int) -> Spans:
    for step in (1, row):
        spans = spans | spans.moved(step) | spans.moved(-step)
    return spans


@cache
def _is_face(way: int) -> Flags:
    """By surroundings: whether a cell is bare that way, backed, and joins nothing by itself."""
    free = [(np.arange(256) >> bit % 8) & 1 == 0 for bit in range(12)]
    # Yokoi's connectivity number counts the parts that the neighbours make without it.
    parts = np.sum([free[n] & ~(free[n + 1] & free[n + 2]) for n in range(0, 8, 2)], axis=0)
    return free[way] & ~free[way + 4] & (parts == 1)

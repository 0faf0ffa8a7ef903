"""Grass, pebbles and single leaves: models whose many small copies are walked through."""

import numpy as np

from bake.arrays import Array, dot, equal_rows, face_normals, length, unit
from engine_runtime.collision.mesh_file import TriangleMesh

from .cards import SMALL_AREA, Islands, island_numbers, leaves, measure

_PEBBLE = 0.4  # Its greatest width, in metres.
_STALK_HEIGHT, _STALK_GIRTH = 1.2, 0.2
_LONE_CUT_OUT_AREA = 4.0
_MOST_TRIANGLES = 20_000  # Of a tuft.


def passable_below(
    mesh: TriangleMesh, positions: Array, bases: Array, *, is_cut_out: bool
) -> float:
    """The scale under which a copy is not solid, or 0. A scatter's copies are not given."""
    low, high = mesh.bounds
    normals = face_normals(mesh.positions, mesh.triangles)
    card, limits = None, [0.0]
    if len(mesh) <= _MOST_TRIANGLES and length(normals).all():
        numbers = island_numbers([mesh])[0]
        numbers = np.unique(numbers, return_inverse=True)[1]
        one_material = np.zeros_like(numbers), np.array([is_cut_out])
        islands = measure(mesh.corners(), normals, numbers, *one_material)
        limits.append(_as_stalks(islands, high[1] - low[1]))
        if len(islands.area) <= 4 and islands.is_sheet.all():
            card = islands.rows(islands.area.argmax()[None])
            limits.append(_as_card(card, positions, bases))
    if not len(positions):
        is_surface = False
    elif card and np.ptp(mesh.positions @ card.way[0]) < 0.01 * card.span[0]:
        is_surface = _tiles_a_plane(card, positions, bases)
    else:
        is_surface = _has_flat_top(normals, bases) or _paves(mesh, positions, bases)
    limits.append(0.0 if is_surface else _PEBBLE / (high - low).max())
    return float(f"{max(limits):.3g}")


def scales_of(bases: Array) -> Array:
    """As the engine measures them."""
    return np.linalg.norm(bases, axis=1).max(axis=1)


def _has_flat_top(normals: Array, bases: Array) -> bool:
    """As most of a sample of its copies stand: a tile, a step or a brick."""
    flat = []
    for basis in bases[:: max(1, len(bases) // 15)]:
        turned = normals @ _cofactors(basis[None])[0].T
        upward = np.abs(turned[:, 1])
        flat.append(upward[upward > 0.966 * length(turned)].sum() > 0.6 * upward.sum())
    return bool(np.mean(flat) > 0.5)


def _paves(mesh: TriangleMesh, positions: Array, bases: Array) -> bool:
    """Whether its copies lie so close together that they are a surface, as cobbles are."""
    low, high = mesh.bounds
    width, _, depth = np.median(np.abs(bases) @ (high - low), axis=0)
    if not (cell := 3 * max(width, depth)):
        return False
    cells = np.floor(positions / cell) @ (1, 2**17, 2**34)
    _, groups, counts = np.unique(cells, return_inverse=True, return_counts=True)
    return bool(np.median(counts[groups]) * width * depth > 0.5 * cell**2)


def _tiles_a_plane(card: Islands, positions: Array, bases: Array) -> bool:
    """Whether most copies of a flat card have another beside them in their own plane."""
    ways, middles = unit(_cofactors(bases) @ card.way[0]), positions + bases @ card.middle[0]
    cell = 4 * max(float(card.span[0] * np.median(scales_of(bases))), 1e-6)
    planes = np.round(np.column_stack([ways * 20, dot(ways, middles) * 100]))
    groups = equal_rows([planes, np.floor(middles / cell)])[1]
    return bool(np.mean(np.bincount(groups)[groups] > 2) > 0.5)


def _as_stalks(islands: Islands, height: float) -> float:
    """Blades that are modelled in the round are thin and upright, and taper or lean."""
    is_upright = islands.size[:, 1] > np.hypot(islands.size[:, 0], islands.size[:, 2])
    girth = islands.area / islands.span
    is_stalk = is_upright & (islands.level + islands.plumb < 0.5) & (girth < 0.4 * islands.span)
    if islands.area[is_stalk].sum() < 0.6 * islands.area.sum():
        return 0.0
    return float(min(_STALK_HEIGHT / height, _STALK_GIRTH / np.median(girth[is_stalk])))


def _as_card(card: Islands, positions: Array, bases: Array) -> float:
    """One sheet is a leaf if its copies lie as leaves do. A scatter turns them every way."""
    if not len(positions):
        largest = _LONE_CUT_OUT_AREA if card.is_cut_out[0] else SMALL_AREA
        return float(np.sqrt(largest / card.area[0]))
    normals = _cofactors(bases) @ card.way[0]
    way, one = unit(normals), card.rows(np.zeros(len(bases), np.intp))
    copies = Islands(
        middle=positions + bases @ card.middle[0],
        size=np.abs(bases) @ card.size[0],
        way=way,
        area=card.area * length(normals),
        level=np.where(np.abs(bases[:, 1, 1]) > 0.999 * length(bases[:, :, 1]), card.level, 0.0),
        plumb=(np.abs(way[:, 1]) < 0.02) * 1.0,
        is_sheet=one.is_sheet,
        material=one.material,
        is_cut_out=one.is_cut_out,
    )
    copies.level[np.abs(way[:, 1]) > 0.999] = 1
    is_leaf = leaves(copies)
    return 1.01 * float(scales_of(bases[is_leaf]).max()) if is_leaf.mean() > 0.5 else 0.0


def _cofactors(bases: Array) -> Array:
    """What each basis does to a normal that is as long as its area."""
    x, y, z = bases.transpose(2, 0, 1)
    return np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=2)

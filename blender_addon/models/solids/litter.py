"""Grass, pebbles and single leaves: models whose many small copies are walked through."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from bake.geometry.arrays import Array, dot, equal_rows, face_normals, length, unit
from engine_runtime.collision.mesh_file import TriangleMesh

from .cards import SMALL_AREA, Islands, are_askew, island_numbers, leaves, measure
from .plants import Plant, as_plant

FEW = 8  # Fewer copies show no pattern.
MANY = 50  # So many were strewn, not placed one by one.
_PEBBLE = 0.4  # Its greatest width, in metres.
_LONE_CUT_OUT_AREA = 4.0
_MOST_TRIANGLES = 20_000  # Of a tuft.


class Verdict(NamedTuple):
    """Scales under which a copy is not solid, or 0."""

    limit: float
    on_a_floor: float  # Heaped gravel is a surface only where there is no other.


class Litter:
    """Judges some of a model's copies at a time, each among all the others."""

    def __init__(
        self, mesh: TriangleMesh, positions: Array, bases: Array, *, is_cut_out: bool
    ) -> None:
        self._mesh, self._positions, self._bases = mesh, positions, bases
        self._normals = face_normals(mesh.positions, mesh.triangles)
        self._size = np.ptp(mesh.bounds, axis=0)
        self._plants: dict[tuple[float, ...], Plant] = {}
        self._numbers: Array | None = None
        self._card: Islands | None = None
        if len(mesh) <= _MOST_TRIANGLES and length(self._normals).all():
            numbers = self._numbers = np.unique(island_numbers([mesh])[0], return_inverse=True)[1]
            one_material = np.zeros_like(numbers), np.array([is_cut_out])
            islands = measure(mesh.corners(), self._normals, numbers, *one_material)
            if len(islands.area) <= 4 and islands.is_sheet.all():
                self._card = islands.rows(islands.area.argmax()[None])

    def scattered(self) -> float:
        """A scatter's copies are not given. It stands them up and turns them every way."""
        limits = [_PEBBLE / self._size.max(), self._plant(1, np.ones(3)).limit]
        if card := self._card:
            largest = _LONE_CUT_OUT_AREA if card.is_cut_out[0] else SMALL_AREA
            limits.append(np.sqrt(largest / card.area[0]))
        return _rounded(max(limits))

    def of(self, rows: Array) -> Verdict:
        limit = self._as_plants(rows)
        if self._card and self._are_leaves[rows].mean() > 0.5:
            limit = max(limit, 1.01 * scales_of(self._bases[rows[self._are_leaves[rows]]]).max())
        either = max(limit, _PEBBLE / self._size.max())
        if self._is_flat:
            limit = either = limit if self._are_tiles[rows].mean() > 0.5 else either
        elif _has_flat_top(self._normals, self._bases[sample_of(rows)]):
            either = limit
        elif self._are_packed[rows].mean() <= 0.5:
            limit = either
        elif not self._are_heaped(rows):
            either = limit
        return Verdict(_rounded(limit), _rounded(either))

    def _as_plants(self, rows: Array) -> float:
        """As they stand, since hair turns another axis up; or as modelled, if they lie about."""
        bases = self._bases[sample_of(rows)]
        bases = bases / np.maximum(scales_of(bases), 1e-9)[:, None, None]
        stretch = np.maximum(np.median(np.linalg.norm(bases, axis=1), axis=0), 1e-3)
        up = int((np.abs(bases[:, 1]).mean(axis=0) / stretch).argmax())
        posed = stretch.copy()
        posed[up] *= -1 if bases[:, 1, up].mean() < 0 else 1
        limit, facing = self._plant(up, posed)
        if facing is not None and not self._stand_at_random(rows, np.roll(facing, up - 1)):
            limit = 0.0
        modelled = self._plant(1, stretch)
        return max(limit, modelled.limit * (modelled.facing is None and not self._is_flat))

    def _plant(self, up: int, stretch: Array) -> Plant:
        stretch = np.sign(stretch) * np.exp2(np.round(8 * np.log2(np.abs(stretch))) / 8)
        if (key := (up, *stretch.tolist())) not in self._plants and self._numbers is not None:
            points = np.roll(self._mesh.positions * stretch, 1 - up, axis=1).astype(np.float32)
            self._plants[key] = as_plant(TriangleMesh(points, self._mesh.triangles), self._numbers)
        return self._plants.get(key, Plant())

    def _stand_at_random(self, rows: Array, facing: Array) -> bool:
        """Panels stand in rows, or square to one another, or evenly spaced."""
        if len(rows) < FEW:
            return False
        ways, steps = unit(_cofactors(self._bases[sample_of(rows)]) @ facing), self._steps(rows)
        if np.mean(np.abs(dot(ways, unit(steps))) < 0.55) > 0.75:
            return False
        turns, gaps = np.arctan2(ways[:, 0], ways[:, 2]), length(steps)
        if np.abs(np.exp(4j * turns).mean()) < 0.7:
            return True
        is_one_way = np.abs(np.exp(2j * turns).mean()) > 0.7
        return bool(is_one_way and len(rows) >= MANY and gaps.std() > 0.25 * gaps.mean())

    def _are_heaped(self, rows: Array) -> bool:
        """Cobbles are laid side by side, and gravel falls into itself."""
        widths = (self._size * np.linalg.norm(self._bases[sample_of(rows)], axis=1))[:, ::2]
        return bool(np.mean(length(self._steps(rows)) < 0.6 * widths.min(axis=1)) > 0.15)

    def _steps(self, rows: Array) -> Array:
        """From each of a sample to its nearest neighbour."""
        middles, steps = self._middles[rows], []
        for row in sample_of(np.arange(len(rows))):
            squares = dot(apart := middles - middles[row], apart)
            squares[row] = np.inf
            steps.append(apart[squares.argmin()])
        return np.array(steps)

    @cached_property
    def _middles(self) -> Array:
        return self._positions + self._bases @ np.mean(self._mesh.bounds, axis=0)

    @cached_property
    def _is_flat(self) -> bool:
        card = self._card
        return bool(card and np.ptp(self._mesh.positions @ card.way[0]) < 0.01 * card.span[0])

    @cached_property
    def _are_packed(self) -> Array:
        """Whether each lies among so many that they are a surface."""
        width, _, depth = (np.abs(self._bases) @ self._size).T
        cell = 3 * max(np.median(width), np.median(depth), 1e-6)
        cells = np.floor(self._positions / cell) @ (1, 2**17, 2**34)
        groups = np.unique(cells, return_inverse=True)[1]
        return np.bincount(groups, width * depth)[groups] > 0.5 * cell**2

    @cached_property
    def _are_tiles(self) -> Array:
        """Whether each copy of a flat card has others beside it in its own plane."""
        assert self._card
        ways = unit(_cofactors(self._bases) @ self._card.way[0])
        cell = 4 * max(float(self._card.span[0] * np.median(scales_of(self._bases))), 1e-6)
        planes = np.round(np.column_stack([ways * 20, dot(ways, self._middles) * 100]))
        groups = equal_rows([planes, np.floor(self._middles / cell)])[1]
        return np.bincount(groups)[groups] > 2

    @cached_property
    def _are_leaves(self) -> Array:
        """Whether each copy of a card lies among the others as a leaf does."""
        card, bases = self._card, self._bases
        assert card
        normals = _cofactors(bases) @ card.way[0]
        way, one = unit(normals), card.rows(np.zeros(len(bases), np.intp))
        corners = self._mesh.positions[self._mesh.triangles[0]]
        edges = (bases @ (corners - corners[[1, 2, 0]]).T).transpose(0, 2, 1)
        copies = Islands(
            middle=self._positions + bases @ card.middle[0],
            size=np.abs(bases) @ card.size[0],
            way=way,
            area=card.area * length(normals),
            level=np.where(np.abs(bases[:, 1, 1]) > 0.999 * length(bases[:, :, 1]), card.level, 0),
            plumb=(np.abs(way[:, 1]) < 0.02) * 1.0,
            is_askew=are_askew(edges[..., 1], length(edges)),
            is_sheet=one.is_sheet,
            material=one.material,
            is_cut_out=one.is_cut_out,
        )
        copies.level[np.abs(way[:, 1]) > 0.999] = 1
        return leaves(copies)


def scales_of(bases: Array) -> Array:
    """As the engine measures them."""
    x, y, z = np.einsum("nij,nij->jn", bases, bases)
    return np.sqrt(np.maximum(np.maximum(x, y), z))


def sample_of(rows: Array) -> Array:
    return rows[:: max(1, len(rows) // 30)]


def _rounded(limit: float) -> float:
    return float(f"{limit:.3g}")


def _has_flat_top(normals: Array, bases: Array) -> bool:
    """As most of the copies stand: a tile, a step or a brick."""
    flat = []
    for cofactors in _cofactors(bases[:: max(1, len(bases) // 15)]):
        turned = normals @ cofactors.T
        upward = np.abs(turned[:, 1])
        flat.append(upward[upward > 0.966 * length(turned)].sum() > 0.6 * upward.sum())
    return bool(np.mean(flat) > 0.5)


def _cofactors(bases: Array) -> Array:
    """What each basis does to a normal that is as long as its area."""
    x, y, z = bases.transpose(2, 0, 1)
    return np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=2)

"""The instances that a level holds in tiles. A tile is read only when it is asked for."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError, Problem
from engine_runtime.geometry.spatial_index import Extent
from engine_runtime.level import Assets, Level
from engine_runtime.level.instance_sets import InstanceSet, InstanceTile
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats

from .tile_file import TileInstances, read_tile

_FULL = 6000  # A tile with more is split, so that play can take one in within a frame.
_WIDEST, _NARROWEST = 256.0, 1.0


class TileOfSet(NamedTuple):
    owner: InstanceSet
    number: int

    @property
    def record(self) -> InstanceTile:
        return self.owner.tiles[self.number]

    def id_of(self, row: int) -> str:
        return f"{self.owner.id}/{self.number}_{row}"


class TiledIds(Sequence[str]):
    """Each is made when it is asked for."""

    def __init__(self, tiles: list[TileOfSet], rows: list[NDArray[np.intp]]) -> None:
        self._tiles, self._rows = tiles, np.concatenate(rows).astype(np.int32)
        self._ends = np.cumsum([len(it) for it in rows])

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        index = range(len(self))[index]
        return self._tiles[self._ends.searchsorted(index, "right")].id_of(self._rows[index])


@dataclass(frozen=True, eq=False)
class Gathered:
    """Those of one model in one set."""

    model: str
    ids: TiledIds
    positions: Floats
    bases: Floats


class TiledInstances:
    def __init__(self, level: Level, assets: Assets, report: Callable[[Problem], None]) -> None:
        self._level, self._assets, self._report = level, assets, report
        self.sets = [it for it in level.instance_sets if it.tiles]
        self.tiles = [TileOfSet(it, n) for it in self.sets for n in range(len(it.tiles))]

    def read(self, tile: TileOfSet) -> TileInstances:
        """One that cannot be read is reported, and is empty."""
        record, count = tile.record, len(tile.owner.species)
        try:
            return read_tile(record, count, self._assets.read(record.url))
        except InputError as error:
            name, cause = self._level.name_of(tile.owner.id), f"{error.place}: {error.cause}"
            self._report(Problem("error", name, cause, error.cure, tile.owner.id))
            return TileInstances(np.zeros(count, np.intp), np.empty((0, 3, 4), np.float32))

    def of_set(self, owner: InstanceSet) -> Iterator[tuple[TileOfSet, TileInstances]]:
        for number in range(len(owner.tiles)):
            yield (tile := TileOfSet(owner, number)), self.read(tile)

    def gathered(self, least_scales: dict[str, float], most: int) -> Iterator[Gathered]:
        """Those of these models that have at least that scale. Raises InputError over `most`."""
        for owner in self.sets:
            least = np.array([least_scales.get(it.model, np.inf) for it in owner.species])
            largest = np.array([it.max_scale or 1e30 for it in owner.species])
            found: dict[int, list[tuple[TileOfSet, NDArray[np.intp], NDArray[Any]]]] = {}
            for tile, content in self.of_set(owner) if (least <= largest).any() else ():
                species = content.species
                is_wanted = scales_of(content.transforms[..., :3]) >= least[species]
                if (most := most - int(is_wanted.sum())) < 0:
                    raise self._too_many(owner)
                for number in np.unique(species[is_wanted]).tolist():
                    rows = np.flatnonzero(is_wanted & (species == number))
                    found.setdefault(number, []).append((tile, rows, content.transforms[rows]))
            for number in sorted(found):
                tiles, row_lists, parts = map(list, zip(*found.pop(number), strict=True))
                whole = np.concatenate(parts)
                placing = whole[..., 3].astype(np.float64), whole[..., :3].astype(np.float64)
                yield Gathered(owner.species[number].model, TiledIds(tiles, row_lists), *placing)

    def placements(self, models: Container[str], most: int) -> Placements:
        """For the few rules that need each by name."""
        wanted = {it.model: 0.0 for own in self.sets for it in own.species if it.model in models}
        placed = Placements.empty()
        for it in self.gathered(wanted, most):
            placed += Placements(tuple(it.ids), (it.model,) * len(it.ids), it.positions, it.bases)
        return placed

    def _too_many(self, owner: InstanceSet) -> InputError:
        cure = "Set the Collision of its small models to None, or make fewer"
        return InputError(self._level.name_of(owner.id), "Too many instances are solid", cure)


def scales_of(bases: NDArray[Any]) -> Floats:
    """The length of each one's longest axis."""
    x, y, z = np.einsum("nij,nij->jn", bases, bases)
    return np.sqrt(np.maximum(np.maximum(x, y), z))


def split_by_tile(x: Floats, z: Floats) -> Iterator[tuple[str, Extent, NDArray[np.intp]]]:
    """A name, a box and the rows of each square. The squares are smaller where there are more."""

    def split(rows: NDArray[np.intp], side: float) -> Iterator[tuple[str, Extent, Any]]:
        i, j = (np.floor(axis[rows] / side).astype(np.int64) for axis in (x, z))
        keys = (i - i.min()) * (np.ptp(j) + 1) + j - j.min()
        order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            left, back = float(i[own[0]] * side), float(j[own[0]] * side)
            if len(own) > _FULL and side > _NARROWEST:
                yield from split(rows[own], side / 2)
                continue
            for part, start in enumerate(range(0, len(own), _FULL)):
                box = left, back, left + side, back + side
                yield f"{left:.0f}_{back:.0f}_{part}", box, rows[own[start : start + _FULL]]

    return split(np.arange(len(x)), _WIDEST)

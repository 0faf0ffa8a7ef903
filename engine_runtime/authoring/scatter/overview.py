"""A scatter for the editing viewport: all that is near the eye, and ever fewer further off."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine_runtime.records import Floats, Point3

from .grower import Grower, Tile

_FEWEST = 1.0  # A tile that would show no more than this is not placed.


class Seen(NamedTuple):
    species: NDArray[np.intp]
    transforms: NDArray[np.float32]
    ranks: Floats


class _Kept(NamedTuple):
    grower: Grower
    total: int  # Of the whole tile.
    share: float
    seen: Seen


class Overview:
    """After an edit each tile shows what it had, until it has been placed again."""

    def __init__(self, grower: Grower) -> None:
        self._kept: dict[Tile, _Kept] = {}
        self._eye, self._radius = np.zeros(3), np.inf
        self.follow(grower)

    def follow(self, grower: Grower) -> None:
        self.grower = grower
        self._kept = {tile: self._kept[tile] for tile in grower.tiles if tile in self._kept}
        self._boxes = np.reshape([grower.box_of(it) for it in grower.tiles], (-1, 2, 2))

    @property
    def count(self) -> tuple[int, bool]:
        """How many the scatter has, and whether that is exact."""
        counts = self._counts()
        return round(counts.sum()), sum(map(self._is_fresh, self.grower.tiles)) == len(counts)

    @property
    def is_thinned(self) -> bool:
        return self._radius < np.inf

    def steps(self, eye: Point3, budget: int) -> Iterator[None]:
        """One for each tile that is placed, the nearest first."""
        self._eye, is_done = np.array(eye), False
        while not is_done:
            counts, (nearest, middling), is_done = self._counts(), self._distances(), True
            self._radius = _radius_for(counts, middling, budget)
            shares = np.minimum(1, np.square(self._radius / nearest))
            for number in np.argsort(nearest, kind="stable").tolist():
                tile, share = self.grower.tiles[number], float(shares[number])
                is_enough = self._is_fresh(tile) and self._kept[tile].share >= share
                if share < 1 and share * counts[number] < _FEWEST and not self._is_fresh(tile):
                    self._kept.pop(tile, None)
                elif not is_enough:
                    self._place(tile, min(1, 4 * share))
                    is_done = False
                    yield

    def seen(self) -> Seen:
        nothing = Seen(np.empty(0, np.intp), np.empty((0, 3, 4), np.float32), np.empty(0))
        parts = [nothing]
        for _, kept in sorted(self._kept.items()):
            gaps = kept.seen.transforms[..., 3] - self._eye
            is_shown = kept.seen.ranks * np.einsum("ni,ni->n", gaps, gaps) <= self._radius**2
            is_shown &= kept.seen.species < len(self.grower.sizes)
            parts.append(Seen(*(column[is_shown] for column in kept.seen)))
        return Seen(*map(np.concatenate, zip(*parts, strict=True)))

    def _is_fresh(self, tile: Tile) -> bool:
        return tile in self._kept and self._kept[tile].grower is self.grower

    def _place(self, tile: Tile, share: float) -> None:
        found = self.grower.grown(tile).instances
        is_kept = found.ranks <= share
        seen = Seen(found.species[is_kept], found.transforms[is_kept], found.ranks[is_kept])
        self._kept[tile] = _Kept(self.grower, len(found), share, seen)

    def _counts(self) -> Floats:
        """Those that are not known are taken to be like the rest."""
        known = [self._kept[it].total if it in self._kept else np.nan for it in self.grower.tiles]
        usual = np.nanmean(known) if self._kept else self.grower.places_in_a_tile
        return np.nan_to_num(np.array(known, float), nan=usual)

    def _distances(self) -> tuple[Floats, Floats]:
        """To the nearest point of each tile, and to a typical one."""
        flat, (low, high) = self._eye[::2], self._boxes.swapaxes(0, 1)
        heights = [it.seen.transforms[0, 1, 3] for it in self._kept.values() if len(it.seen.ranks)]
        above = float(np.abs(self._eye[1] - heights).min()) if heights else 0.0
        nearest = np.hypot(np.linalg.norm(flat - flat.clip(low, high), axis=1), above)
        middles = np.hypot(np.linalg.norm(flat - (low + high) / 2, axis=1), above)
        return nearest + 1e-3, np.maximum(middles, self.grower.side / 4)


def _radius_for(counts: Floats, distances: Floats, budget: int) -> float:
    """Within which all are shown. Beyond it, the share falls with the square of the distance."""
    if counts.sum() <= budget:
        return np.inf
    radii = 2.0 ** np.arange(-2, 20, 0.1)
    totals = np.minimum(1, np.square(radii[:, None] / distances)) @ counts
    return float(radii[max(0, int(totals.searchsorted(budget)) - 1)])

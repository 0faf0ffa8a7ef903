"""Candidate places on a lattice that is fixed to the world, so that no edit moves another."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine_runtime.geometry.point_cells import near_pairs
from engine_runtime.records import Floats

type Hashes = NDArray[np.uint32]
type Flags = NDArray[np.bool_]

_GOLDEN = 0x9E3779B9
_PURPOSES = "across", "down", "priority", "keep", "species", "clump", "scale", "yaw", "rank"
SPACING_REACH = 3  # In spacings. What lies further away cannot decide whether a place stays.


@dataclass(frozen=True)
class Places:
    cells: NDArray[np.int64]  # (n, 3) Each is the only one with these numbers.
    hashes: Hashes
    points: Floats
    normals: Floats

    def __len__(self) -> int:
        return len(self.hashes)

    def where(self, rows: NDArray[Any]) -> Self:
        if rows.dtype == bool:
            if rows.all():
                return self
            rows = np.flatnonzero(rows)
        return type(self)(*(getattr(self, it.name).take(rows, axis=0) for it in fields(self)))

    def roll(self, purpose: str) -> Floats:
        return roll(self.hashes, purpose)

    def spaced(self, spacing: float) -> Flags:
        """Of two that are too close, one stays. A second round fills the gaps that this leaves."""
        first, second = near_pairs(self.points[:, ::2], self.points[:, ::2], spacing)
        ranks = np.argsort(np.argsort(self.roll("priority"), kind="stable"))
        is_pair = ranks[first] < ranks[second]
        loser, winner = first[is_pair], second[is_pair]
        if np.ptp(self.points[:, 1]) if len(loser) else False:
            gaps = self.points[loser] - self.points[winner]
            is_close = np.einsum("ni,ni->n", gaps, gaps) < spacing**2
            loser, winner = loser[is_close], winner[is_close]

        def beaten_by(strong: Flags) -> Flags:
            return np.bincount(loser[strong[winner]], minlength=len(self)) > 0

        is_out = beaten_by(~beaten_by(np.ones(len(self), bool)))
        return ~beaten_by(~is_out)


@dataclass(frozen=True)
class Lattice:
    cell: float
    jitter: float
    seed: int

    def span(self, low: Any, high: Any) -> tuple[Any, Any]:
        """The first cell that touches a range, and how many do."""
        first, last = (np.floor(np.divide(it, self.cell)).astype(np.int64) for it in (low, high))
        return first, np.maximum(last - first + 1, 0)

    def points(self, i: NDArray[np.int64], j: NDArray[np.int64]) -> tuple[Hashes, Floats, Floats]:
        hashes = cell_hashes(self.seed, i, j)
        u, v = (
            (cells + 0.5 + self.jitter * (roll(hashes, way) - 0.5)) * self.cell
            for cells, way in ((i, "across"), (j, "down"))
        )
        return hashes, u, v


def cell_hashes(seed: int, i: NDArray[Any], j: NDArray[Any]) -> Hashes:
    across = _stirred(i.astype(np.uint32) + np.uint32(seed & 0xFFFFFFFF))
    across ^= j.astype(np.uint32) * np.uint32(_GOLDEN)
    return _stirred(across)


def roll(hashes: Hashes, purpose: str) -> Floats:
    """From 0 to just under 1. Those for different purposes are unrelated."""
    salt = (_PURPOSES.index(purpose) + 1) * _GOLDEN & 0xFFFFFFFF
    return _stirred(hashes + np.uint32(salt)) / 2**32


def _stirred(values: NDArray[Any]) -> Hashes:
    """The finish of MurmurHash3."""
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        values = (values ^ values >> shift) * np.uint32(factor)
    return values ^ values >> 16

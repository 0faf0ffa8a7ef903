"""The rows of a table that movers carry, with the box round each."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from engine_runtime.records import Floats

from .bounds_tree import Extents


class Carried:
    def __init__(
        self,
        ids: Sequence[str],
        carriers: Mapping[str, int],
        placing: tuple[Floats, Floats],
        boxes: Floats,
    ) -> None:
        """Each row's id, position and basis, and the (2, 3) corners of its box before those.

        `carriers` gives a mover's number by id.
        """
        self.rows = np.array([n for n, it in enumerate(ids) if it in carriers], np.intp)
        self.ids = [ids[row] for row in self.rows]
        self.carriers = np.array([carriers[it] for it in self.ids], np.intp)
        self._rest = np.concatenate([placing[1][self.rows], placing[0][self.rows, :, None]], axis=2)
        low, high = boxes[self.rows].transpose(1, 0, 2)[..., None]
        self._middles, self._halves = (low + high) / 2, (high - low) / 2
        self._stand(self._rest)

    def move(self, shifts: Floats) -> None:
        """By one (4, 4) matrix for each mover."""
        own = shifts[self.carriers, :3]
        matrices = own[..., :3] @ self._rest
        matrices[..., 3] += own[..., 3]
        self._stand(matrices)

    def touching(self, low: Sequence[float], high: Sequence[float]) -> NDArray[np.intp]:
        """Indices of its own arrays."""
        return (self.extents <= (*high, -low[0], -low[1], -low[2])).all(axis=1).nonzero()[0]

    def _stand(self, matrices: Floats) -> None:
        self.positions, self.bases = matrices[..., 3], matrices[..., :3]
        middles = self.positions + (self.bases @ self._middles)[..., 0]
        reach = (np.abs(self.bases) @ self._halves)[..., 0]
        self.extents: Extents = np.hstack([middles - reach, -middles - reach])

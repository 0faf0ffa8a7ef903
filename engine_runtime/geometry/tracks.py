"""Where movers stand at any point of their way."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine_runtime.level.gameplay.movers import Keys, Mover
from engine_runtime.records import Floats

_STRIDE = 2.0  # Between the starts of two movers' keys, on the one scale that holds them all.


def key_rows(keys: Keys) -> Floats:
    """(keys, 10): translation, rotation and scale. Each rotation is on the side of the last."""
    rotations = keys.rotations.reshape(-1, 4)
    flips = np.where((rotations[1:] * rotations[:-1]).sum(axis=1) < 0, -1, 1)
    rotations = rotations * np.cumprod([1, *flips])[:, None]
    scales = np.ones((len(rotations), 3)) if keys.scales is None else keys.scales.reshape(-1, 3)
    return np.hstack([keys.translations.reshape(-1, 3), rotations, scales])


def pose_matrices(rows: Floats) -> Floats:
    """(n, 4, 4). The rotations may have any length."""
    x, y, z, w = rows[:, 3:7].T * np.sqrt(2 / (rows[:, 3:7] ** 2).sum(axis=1))
    turns = np.array(
        [
            (1 - y * y - z * z, x * y - z * w, x * z + y * w),
            (x * y + z * w, 1 - x * x - z * z, y * z - x * w),
            (x * z - y * w, y * z + x * w, 1 - x * x - y * y),
        ]
    )
    matrices = np.zeros((len(rows), 4, 4))
    matrices[:, :3, :3] = turns.transpose(2, 0, 1) * rows[:, None, 7:]
    matrices[:, :3, 3], matrices[:, 3, 3] = rows[:, :3], 1
    return matrices


def chain_of(identifier: str, links: Mapping[str, str | None]) -> list[str]:
    """It, the one that it names, and so on. It ends before a repeat or an unknown one."""
    chain = [identifier]
    while (following := links[chain[-1]]) in links and following not in chain:
        chain.append(str(following))
    return chain


class Tracks:
    def __init__(self, movers: Sequence[Mover]) -> None:
        rows = [key_rows(mover.keys) for mover in movers]
        self._rows, self._starts = np.concatenate(rows), np.arange(len(movers)) * _STRIDE
        self._places = np.concatenate(
            [it.keys.times / it.keys.duration + n * _STRIDE for n, it in enumerate(movers)]
        )
        self._last = np.cumsum([len(own) for own in rows]) - 1
        self.rests = pose_matrices(np.array([own[0] for own in rows]))
        self._from_rest = np.linalg.inv(self.rests)
        numbers = {mover.id: number for number, mover in enumerate(movers)}
        parents = {mover.id: mover.parent for mover in movers}
        # Each mover's own number, and then those of the movers that carry it.
        self.chains = [[numbers[it] for it in chain_of(mover.id, parents)] for mover in movers]
        self._carried = [
            np.array([(own[0], own[depth]) for own in self.chains if len(own) > depth]).T
            for depth in range(1, max(map(len, self.chains)))
        ]

    def shifts(self, progress: Floats) -> Floats:
        """(movers, 4, 4): from where each one's members are placed to where they now stand."""
        places = self._starts + progress
        after = np.minimum(self._places.searchsorted(places, "right"), self._last)
        since = self._places[after - 1]
        share = ((places - since) / (self._places[after] - since))[:, None]
        rows = self._rows[after - 1] * (1 - share) + self._rows[after] * share
        own = pose_matrices(rows) @ self._from_rest
        shifts = own.copy()
        for movers, carriers in self._carried:
            shifts[movers] = own[carriers] @ shifts[movers]
        return shifts

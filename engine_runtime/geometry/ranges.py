"""Many ranges of whole numbers at once, with no loop."""

import numpy as np
from numpy.typing import NDArray

type _Ints = NDArray[np.int64]


def ranges(firsts: _Ints | int, counts: _Ints) -> tuple[_Ints, _Ints]:
    """For each k, `counts[k]` rows of (k, firsts[k] + 0, 1, ...), as two columns."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) + (firsts - np.cumsum(counts) + counts)[rows]


def runs(flags: NDArray[np.bool_]) -> list[list[int]]:
    """The start and stop of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()

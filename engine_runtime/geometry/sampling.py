"""Values between the pixels of a picture."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Values = NDArray[Any]  # Of single or double precision.


def sampled(values: NDArray[Any], u: Values, v: Values, *, repeats: bool) -> Values:
    """Between the pixels' middles, as a graphics card does. `u` and `v` broadcast."""

    def neighbours(at: Values, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp], Values]:
        before = np.floor(at := at * count - 0.5)
        first, second = (
            (it % count if repeats else it.clip(0, count - 1)).astype(np.intp)
            for it in (before, before + 1)
        )
        share = (at - before).astype(np.float32)
        return first, second, share.reshape(share.shape + (1,) * (values.ndim - 2))

    (left, right, across), (top, bottom, down) = map(neighbours, (u, v), values.shape[1::-1])
    if u.ndim == v.ndim == 2 and len(u) == v.shape[1] == 1:  # A grid is done axis by axis.
        used, places = np.unique_inverse(np.append(left, right))
        upper, lower = (values[np.ix_(it.ravel(), used)] for it in (top, bottom))
        rows = upper * (1 - down) + lower * down
        return rows[:, places[: u.size]] * (1 - across) + rows[:, places[u.size :]] * across
    upper, lower = (
        values[row, left] * (1 - across) + values[row, right] * across for row in (top, bottom)
    )
    return upper * (1 - down) + lower * down


def shrunk(values: Values, largest: int) -> Values:
    """A picture with channels, averaged down to at most so many pixels each way."""
    for axis, count in enumerate(values.shape[:2]):
        if count > largest:
            starts = np.arange(largest) * count // largest
            sizes = np.diff(starts, append=count).astype(np.float32)
            values = np.add.reduceat(values, starts, axis) / np.expand_dims(sizes, (1 - axis, 2))
    return values

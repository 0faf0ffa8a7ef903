"""The samples for which an elevation model has no data, and ground to put in their place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_MARKS = (-32768, -32767, -9999, -99999)  # In common use, and deeper than any sea.
_SMOOTHINGS = 8


def find_voids(values: NDArray[Any], mark: float | None, *, in_metres: bool) -> NDArray[np.bool_]:
    """`mark` is the file's own value for no data."""
    voids = ~(np.abs(values) < 2e9)  # Also NaN, the largest floats and the largest integers.
    for value in (*_MARKS * in_metres, mark):
        if value is not None and abs(value) < 2e9:
            voids |= values == np.float32(value)
    return voids


def fill_voids(values: NDArray[Any], voids: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Smooth ground that meets each void's rim, found from coarse to fine. Some must be known."""
    filled = np.where(voids, 0, values).astype(np.float32)
    if not voids.any():
        return filled
    counts = _block_sums((~voids).astype(np.float32))
    coarse = fill_voids(_block_sums(filled) / np.maximum(counts, 1), counts == 0)
    np.copyto(filled, coarse.repeat(2, 0).repeat(2, 1)[: len(voids), : voids.shape[1]], where=voids)
    for _ in range(_SMOOTHINGS):
        around = np.pad(filled, 1, "edge")
        total = around[:-2, 1:-1] + around[2:, 1:-1] + around[1:-1, :-2] + around[1:-1, 2:]
        np.copyto(filled, total / 4, where=voids)
    return filled


def _block_sums(values: NDArray[np.float32]) -> NDArray[np.float32]:
    even = np.pad(values, [(0, side % 2) for side in values.shape])
    return even[::2, ::2] + even[1::2, ::2] + even[::2, 1::2] + even[1::2, 1::2]

"""Runs a rule over any number of points in pieces that stay in the processor's cache."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine_runtime.records import Floats

from .noise import is_grid

_SIDE = 128


def in_batches(
    rule: Callable[[Floats, Floats], NDArray[Any]], x: ArrayLike, z: ArrayLike
) -> NDArray[Any]:
    """`rule` gets a small grid or flat arrays, and gives one row for each point."""
    xs, zs = np.asarray(x, dtype=np.float64), np.asarray(z, dtype=np.float64)
    shape = np.broadcast_shapes(xs.shape, zs.shape)
    if is_grid(xs, zs) and xs.size and zs.size:
        wide = _SIDE * max(1, _SIDE // len(zs))
        bands = []
        for top in range(0, len(zs), _SIDE):
            down = zs[top : top + _SIDE]
            parts = [rule(xs[:, left : left + wide], down) for left in range(0, xs.size, wide)]
            shaped = [part.reshape(len(down), -1, *part.shape[1:]) for part in parts]
            bands.append(np.concatenate(shaped, axis=1))
        return np.concatenate(bands)
    xs, zs = flat(xs, zs)
    count = _SIDE * _SIDE
    starts = range(0, max(1, len(xs)), count)
    rows = np.concatenate([rule(xs[at : at + count], zs[at : at + count]) for at in starts])
    return rows.reshape((*shape, *rows.shape[1:]))


def flat(x: Floats, z: Floats) -> tuple[Floats, Floats]:
    if x.shape != z.shape:
        x, z = np.broadcast_arrays(x, z)
    return x.ravel(), z.ravel()

"""Finds which of very many boxes a query touches, with a few array operations for each tier."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine_runtime.records import Floats, Point3

# Rows of a box's least corner and its negated greatest, so that one comparison tests all six sides.
type Extents = Floats
type Test = Callable[[Extents], NDArray[np.bool_]]

_BRANCHES = 16
_WIDEST_TOP = 256
_BITS = 19
_MARGIN = 1e-6


class BoundsTree:
    def __init__(self, low: NDArray[Any], high: NDArray[Any]) -> None:
        self._order = _nearby_order(low, high)
        extents = np.hstack([low, -high]).take(self._order, axis=0)
        self._tiers = []
        while len(extents) > _WIDEST_TOP:
            # The padding fails every test.
            padding = np.full((-len(extents) % _BRANCHES, 6), np.nan, extents.dtype)
            groups = np.concatenate([extents, padding]).reshape(-1, _BRANCHES, 6)
            self._tiers.append(groups)
            extents = groups[:, 0].copy()
            for branch in range(1, _BRANCHES):
                np.fmin(extents, groups[:, branch], out=extents)
        self._top = extents

    def find(self, test: Test) -> NDArray[np.intp]:
        """The rows of the boxes that pass, in order. What passes a box must pass any round it."""
        found = test(self._top).nonzero()[0]
        for groups in reversed(self._tiers):
            if not len(found):
                break
            passed = test(groups.take(found, axis=0).reshape(-1, 6)).nonzero()[0]
            found = found[passed // _BRANCHES] * _BRANCHES + passed % _BRANCHES
        return np.sort(self._order[found])


def extents_of(corners: Floats) -> Extents:
    """Of (n, 3, 3) triangles."""
    both = np.concatenate([corners, -corners], axis=2)
    return np.minimum(np.minimum(both[:, 0], both[:, 1]), both[:, 2])


def touching(low: Point3, high: Point3) -> Test:
    limits = np.array((*high, -low[0], -low[1], -low[2]))
    return lambda extents: (extents <= limits).all(axis=1)


def crossed_by(origin: Point3, heading: Point3, limit: float) -> Test:
    start = np.array((*origin, -origin[0], -origin[1], -origin[2])) + _MARGIN
    rates = [1 / (part if abs(part) > 1e-30 else 1e-30) for part in heading]
    scales = np.array((*rates, -rates[0], -rates[1], -rates[2]))

    def test(extents: Extents) -> NDArray[np.bool_]:
        times = (extents - start) * scales
        enter = np.minimum(times[:, :3], times[:, 3:]).max(axis=1, initial=0)
        return enter <= np.maximum(times[:, :3], times[:, 3:]).min(axis=1, initial=limit)

    return test


def placed(test: Test, position: Floats, basis: Floats) -> Test:
    """The same test for a model's own boxes. It needs no inverse, which a flat model lacks."""
    matrix = np.empty((6, 6))
    matrix[:3, :3] = matrix[3:, 3:] = np.maximum(basis.T, 0)
    matrix[:3, 3:] = matrix[3:, :3] = np.maximum(-basis.T, 0)
    offset = np.concatenate([position, -position]) - _MARGIN
    return lambda extents: test(extents @ matrix + offset)


def _nearby_order(low: NDArray[Any], high: NDArray[Any]) -> NDArray[np.intp]:
    """Along a Morton curve, and by size first, lest one large box widen a group of small ones."""
    if len(low) <= _WIDEST_TOP:
        return np.arange(len(low))
    middles, sides = np.ascontiguousarray((low + high).T), (high - low).T
    middles -= middles.min(axis=1, keepdims=True)
    span = float(middles.max()) or 1.0
    largest = np.maximum(np.maximum(sides[0], sides[1]), sides[2])
    ranks = np.log2(np.maximum(largest / (float(np.median(largest[::7])) or span), 1)) // 3
    keys = ranks.astype(np.uint64) << np.uint64(3 * _BITS)
    numbers = np.arange(1024, dtype=np.uint64)
    spread = sum(((numbers >> bit) & 1) << 3 * bit for bit in range(10))
    for axis, values in enumerate(middles):
        steps = (values * ((2**_BITS - 1) / span)).astype(np.intp)
        keys |= (np.take(spread, steps >> 10) << 30 | np.take(spread, steps & 1023)) << axis
    return np.argsort(keys)

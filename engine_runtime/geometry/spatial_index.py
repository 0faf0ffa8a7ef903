"""A grid over the ground that finds the things near an area."""

import math
from collections.abc import Iterable

from engine_runtime.errors import InputError

type Extent = tuple[float, float, float, float]  # Least x, least z, greatest x, greatest z.
type _Cell = tuple[int, int]

CELL_SIZE = 8.0
_MOST_CELLS = 256  # A thing that covers more is kept in no cell, and every query sees it.


class SpatialIndex:
    def __init__(self) -> None:
        self._keys: set[str] = set()
        self._cells: dict[_Cell, set[str]] = {}
        self._everywhere: set[str] = set()

    def add(self, key: str, footprint: Extent) -> None:
        if key in self._keys:
            raise InputError(key, "This id is in use", "Choose another", "duplicate")
        self._keys.add(key)
        cells = _cells_of(footprint, _MOST_CELLS)
        if cells is None:
            self._everywhere.add(key)
        for cell in cells or ():
            self._cells.setdefault(cell, set()).add(key)

    def candidates(self, area: Extent) -> Iterable[str]:
        """The keys of all things whose footprint touches the area, and perhaps of some more."""
        cells = _cells_of(area, max(len(self._cells), _MOST_CELLS))
        if cells is None:
            return self._keys
        return self._everywhere.union(*[self._cells.get(cell, ()) for cell in cells])


def _cells_of(area: Extent, most: int) -> list[_Cell] | None:
    """None when there would be more than `most`, or the area is not finite."""
    left, back, right, front = area
    if not math.isfinite(left + back + right + front):
        return None
    first_x, last_x = int(left // CELL_SIZE), int(right // CELL_SIZE)
    first_z, last_z = int(back // CELL_SIZE), int(front // CELL_SIZE)
    if first_x > last_x or first_z > last_z:
        return []
    if (last_x - first_x + 1) * (last_z - first_z + 1) > most:
        return None
    return [(i, j) for i in range(first_x, last_x + 1) for j in range(first_z, last_z + 1)]

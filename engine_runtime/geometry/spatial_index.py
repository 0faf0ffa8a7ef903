"""Placed objects by id, with a grid over the ground that finds the near ones."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from engine_runtime.errors import InputError
from engine_runtime.records import Json, Point3

type Extent = tuple[float, float, float, float]  # Least x, least z, greatest x, greatest z.
type _Cell = tuple[int, int]

CELL_SIZE = 8.0
_MOST_CELLS = 256  # An object that covers more is kept in no cell, and every query sees it.


@dataclass(frozen=True, slots=True)
class StoredObject:
    instance_id: str
    catalog_id: str
    position: Point3
    rotation_y: float = 0.0
    visual: Json = None
    spread: Extent = (0.0, 0.0, 0.0, 0.0)  # The ground that it covers, from its position.

    @property
    def footprint(self) -> Extent:
        x, _, z = self.position
        left, back, right, front = self.spread
        return x + min(left, 0), z + min(back, 0), x + max(right, 0), z + max(front, 0)


class ObjectStore:
    """`version` rises with every change that could move something."""

    def __init__(self) -> None:
        self.version = 0
        self._objects: dict[str, StoredObject] = {}
        self._cells: dict[_Cell, set[str]] = {}
        self._everywhere: set[str] = set()
        self._generated = 0

    def place(
        self,
        catalog_id: str,
        position: Point3,
        *,
        instance_id: str | None = None,
        rotation: float = 0.0,
        on_existing: Literal["throw", "keep", "replace"] = "throw",
        spread: Extent = (0.0, 0.0, 0.0, 0.0),
    ) -> str:
        if instance_id is None:
            instance_id = self._free_id()
        elif instance_id in self._objects and on_existing != "replace":
            if on_existing == "keep":
                return instance_id
            raise InputError(instance_id, "This id is in use", "Choose another", "duplicate")
        self._put(StoredObject(instance_id, catalog_id, position, rotation, spread=spread))
        return instance_id

    def remove(self, instance_id: str) -> bool:
        if found := self._objects.pop(instance_id, None):
            self._unindex(found)
            self.version += 1
        return found is not None

    def move(self, instance_id: str, position: Point3) -> bool:
        if found := self.get(instance_id):
            self._put(replace(found, position=position))
        return found is not None

    def rotate(self, instance_id: str, yaw: float) -> bool:
        if found := self.get(instance_id):
            self._put(replace(found, rotation_y=yaw))
        return found is not None

    def set_visual(self, instance_id: str, visual: Json) -> bool:
        if found := self.get(instance_id):
            self._objects[instance_id] = replace(found, visual=visual)
        return found is not None

    def clear(self) -> None:
        for held in (self._objects, self._cells, self._everywhere):
            held.clear()
        self.version += 1

    def mark_spatial_change(self) -> None:
        self.version += 1

    def get(self, instance_id: str) -> StoredObject | None:
        return self._objects.get(instance_id)

    def ids(self) -> list[str]:
        return list(self._objects)

    def candidates(self, area: Extent) -> Iterable[str]:
        """The ids of all objects whose footprint touches the area, and perhaps of some more."""
        cells = _cells_of(area, max(len(self._cells), _MOST_CELLS))
        if cells is None:
            return self._objects.keys()
        return self._everywhere.union(*[self._cells.get(cell, ()) for cell in cells])

    def in_box(self, low: Point3, high: Point3) -> list[StoredObject]:
        """The objects whose position is in the box, in order of id."""
        return [
            found
            for found in self._objects_near((low[0], low[2], high[0], high[2]))
            if all(a <= p <= b for a, p, b in zip(low, found.position, high, strict=True))
        ]

    def at(self, point: Point3, tolerance: float = 0.0) -> list[StoredObject]:
        x, _, z = point
        reach = tolerance + 1  # So that rounding cannot hide an object at exactly the tolerance.
        near = self._objects_near((x - reach, z - reach, x + reach, z + reach))
        return [found for found in near if math.dist(found.position, point) <= tolerance]

    def _objects_near(self, area: Extent) -> list[StoredObject]:
        return [self._objects[key] for key in sorted(self.candidates(area))]

    def _free_id(self) -> str:
        while True:
            self._generated += 1
            if (fresh := f"object-{self._generated}") not in self._objects:
                return fresh

    def _put(self, stored: StoredObject) -> None:
        key = stored.instance_id
        if earlier := self._objects.get(key):
            self._unindex(earlier)
        self._objects[key] = stored
        cells = _cells_of(stored.footprint, _MOST_CELLS)
        if cells is None:
            self._everywhere.add(key)
        for cell in cells or ():
            self._cells.setdefault(cell, set()).add(key)
        self.version += 1

    def _unindex(self, stored: StoredObject) -> None:
        self._everywhere.discard(stored.instance_id)
        for cell in _cells_of(stored.footprint, _MOST_CELLS) or ():
            self._cells[cell].remove(stored.instance_id)
            if not self._cells[cell]:
                del self._cells[cell]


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

"""Solids as the upright, unturned boxes that the engine collides with."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product

import numpy as np

from engine_runtime.geometry.placement import upright_bases
from engine_runtime.geometry.spatial_index import CELL_SIZE, SpatialIndex
from engine_runtime.ground.ground import Ground
from engine_runtime.level.models import Box
from engine_runtime.level.placements import Placements
from engine_runtime.records import Floats, Point3

from .box_rules import Aabb, bars_step, highest_top
from .carried import Carried
from .groups import BOX_SIDES
from .solids import RADIUS, Obstacle, RayHit

_CELL = 4.0
_MOST_REMEMBERED = 50_000
_SIDES = np.array(list(product((0, 3), (1, 4), (2, 5))))[BOX_SIDES]  # Indices into six numbers.


def world_bounds(boxes: Sequence[Box], positions: Floats, bases: Floats) -> Floats:
    """(instances, boxes, 6): the least and the greatest corner of each box of each instance."""
    centres = np.array([box.center for box in boxes])
    halves = np.abs([box.half_extents for box in boxes])
    turns = upright_bases([box.rotation_y for box in boxes])
    middle = positions[:, None] + np.einsum("nij,bj->nbi", bases, centres)
    reach = np.einsum("nbij,bj->nbi", np.abs(bases[:, None] @ turns), halves)
    return np.concatenate([middle - reach, middle + reach], axis=2)


class BoxSolids:
    """A query's cost follows what is near it, since a grid indexes the instances."""

    def __init__(
        self, ground: Ground, boxes: Mapping[str, Sequence[Box]], instances: Placements
    ) -> None:
        """`boxes` are by model."""
        self.ground, self._index = ground, SpatialIndex()
        self.bounds: tuple[Point3, Point3] | None = None
        self._boxes: dict[str, list[Obstacle]] = {}
        self._count = 0
        self._carried: Carried | None = None
        self._carriers: Mapping[str, int] = {}
        self._loose: list[Obstacle] = []  # As placed, in the order of its rows.
        self._cell = lru_cache(_MOST_REMEMBERED)(self._list_cell)
        for model, rows in instances.rows_by_model().items():
            if own := boxes.get(model):
                bounds = world_bounds(own, instances.positions[rows], instances.bases[rows])
                self._add([instances.ids[row] for row in rows], bounds)

    def __iter__(self) -> Iterator[Obstacle]:
        return (box for boxes in self._boxes.values() for box in boxes)

    def loosen(self, carriers: Mapping[str, int]) -> Carried:
        self._loose = [box for box in self if box.id in carriers]
        count, corners = len(self._loose), np.reshape([it[2:] for it in self._loose], (-1, 2, 3))
        placing = np.zeros((count, 3)), np.tile(np.eye(3), (count, 1, 1))
        carried = Carried([box.id for box in self._loose], carriers, placing, corners)
        self._carried, self._carriers = carried if count else None, carriers
        self._cell.cache_clear()
        return carried

    def near(self, x: float, z: float, reach: float) -> list[Obstacle]:
        """The boxes whose footprint touches the square of that half width, in their order."""
        return self._over(x - reach, z - reach, x + reach, z + reach)

    def around(self, x: float, z: float, reach: float) -> Sequence[Aabb]:
        """The same and perhaps more, but quickly, and only their corners."""
        still = self._cell(x // _CELL, z // _CELL, math.ceil(reach))[1]
        moving = self._carried and self._moving_over(x - reach, z - reach, x + reach, z + reach)
        return [*still, *(box[2:] for box in moving)] if moving else still

    def floor(
        self, x: float, z: float, *, lowest: float, highest: float, radius: float = 0.0
    ) -> float:
        boxes = self.around(x, z, radius)
        return highest_top(boxes, x, z, floor=lowest, limit=highest, radius=radius)

    def sweep(self, start: Point3, x: float, z: float, climb: float) -> float | None:
        reach = max(abs(x - start[0]), abs(z - start[2])) + RADIUS
        if any(bars_step(box, start, x, z, climb) for box in self.around(*start[::2], reach)):
            return None
        ground = self.ground.height(x, z)
        return self.floor(x, z, lowest=ground, highest=max(start[1], ground) + climb, radius=RADIUS)

    def within(self, x: float, z: float, radius: float, low: float, high: float) -> list[Obstacle]:
        boxes = self._cell(x // _CELL, z // _CELL, math.ceil(radius))[0]
        if self._carried:
            boxes = boxes + self._moving_over(x - radius, z - radius, x + radius, z + radius)
        return [
            box
            for box in boxes
            if box.max_y > low
            and box.min_x <= x + radius
            and box.max_x >= x - radius
            and box.min_z <= z + radius
            and box.max_z >= z - radius
            and box.min_y < high
        ]

    def ray(
        self, origin: Point3, direction: Point3, limit: float, ignore: Collection[str] = ()
    ) -> RayHit | None:
        """The first box within `limit` metres. One that holds the origin is hit at distance 0."""
        length = math.hypot(*direction)
        if not (self.bounds and 0 < length < math.inf):
            return None
        heading = (direction[0] / length, direction[1] / length, direction[2] / length)
        span = _crossing(origin, heading, *self._bounds_now(self.bounds), limit)
        if span is None:
            return None
        start, end, _ = span
        stride = max(2 * CELL_SIZE, (end - start) / 1024)
        for piece in range(int((end - start) / stride) + 1):
            reached = min(start + (piece + 1) * stride, end)
            ends = start + piece * stride - 1e-6, reached + 1e-6
            (left, right), (back, front) = (
                sorted(origin[axis] + heading[axis] * t for t in ends) for axis in (0, 2)
            )
            hits = [
                (found[0], box, found[2])
                for box in self._over(left, back, right, front)
                if box.id not in ignore
                and (found := _crossing(origin, heading, box[2:5], box[5:], reached))
            ]
            if hits:
                distance, box, face = min(hits)
                x, y, z = (origin[axis] + heading[axis] * distance for axis in range(3))
                a, b, c = (-math.copysign(1, heading[i]) if i == face else 0.0 for i in range(3))
                return RayHit(box.id, distance, (x, y, z), (a, b, c))
        return None

    def faces(self, low: Point3, high: Point3) -> Floats:
        boxes = self._over(low[0], low[2], high[0], high[2])
        return np.reshape([box[2:] for box in boxes], (-1, 6))[:, _SIDES].reshape(-1, 4, 3)

    def _bounds_now(self, placed: tuple[Point3, Point3]) -> tuple[Point3, Point3]:
        if not self._carried:
            return placed
        low, high = self._carried.extents.min(axis=0).reshape(2, 3)
        return np.minimum(placed[0], low).tolist(), np.maximum(placed[1], -high).tolist()

    def _over(self, *area: float) -> list[Obstacle]:
        still = self._still_over(*area)
        return sorted(still + self._moving_over(*area)) if self._carried else still

    def _moving_over(
        self, min_x: float, min_z: float, max_x: float, max_z: float
    ) -> list[Obstacle]:
        """Each is the upright box round what has been turned."""
        assert self._carried
        rows = self._carried.touching((min_x, -math.inf, min_z), (max_x, math.inf, max_z))
        corners = (self._carried.extents[rows] * (1, 1, 1, -1, -1, -1)).tolist()
        pairs = zip(rows.tolist(), corners, strict=True)
        return [Obstacle(self._loose[row].order, self._loose[row].id, *box) for row, box in pairs]

    def _still_over(self, min_x: float, min_z: float, max_x: float, max_z: float) -> list[Obstacle]:
        return sorted(
            box
            for key in self._index.candidates((min_x, min_z, max_x, max_z))
            if key not in self._carriers
            for box in self._boxes[key]
            if box.min_x <= max_x
            and box.max_x >= min_x
            and box.min_z <= max_z
            and box.max_z >= min_z
        )

    def _list_cell(
        self, column: float, row: float, margin: int
    ) -> tuple[list[Obstacle], list[Aabb]]:
        x, z, reach = (column + 0.5) * _CELL, (row + 0.5) * _CELL, _CELL / 2 + margin + 1e-6
        boxes = self._still_over(x - reach, z - reach, x + reach, z + reach)
        return boxes, [box[2:] for box in boxes]

    def _add(self, ids: list[str], bounds: Floats) -> None:
        low, high = bounds[..., :3].min(axis=1), bounds[..., 3:].max(axis=1)
        ends = np.array([low.min(axis=0), high.max(axis=0), *(self.bounds or ())])
        self.bounds = tuple(ends.min(axis=0).tolist()), tuple(ends.max(axis=0).tolist())
        footprints = np.hstack([low[:, ::2], high[:, ::2]]).tolist()
        for key, footprint, boxes in zip(ids, footprints, bounds.tolist(), strict=True):
            self._index.add(key, footprint)
            self._boxes[key] = [Obstacle(self._count + n, key, *box) for n, box in enumerate(boxes)]
            self._count += len(boxes)


def _crossing(
    origin: Point3, heading: Point3, low: Sequence[float], high: Sequence[float], limit: float
) -> tuple[float, float, int] | None:
    """Where a ray enters and leaves a box, and the axis of the face that it enters by, or -1."""
    enter, leave, face = 0.0, limit, -1
    for axis in range(3):
        start, step = origin[axis], heading[axis]
        if step == 0:
            if not low[axis] <= start <= high[axis]:
                return None
            continue
        near, far = (low[axis] - start) / step, (high[axis] - start) / step
        if step < 0:
            near, far = far, near
        if near > enter:
            enter, face = near, axis
        leave = min(leave, far)
    return (enter, leave, face) if enter <= leave < math.inf else None

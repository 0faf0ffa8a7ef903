"""Solids as triangles. Each model is indexed once, however often it is placed."""

import math
from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from engine_runtime.ground.ground import Ground
from engine_runtime.records import Floats, Point3

from .bounds_tree import BoundsTree, Test, crossed_by, extents_of, placed, touching
from .carried import Carried
from .groups import SolidGroup
from .patch import Patch, face_normals, first_hit
from .solids import HEIGHT, RADIUS, Obstacle, RayHit

_SMALL_MODEL = 200  # Placing all its triangles is quicker than searching them.
_LARGE_MODEL = 2000  # Indexing it on first touch would be felt.
_CELL = 2.0
_MARGIN = 0.55  # Cells overlap by a multiple of this. One is enough for all that a walker asks.
_WIDEST_IN_A_CELL = 4.0
_SHORT_RAY = 1.0
_MOST_REMEMBERED = 1_000_000  # Triangles. A cell counts as 50 more.
_CRACK = 0.04  # A floor carries feet and wheels this far beyond its edge.
_FLATTENING = 20.0  # Stretching heights by this much turns a capsule into a cylinder.
_MOST_WALLS = 3
_LONGEST_DROP = 1.0  # That a sweep steps down.


@dataclass(eq=False)
class _Found:
    """Triangles in world space, none without area."""

    corners: Floats
    normals: Floats
    owners: NDArray[np.intp]  # The instances' rows.
    extents: Floats
    last_rows: bytes = b""
    last_patch: Patch | None = None

    @cached_property
    def floors(self) -> Floats:
        """(8, floors, 3), to multiply by (x, z, 1): how far inside seven lines, and how high."""
        is_floor = np.abs(self.normals[:, 1]) > 0.5
        corners, normals = self.corners[is_floor], self.normals[is_floor]
        starts = corners[..., ::2].transpose(1, 0, 2)
        inward = (np.roll(starts, -1, axis=0) - starts)[..., ::-1] * (1, -1)
        inward /= np.linalg.norm(inward, axis=2, keepdims=True) * np.sign(normals[:, 1:2])
        table = np.zeros((8, len(corners), 3))
        table[:3, :, :2], table[:3, :, 2] = inward, -(inward * starts).sum(axis=2)
        table[3:7, :, :2] = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])[:, None]
        table[3:7, :, 2] = -self.extents[is_floor][:, (0, 2, 3, 5)].T
        table[7, :, :2] = -normals[:, ::2] / normals[:, 1:2]
        table[7, :, 2] = (normals * corners[:, 0]).sum(axis=1) / normals[:, 1]
        return table


_NOTHING = _Found(np.empty((0, 3, 3)), np.empty((0, 3)), np.empty(0, np.intp), np.empty((0, 6)))


class MeshSolids:
    """An answer depends on the question alone, never on what happens to be remembered."""

    def __init__(self, ground: Ground, groups: Sequence[SolidGroup], slope_limit: float) -> None:
        """`slope_limit` is in degrees."""
        self.ground, self.groups, self.slope_limit = ground, groups, slope_limit
        # A ramp that was modelled at just the limit can be walked.
        self.steepest = math.radians(slope_limit + 0.1)
        self._starts = np.cumsum([0, *(len(group.ids) for group in groups)])
        ends = [group.world_bounds for group in groups] or [(np.empty((0, 3)),) * 2]
        low, high = (np.concatenate(corners) for corners in zip(*ends, strict=True))
        self._tree = BoundsTree(low, high)
        self.bounds: tuple[Point3, Point3] | None = None
        if groups:
            self.bounds = tuple(low.min(axis=0).tolist()), tuple(high.max(axis=0).tolist())
        for group in groups:
            if len(group.mesh) > _LARGE_MODEL:
                _ = group.mesh.tree
        self._cells: dict[tuple[float, ...], _Found] = {}
        self._remembered = 0
        self._positions = np.concatenate([np.empty((0, 3)), *(it.positions for it in groups)])
        self._bases = np.concatenate([np.empty((0, 3, 3)), *(it.bases for it in groups)])
        self._carried: Carried | None = None
        self._is_still = np.ones(self._starts[-1], bool)

    def loosen(self, carriers: Mapping[str, int]) -> Carried:
        boxes = np.reshape([group.mesh.bounds for group in self.groups], (-1, 2, 3))
        boxes = boxes.repeat(np.diff(self._starts), axis=0)
        # What movers carry is never in tiles, whose ids would take long to list.
        names = (
            it.ids if isinstance(it.ids, list) else repeat("", len(it.ids)) for it in self.groups
        )
        carried = Carried(list(chain(*names)), carriers, (self._positions, self._bases), boxes)
        self._carried, self._cells = carried if carried.ids else None, {}
        self._is_still = np.ones(self._starts[-1], bool)
        self._is_still[carried.rows] = False
        return carried

    def faces(self, low: Point3, high: Point3) -> Floats:
        return self._gather(touching(low, high)).corners

    def patch(self, x: float, z: float, reach: float, low: float, high: float) -> Patch | None:
        """All that may lie in the square round a point, between two heights. None if nothing."""
        found, rows = self._near(x, z, reach, low, high)
        if not len(rows):
            return None
        if (key := rows.tobytes()) != found.last_rows:
            corners, normals = found.corners.take(rows, axis=0), found.normals.take(rows, axis=0)
            found.last_rows, found.last_patch = key, Patch(corners, normals)
        return found.last_patch

    def floor(
        self, x: float, z: float, *, lowest: float, highest: float, radius: float = 0.0
    ) -> float:
        """The floor under the body's middle, whatever its radius."""
        if (found := self._cells.get(key := (x // _CELL, z // _CELL))) is None:
            left, back = key[0] * _CELL - _CRACK, key[1] * _CELL - _CRACK
            side = _CELL + 2 * _CRACK
            column = touching((left, -math.inf, back), (left + side, math.inf, back + side))
            found = self._remember(key, column)
        if self._carried:
            column_of = (x - _CRACK, -math.inf, z - _CRACK), (x + _CRACK, math.inf, z + _CRACK)
            found = self._with_carried(found, touching(*column_of))
        if found is _NOTHING:
            return lowest
        measures = found.floors @ (x, z, 1.0)
        inside = measures[:7].min(axis=0)
        rows = (inside >= -_CRACK).nonzero()[0]
        beneath = beside = lowest
        for depth, y in zip(inside[rows].tolist(), measures[7, rows].tolist(), strict=True):
            if y <= highest:
                beneath, beside = max(beneath, y if depth > -1e-9 else lowest), max(beside, y)
        # A slope that is carried on past its edge must not lift anything off the next face.
        return beside if beside > beneath + 2 * _CRACK else beneath

    def sweep(self, start: Point3, x: float, z: float, climb: float) -> float | None:
        """It follows stairs and slopes, and goes over no edge. One who is in a wall may leave."""
        from_x, y, from_z = start
        count = math.ceil(math.hypot(x - from_x, z - from_z) / RADIUS) or 1
        for step in range(1, count + 1):
            to_x, to_z = from_x + (x - start[0]) / count, from_z + (z - start[2]) / count
            ground = self.ground.height_under(*((x, y, z) if step == count else (to_x, y, to_z)))
            floor = self.floor(to_x, to_z, lowest=ground, highest=max(y, ground) + climb)
            if floor < y - _LONGEST_DROP:
                return None
            for wall in self.within(to_x, to_z, RADIUS, floor + climb, floor + HEIGHT):
                away_x, away_z = from_x - wall.min_x, from_z - wall.min_z
                if (to_x - from_x) * away_x + (to_z - from_z) * away_z < 0:
                    return None
            from_x, y, from_z = to_x, floor, to_z
        return y

    def within(self, x: float, z: float, radius: float, low: float, high: float) -> list[Obstacle]:
        """Only those in the circle, the nearest first. What can be walked on is no wall."""
        found, rows = self._near(x, z, radius, low, high)
        if len(rows):
            rows = rows[np.abs(found.normals[rows, 1]) < math.cos(self.steepest)]
        if not len(rows):
            return []
        stretch = 1, _FLATTENING, 1
        normals = found.normals[rows] / stretch
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        patch = Patch(found.corners[rows] * stretch, normals)
        ends = low * _FLATTENING + radius, high * _FLATTENING - radius
        walls: list[Obstacle] = []
        left = np.arange(len(rows))
        while len(left) and len(walls) < _MOST_WALLS:
            push = patch.push(x, z, *ends, radius, left)
            if push is None or push.distance <= 0:
                break
            gap, owner = radius - push.distance, int(found.owners[rows[push.row]])
            at_x, at_z = x - push.x * gap, z - push.z * gap
            walls.append(Obstacle(owner, self._id_of(owner), at_x, low, at_z, at_x, high, at_z))
            # What lies wholly behind this wall is cleared by leaving it.
            ahead = (patch.corners[left, :, ::2] - (at_x, at_z)) @ (push.x, push.z)
            left = left[(ahead.max(axis=1) > 1e-3) & (left != push.row)]
        return walls

    def ray(
        self, origin: Point3, direction: Point3, limit: float, ignore: Collection[str] = ()
    ) -> RayHit | None:
        length = math.hypot(*direction)
        if not (0 < length < math.inf and limit >= 0):
            return None
        heading = direction[0] / length, direction[1] / length, direction[2] / length
        if limit <= _SHORT_RAY and not ignore:
            x, y, z = (origin[axis] + heading[axis] * limit / 2 for axis in range(3))
            half = limit / 2 + 1e-6
            found, rows = self._near(x, z, half, y - half, y + half)
        else:
            found = self._gather(crossed_by(origin, heading, limit), ignore)
            rows = np.arange(len(found.corners))
        hit = first_hit(found.corners.take(rows, axis=0), origin, heading)
        if hit is None or hit[1] > limit:
            return None
        row, distance = rows[hit[0]], hit[1]
        is_from_behind = bool(found.normals[row] @ heading > 0)
        a, b, c = (found.normals[row] * (-1 if is_from_behind else 1) + 0.0).tolist()
        x, y, z = (origin[axis] + heading[axis] * distance for axis in range(3))
        return RayHit(
            self._id_of(found.owners[row]), distance, (x, y, z), (a, b, c), is_from_behind
        )

    def _id_of(self, row: int) -> str:
        group = int(self._starts.searchsorted(row, "right")) - 1
        return self.groups[group].ids[row - self._starts[group]]

    def _near(
        self, x: float, z: float, reach: float, low: float, high: float
    ) -> tuple[_Found, NDArray[np.intp]]:
        box, half = ((x - reach, low, z - reach), (x + reach, high, z + reach)), (high - low) / 2
        if not max(reach, half) <= _WIDEST_IN_A_CELL:
            found = self._gather(touching(*box))
            return found, np.arange(len(found.corners))
        across, up = math.ceil(reach / _MARGIN) * _MARGIN, math.ceil(half / _CELL) * _CELL
        key = x // _CELL, (low + half) // _CELL, z // _CELL, across, up
        if (cell := self._cells.get(key)) is None:
            left, bottom, back = key[0] * _CELL, key[1] * _CELL, key[2] * _CELL
            least = left - across, bottom - up, back - across
            most = left + _CELL + across, bottom + _CELL + up, back + _CELL + across
            cell = self._remember(key, touching(least, most))
        if self._carried:
            cell = self._with_carried(cell, touching(*box))
        if cell is _NOTHING:
            return cell, cell.owners
        return cell, touching(*box)(cell.extents).nonzero()[0]

    def _remember(self, key: tuple[float, ...], test: Test) -> _Found:
        if self._remembered > _MOST_REMEMBERED:
            self._cells, self._remembered = {}, 0
        found = self._cells[key] = self._gather_still(test)
        self._remembered += len(found.corners) + 50
        return found

    def _gather(self, test: Test, ignore: Container[str] = ()) -> _Found:
        return self._with_carried(self._gather_still(test, ignore), test, ignore)

    def _gather_still(self, test: Test, ignore: Container[str] = ()) -> _Found:
        rows = self._tree.find(test)
        rows = rows[self._is_still[rows]] if self._carried else rows
        return self._triangles(test, ignore, rows, self._positions[rows], self._bases[rows])

    def _with_carried(self, still: _Found, test: Test, ignore: Container[str] = ()) -> _Found:
        """What moves is never remembered."""
        if not (carried := self._carried) or not len(own := test(carried.extents).nonzero()[0]):
            return still
        placing = carried.positions[own], carried.bases[own]
        moving = self._triangles(test, ignore, carried.rows[own], *placing)
        if still is _NOTHING or moving is _NOTHING:
            return still if moving is _NOTHING else moving
        kept = test(still.extents)
        names = "corners", "normals", "owners", "extents"
        corners, normals, owners, extents = (
            np.concatenate([getattr(still, it)[kept], getattr(moving, it)]) for it in names
        )
        return _Found(corners, normals, owners, extents)

    def _triangles(
        self,
        test: Test,
        ignore: Container[str],
        instances: NDArray[np.intp],
        all_positions: Floats,
        all_bases: Floats,
    ) -> _Found:
        """Those of these instances, each with its position and its basis, that pass."""
        by_group: dict[int, list[int]] = {}
        indices = (self._starts.searchsorted(instances, "right") - 1).tolist()
        for number, (row, index) in enumerate(zip(instances.tolist(), indices, strict=True)):
            if not ignore or self._id_of(row) not in ignore:
                by_group.setdefault(index, []).append(number)
        parts, counts, owners = [], [], []
        for index, own in by_group.items():
            group, positions, bases = self.groups[index], all_positions[own], all_bases[own]
            is_small = len(group.mesh) <= _SMALL_MODEL
            whole = group.mesh.corners() if is_small else None
            for position, basis, flips in zip(
                positions, bases, np.linalg.det(bases) < 0, strict=True
            ):
                if (local := whole) is None:
                    local = group.mesh.corners(group.mesh.tree.find(placed(test, position, basis)))
                corners = (local.reshape(-1, 3) @ basis.T + position).reshape(-1, 3, 3)
                parts.append(corners[:, ::-1] if flips else corners)
                counts.append(len(corners))
            owners += instances[own].tolist()
        if not parts:
            return _NOTHING
        corners = np.concatenate(parts)
        extents = extents_of(corners)
        rows = test(extents).nonzero()[0]
        normals = face_normals(corners.take(rows, axis=0))
        sizes = np.sqrt((normals * normals).sum(axis=1))
        has_area = sizes > 1e-12
        if not len(rows := rows[has_area]):
            return _NOTHING
        normals = normals[has_area] / sizes[has_area, None]
        return _Found(corners[rows], normals, np.repeat(owners, counts)[rows], extents[rows])

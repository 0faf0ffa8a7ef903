"""Finds places where a person can stand, and what they can reach from there."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from engine_runtime.records import Floats, Point3

from .groups import SolidGroup
from .meshes import MeshSolids
from .patch import face_normals
from .solids import HEIGHT, RADIUS, RayHit, Solids

_AROUND = [(math.sin(n * math.tau / 8), 0.0, math.cos(n * math.tau / 8)) for n in range(8)]
_UP, _DOWN = (0.0, 1.0, 0.0), (0.0, -1.0, 0.0)
_KNEE = 0.45
_LEAST_UP = 0.7  # Of a floor's normal.
_NARROWEST_ROOM = 2.5
_SEARCH_RADII = (0.5, 1.0, 2.0, 3.5, 6.0)
_EASING_RADII = (0.15, 0.3, 0.5)
_SKIN = 0.1  # What is no deeper than this in a wall can still be reached.
_SUNK = 0.3  # The same, in a floor.
_CANDIDATES, _WEIGHED = 400, 12
_ELBOW_ROOM = 8.0
_MOST_MODELS, _MOST_TRIANGLES = 48, 20_000  # Sampled for floors: in all, and of each.


@dataclass(frozen=True)
class Standing:
    solids: Solids
    is_outside: Callable[[float, float, float], bool]

    def floor_below(self, x: float, y: float, z: float) -> float | None:
        """The first surface under a point, or the ground if it is buried. None over a void."""
        ground = self._firm_ground(x, z)
        hit = self.solids.ray((x, y, z), _DOWN, y - ground if y >= ground else math.inf)
        floor = hit.point[1] if hit else ground
        return None if self.is_outside(x, floor, z) else floor

    def wall_at(self, x: float, y: float, z: float, *, trusts_rooms: bool = False) -> str | None:
        """The id of what a body there would be in. A closed shape is taken for a solid one.

        `trusts_rooms` lets any that is wide enough pass for a room whose faces point outwards.
        """
        solids = self.solids
        if walls := solids.within(x, z, RADIUS - 0.01, y + _KNEE, y + HEIGHT):
            return walls[0].id
        roof = solids.ray((x, y + 0.1, z), _UP, math.inf)
        if roof is None or roof.distance < HEIGHT - 0.11:
            return roof.id if roof else None
        distances = []
        for way in _AROUND if roof.is_from_behind else ():
            side = self._side_of(roof.id, (x, y + 1, z), way)
            if not (side and side.is_from_behind):
                return None
            distances.append(side.distance)
        if not distances:
            return None
        is_wide = min(distances[n] + distances[n + 4] for n in range(4)) >= _NARROWEST_ROOM
        is_room = is_wide and (trusts_rooms or self._is_own_floor(x, y, z, roof.id))
        return None if is_room else roof.id

    def below(self, point: Point3, *, trusts_rooms: bool = False) -> Point3 | None:
        """A clear place on the floor below a point, or as near to that as there is one."""
        start_x, y, start_z = point
        rings = ((way[0] * far, way[2] * far) for far in _SEARCH_RADII for way in _AROUND)
        for aside_x, aside_z in ((0.0, 0.0), *rings):
            x, z = start_x + aside_x, start_z + aside_z
            floor = self.floor_below(x, y, z)
            if floor is None and not (aside_x or aside_z):
                return None
            if floor is not None and self._is_clear(x, floor, z, trusts_rooms):
                return x, floor, z
        return None

    def nearest_floor(self, x: float, y: float, z: float) -> Point3 | None:
        """With room to stand, and nearest to a height. It is eased away from a wall."""
        for floor in sorted(self._floors(x, z), key=lambda floor: abs(floor - y)):
            if not self.wall_at(x, floor, z):
                return x, floor, z
            if eased := self._eased(x, floor, z):
                return eased
        return None

    def is_parted(self, feet: Point3, height: float, point: Point3) -> bool:
        """Whether something solid hides a point from the whole of a body that is so tall."""
        x, y, z = feet
        for share in (0.5, 0.9, 0.2):
            origin = x, y + share * height, z
            way = point[0] - x, point[1] - origin[1], point[2] - z
            if not self.solids.ray(origin, way, math.hypot(*way) - _SKIN):
                return False
        return True

    def holds(self, point: Point3) -> list[Point3]:
        """Where to reach for a small thing, which may lie on a surface or be sunk in it."""
        x, y, z = point
        top = self.solids.ray((x, y + _SUNK, z), _DOWN, _SUNK + _SKIN)
        if top is None:
            return [point]
        above = x, top.point[1] + 1.5 * _SKIN, z
        if not top.is_from_behind or top.point[1] < y + 0.01:
            return [above]
        # The back of a face is a ceiling with a floor over it, or a floor that is flipped.
        over = self.solids.ray((x, y + _SUNK, z), _UP, 1.0)
        return [point] if over and over.is_from_behind else [above, point]

    def best_floor(self, groups: Sequence[SolidGroup]) -> tuple[Point3, float] | None:
        """A place with much clear floor round it, and the heading in which it has most."""
        if not groups:
            return None
        centres = np.concatenate([np.mean(group.world_bounds, axis=0) for group in groups])
        middle = np.median(centres, axis=0)
        spread = max(float(np.median(np.linalg.norm(centres - middle, axis=1))), _ELBOW_ROOM / 2)
        # By area alone, a house on a vast plane would be started from far away.
        among = middle + np.random.default_rng(0).normal(0, spread, (_CANDIDATES // 10, 3)) * (
            1,
            0,
            1,
        )
        places = self._clear_places(points_on_floors(groups), _KNEE, 2 * _KNEE)
        places += self._clear_places(among.round(3), HEIGHT, math.inf)
        heights = [y for _, y, _ in places] or [0]
        lowest, span = min(heights), max(heights) - min(heights) + 2 * HEIGHT
        weighed = []
        for place in places:
            room = [self._room(*place, way) for way in _AROUND]
            inwards = np.array(_AROUND) @ (middle - place)
            # Of a map's floors, the high ones are mostly the tops of its walls.
            worth = self._plausibility(*place) * (1 - 0.6 * (place[1] - lowest) / span)
            score = (
                (sum(room) + 4 * min(room)) * worth / (1 + math.dist(place, middle) / (20 * spread))
            )
            _, _, way = max(zip(map(round, room), inwards, range(8), strict=True))
            weighed.append((score, place, math.remainder(way * math.tau / 8, math.tau)))
        return max(weighed)[1:] if weighed else None

    def _firm_ground(self, x: float, z: float) -> float:
        """Holes are open only where a level collides by meshes."""
        ground = self.solids.ground
        return (ground.firm_height if isinstance(self.solids, MeshSolids) else ground.height)(x, z)

    def _side_of(self, owner: str, origin: Point3, way: Point3) -> RayHit | None:
        """The first thing that way, or else the owner's side, where others reach into it."""
        first = side = self.solids.ray(origin, way, math.inf)
        others = []
        while side and side.id != owner and not (first and first.is_from_behind):
            others.append(side.id)
            side = self.solids.ray(origin, way, math.inf, others)
        return side

    def _floors(self, x: float, z: float) -> Iterator[float]:
        """From the top down."""
        y = self.solids.bounds[1][1] + 1 if self.solids.bounds else math.inf
        ground = self._firm_ground(x, z)
        while (y := self.solids.floor(x, z, lowest=ground, highest=y - 0.01)) > ground:
            yield y
        if not self.is_outside(x, ground, z):
            yield ground

    def _eased(self, x: float, y: float, z: float) -> Point3 | None:
        """A clear place on this floor within a short step, on this side of the wall if it can."""
        beyond = None
        for far, way in product(_EASING_RADII, _AROUND):
            to_x, to_z = x + way[0] * far, z + way[2] * far
            ground = self.solids.ground.height(to_x, to_z)
            floor = self.solids.floor(to_x, to_z, lowest=ground, highest=y + far / 2)
            if abs(floor - y) <= _KNEE and not self.wall_at(to_x, floor, to_z):
                if not self.solids.ray((x, y + 1, z), way, far):
                    return to_x, floor, to_z
                beyond = beyond or (to_x, floor, to_z)
        return beyond

    def _clear_places(self, points: Floats, lift: float, depth: float) -> list[Point3]:
        """The first few that have a floor within `depth` below them, once lifted."""
        places: list[Point3] = []
        for x, y, z in points.tolist():
            floor = self.floor_below(x, y + lift, z)
            is_near = floor is not None and floor > y + lift - depth
            if floor is not None and is_near and self._is_clear(x, floor, z):
                places.append((x, floor, z))
            if len(places) == _WEIGHED:
                break
        return places

    def _is_clear(self, x: float, y: float, z: float, trusts_rooms: bool = False) -> bool:
        return self._is_firm(x, y, z) and not self.wall_at(x, y, z, trusts_rooms=trusts_rooms)

    def _plausibility(self, x: float, y: float, z: float) -> float:
        """Low for bare terrain, a roof, and the inside of a hull, where faces show their backs."""
        if y == self.solids.ground.height(x, z):
            return 0.05 if self.solids.ray((x, y + 0.1, z), _UP, math.inf) else 0.15
        floor, under, over = (
            self.solids.ray((x, y + lift, z), way, math.inf)
            for lift, way in ((0.1, _DOWN), (-HEIGHT, _DOWN), (0.1, _UP))
        )
        backs = sum(bool(hit and hit.is_from_behind) for hit in (floor, over))
        return 0.4 ** (backs + bool(under and not under.is_from_behind))

    def _is_firm(self, x: float, y: float, z: float) -> bool:
        hit = self.solids.ray((x, y + 0.05, z), _DOWN, 0.1)
        return (hit.normal if hit else self.solids.ground.normal(x, z))[1] >= _LEAST_UP

    def _is_own_floor(self, x: float, y: float, z: float, owner: str) -> bool:
        """A block stands on a floor, or is sunk in one. A room brings its own."""
        own, other = (self.solids.ray((x, y + 0.1, z), _DOWN, 0.2, skip) for skip in ((), (owner,)))
        is_on_ground = abs(self.solids.ground.height(x, z) - y) < 0.1
        return bool(own and own.is_from_behind and not other and not is_on_ground)

    def _room(self, x: float, y: float, z: float, way: Point3) -> float:
        """How far one can walk that way before a wall or an edge."""
        wall = self.solids.ray((x, y + 1, z), way, _ELBOW_ROOM)
        clear = wall.distance if wall else _ELBOW_ROOM
        for far in (2.0, 5.0):
            at = x + way[0] * far, y + 1, z + way[2] * far
            is_void = far < clear and not self.solids.ray(at, _DOWN, 2.0)
            if is_void and self.solids.ground.height(at[0], at[2]) < y - 1:
                return far / 3
        return clear


def points_on_floors(groups: Sequence[SolidGroup]) -> Floats:
    """Spread by area over the level triangles, above all those that face up. Always the same."""
    chance = np.random.default_rng(0)
    found, weights = [np.empty((0, 3, 3))], [np.empty(0)]
    for group in sorted(groups, key=_footprint, reverse=True)[:_MOST_MODELS]:
        count = len(group.mesh)
        rows = (
            np.arange(count) if count <= _MOST_TRIANGLES else chance.choice(count, _MOST_TRIANGLES)
        )
        picks = chance.permutation(len(group.ids))[: max(1, 2000 // len(rows))]
        turned = group.mesh.corners(rows).reshape(-1, 3) @ group.bases[picks].transpose(0, 2, 1)
        corners = (turned + group.positions[picks, None]).reshape(-1, 3, 3)
        normals = face_normals(corners)
        areas = np.linalg.norm(normals, axis=1)
        is_level = np.abs(normals[:, 1]) > 0.9 * areas + 1e-12
        faces_up = normals[:, 1] * np.repeat(np.linalg.det(group.bases[picks]), len(rows)) >= 0
        areas *= np.where(faces_up, 1, 0.05)
        found.append(corners[is_level])
        weights.append(areas[is_level] * count / len(rows) * len(group.ids) / len(picks))
    corners, shares = np.concatenate(found), np.concatenate(weights)
    if not len(shares):
        return np.empty((0, 3))
    chosen = corners[chance.choice(len(shares), _CANDIDATES, p=shares / shares.sum())]
    return (chance.dirichlet((2, 2, 2), _CANDIDATES)[..., None] * chosen).sum(axis=1).round(3)


def _footprint(group: SolidGroup) -> float:
    low, high = group.world_bounds
    return float((high[:, 0] - low[:, 0]) @ (high[:, 2] - low[:, 2]))

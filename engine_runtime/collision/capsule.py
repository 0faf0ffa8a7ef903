"""Moves an upright capsule over triangles and the ground.

A move ends only at a place that was tested and found free, and is shorter than the capsule's radius
over the ground, so nothing is passed through. Heights are solved exactly, so a fall may be of any
length.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine_runtime.records import Point2

from .meshes import MeshSolids
from .patch import FootHeights, Patch, Push, Touch
from .solids import RADIUS

LONGEST_STEP = 0.15

_SKIN = 5e-4  # Kept from walls.
_SLACK = 1e-3  # For heights that were stored in 32-bit floats.
_LONGEST_PUSH = 0.2
_SLIPS = 0.02, 0.15  # The least and the most height that is lost in one slip down a steep face.
_LEDGE_DEPTHS = 0.1, 0.2  # How far behind an edge its tread is looked for.
_MOST_PUSHES = 6
_NO_WAY = Push(0.0, 0.0, 0.0, 0.0, -1)


class Stance(NamedTuple):
    """Where the feet are. On an edge they hang below what carries them."""

    x: float
    y: float
    z: float
    support: float | None = None  # The height of what carries it. None in the air.


class Underfoot(NamedTuple):
    """All that carries a body and is no triangle: the ground, water, the roof of a car."""

    height: Callable[[float, float], float]
    # The rise per metre along x and z, where it is too steep to stand on.
    steep_rise: Callable[[float, float, float], Point2 | None]


class Capsule:
    def __init__(
        self, solids: MeshSolids, underfoot: Underfoot, *, height: float, step_height: float
    ) -> None:
        self._solids, self._underfoot = solids, underfoot
        self._height, self._step = height, step_height
        self._grade, self._least_up = math.tan(solids.steepest), math.cos(solids.steepest)
        self._patch: Patch | None = None

    def is_free(self, at: Stance) -> bool:
        self._look(at)
        spans = self._spans(at.x, at.z)
        return not (spans and len(spans.cutting(at.y)))

    def move(self, start: Stance, step_x: float, step_z: float) -> Stance:
        """At most LONGEST_STEP, along walls. One that is carried follows steps and slopes."""
        run = math.hypot(step_x, step_z)
        gentle = run * self._grade + _SLACK
        self._look(start, gentle, gentle)

        def fit(x: float, z: float) -> Stance | Push:
            return self._fit(x, start.y, z, start.support, gentle)

        end = self._slide(start, (start.x + step_x, start.z + step_z), run + 4 * _SKIN, fit)
        # Going back would shake a body that is pressed into a corner.
        if end and (end.x - start.x) * step_x + (end.z - start.z) * step_z >= 0:
            return end
        stay = fit(start.x, start.z)
        return stay if isinstance(stay, Stance) else self._escape(start)

    def give_way(self, start: Stance, rise: float) -> Stance | None:
        """Out of what has just moved into it, and up by at most `rise`. None if it is squeezed."""
        self._look(start, rise, rise)

        def fit(x: float, z: float) -> Stance | Push:
            return self._fit(x, start.y, z, start.support, rise)

        return self._slide(start, (start.x, start.z), LONGEST_STEP, fit)

    def rise(self, start: Stance, by: float) -> tuple[Stance, bool]:
        """Also gives whether a ceiling has stopped it. An overhang only turns it aside."""
        self._look(start, above=by)
        spans = self._spans(start.x, start.z)
        room = max(start.y, spans.headroom(start.y)) if spans else math.inf
        if start.y + by <= room:
            return Stance(start.x, start.y + by, start.z), False
        under = Stance(start.x, room, start.z)
        past = min(max(start.y + by - room, _SLIPS[0]), _SLIPS[1])
        aside = self._slip(under, past, past / 2)
        return aside or under, aside is None

    def fall(self, start: Stance, by: float, highest: float) -> Stance:
        """A ledge catches it only if the feet have been as high, which `highest` tells."""
        x, y, z, _ = start
        self._look(start, below=by)
        spans, floor = self._spans(x, z), self._underfoot.height(x, z)
        row = spans.under(y) if spans else None
        if spans and row is not None and spans.high[row] > floor:
            floor = float(spans.high[row])
            if floor < y - by:
                return Stance(x, y - by, z)
            touch = spans.touch(row)
            landed = Stance(x, floor, z, touch.y)
            is_firm = self._is_level(touch, floor) or self._is_ledge(landed, touch, highest)
        elif floor < y - by:
            return Stance(x, y - by, z)
        else:
            landed, is_firm = (
                Stance(x, floor, z, floor),
                not self._underfoot.steep_rise(x, floor, z),
            )
        if is_firm:
            return landed
        past = min(max(floor - (y - by), _SLIPS[0]), _SLIPS[1])
        # What cannot slip any further is wedged, and stands.
        return self._slip(landed, -past, past / self._grade) or landed

    def _slip(self, start: Stance, change: float, longest: float) -> Stance | None:
        """Up or down a steep face, giving way sideways."""

        def fit(x: float, z: float) -> Stance | Push:
            return self._fit(x, start.y + change, z, None, max(0, -change))

        longest = min(longest + 4 * _SKIN, _LONGEST_PUSH)
        return self._slide(start, (start.x, start.z), longest, fit)

    def _slide(
        self,
        start: Stance,
        goal: Point2,
        longest: float,
        fit: Callable[[float, float], Stance | Push],
    ) -> Stance | None:
        """The free place nearest to the goal, by the tangents of what has been in the way."""
        walls: list[tuple[float, float, float]] = []
        x, z = goal
        for _ in range(_MOST_PUSHES):
            found = fit(x, z)
            if isinstance(found, Stance):
                return found
            depth = found.x * (x - goal[0]) + found.z * (z - goal[1]) + found.distance + _SKIN
            walls.append((found.x, found.z, depth))
            if found is _NO_WAY or not (shift := _shortest_shift(walls)):
                return None
            x, z = goal[0] + shift[0], goal[1] + shift[1]
            if math.hypot(x - start.x, z - start.z) > longest:
                return None
        return None

    def _fit(
        self, x: float, y: float, z: float, support: float | None, gentle: float
    ) -> Stance | Push:
        """At (x, z), coming from the height `y`. A slope may change that by `gentle`."""
        reach = -math.inf if support is None else support + self._step + _SLACK
        highest, ground = max(reach, y + gentle), self._underfoot.height(x, z)
        at = Stance(x, y, z)
        if ground > y + 1e-9:
            if rise := self._underfoot.steep_rise(x, ground, z):
                steepness = math.hypot(*rise)
                away = -rise[0] / steepness, -rise[1] / steepness
                return Push(*away, (ground - y) / steepness, 1.0, -1)
            if ground > highest:
                return _NO_WAY
            at = Stance(x, ground, z, ground)
        spans = self._spans(x, z)
        while spans and len(rows := spans.cutting(at.y)):
            tops = spans.high[rows]
            if len(tall := rows[tops > highest]):
                lower = float(spans.low[rows].min())
                can_duck = support is not None and at.y == y and lower >= max(y - gentle, ground)
                if can_duck and not len(spans.cutting(lower)):
                    at = Stance(x, lower, z)  # Under a ceiling that goes down with the floor.
                    break
                push = self._push(at, tall)
                if at.y > y and push.sideways < 0.2:  # The step has no room above it.
                    return self._push(Stance(x, y, z), spans.cutting(y))
                return push
            top = int(tops.argmax())
            touch, level = spans.touch(int(rows[top])), float(tops[top])
            onto = Stance(x, level, z, touch.y)
            if self._is_level(touch, level):
                is_firm = touch.y <= reach or level <= y + gentle
            else:
                is_firm = self._is_ledge(onto, touch, reach)
            if not is_firm:
                return self._push(at, rows[top : top + 1])
            at = onto
        if support is None or at.support is not None:
            return at
        return self._step_down(at, spans, ground, support, y - gentle) or at

    def _step_down(
        self, at: Stance, spans: FootHeights | None, ground: float, support: float, gentlest: float
    ) -> Stance | None:
        x, y, z, _ = at
        lowest = support - self._step - _SLACK
        row = spans.under(y) if spans else None
        if spans and row is not None and (level := float(spans.high[row])) > ground:
            touch = spans.touch(row)
            onto = Stance(x, level, z, touch.y)
            if touch.y < lowest and level < gentlest:
                return None
            reach = support + self._step + _SLACK
            is_firm = self._is_level(touch, level) or self._is_ledge(onto, touch, reach)
            return onto if is_firm else None
        if ground < min(lowest, gentlest) or self._underfoot.steep_rise(x, ground, z):
            return None
        return Stance(x, ground, z, ground)

    def _is_level(self, touch: Touch, y: float) -> bool:
        return y + RADIUS - touch.y >= RADIUS * self._least_up

    def _is_ledge(self, at: Stance, touch: Touch, reach: float) -> bool:
        """Whether a steep contact is the lip of something to stand on, as a stair's nosing is."""
        if touch.y > reach:
            return False
        out_x, out_z = touch.x - at.x, touch.z - at.z
        out = math.hypot(out_x, out_z)
        top = min(reach, touch.y + self._step) + _SLACK
        is_rim = touch.edge_rise is not None and touch.edge_rise <= math.sin(self._solids.steepest)
        wall = self._solids.ray((at.x, top, at.z), (out_x, 0, out_z), out + _LEDGE_DEPTHS[-1])
        for depth in _LEDGE_DEPTHS:
            if wall and wall.distance <= out + depth:
                break
            x, z = touch.x + out_x / out * depth, touch.z + out_z / out * depth
            tread = self._solids.ray((x, top, z), (0, -1, 0), top - touch.y + self._step)
            if tread and tread.normal[1] >= self._least_up:
                return True
            if is_rim and (not tread or tread.point[1] <= touch.y + depth * self._grade):
                return True
        return False

    def _escape(self, start: Stance) -> Stance:
        """From inside something, where only a teleport or a save can have put it."""
        middle = start.x, start.y + self._height / 2, start.z
        for x, z in _rings(start.x, start.z):
            self._look(Stance(x, start.y, z), above=1.0)
            y = self._free_above(x, start.y, z)
            way = x - start.x, 0, z - start.z
            is_near = y <= max(start.y + self._step, self._underfoot.height(x, z)) + RADIUS
            # Leaving by the back of a face is leaving a solid; by its front would be entering one.
            wall = self._solids.ray(middle, way, math.hypot(*way)) if is_near else None
            if is_near and (wall is None or wall.is_from_behind):
                return Stance(x, y, z)
        self._look(start, above=math.inf)
        return Stance(start.x, self._free_above(start.x, start.y, start.z), start.z)

    def _free_above(self, x: float, y: float, z: float) -> float:
        y, spans = max(y, self._underfoot.height(x, z)), self._spans(x, z)
        while spans and len(rows := spans.cutting(y)):
            y = float(spans.high[rows].max())
        return y

    def _look(self, at: Stance, below: float = 0.0, above: float = 0.0) -> None:
        """Fetch the triangles that a move from there can touch."""
        below, above = max(below + _SLIPS[1], self._step), max(above + _SLIPS[1], self._step)
        low, high = at.y - below - 0.01, at.y + self._height + above + RADIUS
        self._patch = self._solids.patch(at.x, at.z, RADIUS + _LONGEST_PUSH, low, high)

    def _spans(self, x: float, z: float) -> FootHeights | None:
        return self._patch.spans(x, z, RADIUS, self._height) if self._patch else None

    def _push(self, at: Stance, rows: NDArray[np.intp]) -> Push:
        if not (self._patch and len(rows)):
            return _NO_WAY
        low, high = at.y + RADIUS, at.y + self._height - RADIUS
        return self._patch.push(at.x, at.z, low, high, RADIUS, rows) or _NO_WAY


def _shortest_shift(walls: list[tuple[float, float, float]]) -> Point2 | None:
    """That goes at least each wall's depth along its direction. It touches the newest wall."""
    x, z, depth = walls[-1]
    least, most = -math.inf, math.inf  # Along that wall.
    for other_x, other_z, other_depth in walls[:-1]:
        rate, lack = x * other_z - z * other_x, other_depth - depth * (x * other_x + z * other_z)
        if rate > 1e-6:
            least = max(least, lack / rate)
        elif rate < -1e-6:
            most = min(most, lack / rate)
        elif lack > _SKIN:
            return None
    along = min(max(0.0, least), most)
    return (x * depth - z * along, z * depth + x * along) if least <= most else None


def _rings(x: float, z: float) -> Iterator[Point2]:
    yield x, z
    for radius in (0.05, 0.15, 0.32, 0.5, 0.8, 1.2):
        for turn in range(12):
            angle = turn * math.tau / 12
            yield x + radius * math.sin(angle), z + radius * math.cos(angle)

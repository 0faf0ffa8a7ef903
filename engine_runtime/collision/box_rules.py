"""How the engine's axis-aligned boxes stop and carry a person."""

import math
from collections.abc import Sequence

from .solids import HEIGHT, RADIUS

# Low x, y and z, then high x, y and z.
type Aabb = Sequence[float]

_CLEARANCE = 0.001


def limit_step(
    boxes: Sequence[Aabb], position: Sequence[float], step: tuple[float, float], reach: float
) -> tuple[float, float]:
    """The part of a step in x and z that walls allow, plus the push out of any we are in."""
    x, y, z = position
    step_x, step_z = step
    push_x = push_z = 0.0
    walls = []
    for low_x, bottom, low_z, high_x, top, high_z in boxes:
        if not (top > y + reach and bottom < y + HEIGHT):
            continue
        wall = low_x - RADIUS, high_x + RADIUS, low_z - RADIUS, high_z + RADIUS
        depths = x - wall[0], wall[1] - x, z - wall[2], wall[3] - z
        depth = min(depths)
        if depth <= 0:
            walls.append(wall)
        elif depth == depths[0]:
            push_x = min(push_x, -(depth + _CLEARANCE))
        elif depth == depths[1]:
            push_x = max(push_x, depth + _CLEARANCE)
        elif depth == depths[2]:
            push_z = min(push_z, -(depth + _CLEARANCE))
        else:
            push_z = max(push_z, depth + _CLEARANCE)
    for low_x, high_x, low_z, high_z in walls:
        if low_z < z < high_z:
            step_x = _shorten(x, step_x, low_x, high_x)
    for low_x, high_x, low_z, high_z in walls:
        if low_x < x + step_x < high_x:
            step_z = _shorten(z, step_z, low_z, high_z)
    return step_x + push_x, step_z + push_z


def highest_top(
    boxes: Sequence[Aabb], x: float, z: float, *, floor: float, limit: float, radius: float = RADIUS
) -> float:
    """The highest of `floor` and the tops, up to `limit`, that a body at (x, z) is over."""
    for low_x, _, low_z, high_x, top, high_z in boxes:
        if (
            floor < top <= limit
            and low_x - radius <= x <= high_x + radius
            and low_z - radius <= z <= high_z + radius
        ):
            floor = top
    return floor


def bars_step(box: Aabb, start: Sequence[float], x: float, z: float, climb: float) -> bool:
    """Whether a straight step enters a wall. One that starts inside it may leave."""
    if not (box[4] > start[1] + climb and box[1] < start[1] + HEIGHT):
        return False
    enter, leave = -math.inf, math.inf
    for axis, end in ((0, x), (2, z)):
        low, high = box[axis] - RADIUS - start[axis], box[axis + 3] + RADIUS - start[axis]
        step = end - start[axis]
        if step:
            near, far = (low / step, high / step) if step > 0 else (high / step, low / step)
            enter, leave = max(enter, near), min(leave, far)
        elif not low < 0 < high:
            return False
    return 0 <= enter <= 1 and enter < leave


def _shorten(start: float, step: float, low: float, high: float) -> float:
    end = start + step
    if start <= low:
        return low - start if end > low else step
    if start >= high:
        return high - start if end < high else step
    return step if end >= high or end <= low else 0.0

"""Moves solids in steps so short that the player is carried or pushed, but never through a wall.

The player is clear of everything before a step and after it, and neither they nor the solid go as
far as their radius in between. A step that would leave them no room is not taken.
"""

import math
from collections.abc import Callable, Container, Mapping

import numpy as np

from engine_runtime.collision.solids import HEIGHT, RADIUS
from engine_runtime.play.player.underfoot import solid_underfoot
from engine_runtime.play.state import State
from engine_runtime.records import Floats

_STEP = 0.06
_MOST_STEPS = 40
_BODY = np.array([(x, y, z, 0) for x in (-1, 1) for y in (0, 1) for z in (-1, 1)])
_BODY = _BODY * (RADIUS, HEIGHT, RADIUS, 0)

# Puts the solids at a share of this tick's way, and gives each mover's shift.
type Pose = Callable[[float], Floats]


def push_player(
    state: State, pose: Pose, carriers: Mapping[str, int], moving: Container[int], *, jumps: bool
) -> float:
    """Gives the share of the way at which the solids are left. A jump carries nobody along."""
    player, end, shifts = state.player, pose(1), pose(0)
    numbers = [number for number in range(len(shifts)) if number in moving]
    body = _BODY + np.array((*player.position, 1))
    ways = (end[numbers] @ np.linalg.pinv(shifts[numbers]) - np.eye(4)) @ body.T
    count = math.ceil(np.linalg.norm(ways, axis=1).max() / _STEP)
    count = 1 if jumps else min(max(count, 1), _MOST_STEPS)
    for step in range(count):
        under = None if jumps else solid_underfoot(state)
        carrier = carriers.get(under.id) if under else None
        before, shifts, goal = shifts, pose((step + 1) / count), player.position
        if carrier is not None and carrier in moving:
            x, y, z, _ = (shifts[carrier] @ np.linalg.pinv(before[carrier]) @ (*goal, 1)).tolist()
            goal = (x, y, z) if math.dist(goal, (x, y, z)) < RADIUS / 2 else goal
        if not state.controller.give_way(player, state.walk, goal):
            pose(step / count)
            return step / count
    return 1.0

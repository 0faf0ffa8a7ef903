"""What is under a car and what is in its way: the ground, bridge decks, roads and walls."""

import math
from functools import cache, lru_cache, partial
from typing import Literal

from ...world.ground import Ground
from ...world.obstacles import Obstacle, Obstacles

type Surface = Literal["road", "off-road", "water"]

STEP = 0.6  # A car rolls on to a box this high; a higher one is a wall.
WIDEST = 3.0  # The greatest radius that `walls` answers for.
_CELL = 4.0
_MOST_REMEMBERED = 200_000
_WADING_DEPTH = 0.3


class Footing:
    def __init__(self, ground: Ground, obstacles: Obstacles) -> None:
        self.ground, self._obstacles = ground, obstacles
        self._under = cache(partial(self._boxes, 0.0))
        self._around = cache(partial(self._boxes, WIDEST))
        self._corner = lru_cache(_MOST_REMEMBERED)(ground.height)
        # For the stations of a lane, which drivers look at again and again.
        self.remembered_walls = lru_cache(_MOST_REMEMBERED)(self.walls)

    def terrain(self, x: float, z: float) -> tuple[float, float]:
        """The height and the slope, blended between whole metres.

        Asking the ground itself in every tick would be half of a car's cost.
        """
        left, back, corner = x // 1.0, z // 1.0, self._corner
        near, far = corner(left, back), corner(left, back + 1)
        near_rise, far_rise = corner(left + 1, back) - near, corner(left + 1, back + 1) - far
        near, far = near + near_rise * (x - left), far + far_rise * (x - left)
        rise = near_rise + (far_rise - near_rise) * (z - back)
        return near + (far - near) * (z - back), math.hypot(rise, far - near)

    def deck(self, x: float, z: float, floor: float, highest: float) -> float:
        """The top of the highest box between two heights, or else `floor`."""
        for _, _, min_x, _, min_z, max_x, top, max_z in self._under(x // _CELL, z // _CELL):
            if floor < top <= highest and min_x <= x <= max_x and min_z <= z <= max_z:
                floor = top
        return floor

    def floor(self, x: float, z: float, y: float) -> float:
        """What a car that was at height `y` stands on here."""
        ground, _ = self.terrain(x, z)
        return self.deck(x, z, ground, max(y, ground) + STEP)

    def walls(self, x: float, y: float, z: float, radius: float, height: float) -> list[Obstacle]:
        """The boxes in the way of an upright cylinder that stands at the point."""
        lowest = y + STEP
        return [
            box
            for box in self._around(x // _CELL, z // _CELL)
            if box.max_y > lowest
            and box.min_x - radius < x < box.max_x + radius
            and box.min_z - radius < z < box.max_z + radius
            and box.min_y < y + height
            and max(box.min_x - x, 0, x - box.max_x) ** 2
            + max(box.min_z - z, 0, z - box.max_z) ** 2
            < radius * radius
        ]

    def surface(self, x: float, y: float, z: float) -> Surface:
        water = self.ground.water_height(x, z)
        if water is not None and y < water - _WADING_DEPTH:
            return "water"
        on_deck = self.deck(x, z, y - 0.01, y + 0.01) > y - 0.01
        return "road" if on_deck or self.ground.is_on_road(x, z) else "off-road"

    def _boxes(self, margin: float, column: float, row: float) -> list[Obstacle]:
        return self._obstacles.near((column + 0.5) * _CELL, (row + 0.5) * _CELL, _CELL / 2 + margin)

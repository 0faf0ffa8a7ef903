"""What is under a car and what is in its way: the ground, bridge decks, roads and walls."""

import math
from functools import lru_cache
from typing import Literal

from engine_runtime.collision.solids import Obstacle, Solids

type Going = Literal["road", "off-road", "water"]

STEP = 0.6  # A car rolls on to a box this high; a higher one is a wall.
WIDEST = 3.0  # The greatest radius of a car's circles.
_MOST_REMEMBERED = 200_000
_WADING_DEPTH = 0.3


class CarFooting:
    def __init__(self, solids: Solids) -> None:
        self.ground, self._solids = solids.ground, solids
        self._corner = lru_cache(_MOST_REMEMBERED)(self.ground.height)
        # For the stations of a lane, which drivers look at again and again.
        self.remembered_walls = lru_cache(_MOST_REMEMBERED)(self.walls)

    def terrain(self, x: float, z: float, y: float) -> tuple[float, float]:
        """The height and the slope for a car at the height `y`, blended between whole metres.

        Asking the ground itself in every tick would be half of a car's cost.
        """
        if (floor := self.ground.openings.tunnel_floor(x, y + STEP, z)) is not None:
            return floor, 0.0
        left, back, corner = x // 1.0, z // 1.0, self._corner
        near, far = corner(left, back), corner(left, back + 1)
        near_rise, far_rise = corner(left + 1, back) - near, corner(left + 1, back + 1) - far
        near, far = near + near_rise * (x - left), far + far_rise * (x - left)
        rise = near_rise + (far_rise - near_rise) * (z - back)
        return near + (far - near) * (z - back), math.hypot(rise, far - near)

    def deck(self, x: float, z: float, floor: float, highest: float) -> float:
        """The highest floor between two heights, or else `floor`."""
        return self._solids.floor(x, z, lowest=floor, highest=highest)

    def floor(self, x: float, z: float, y: float) -> float:
        """What a car that was at height `y` stands on here."""
        ground, _ = self.terrain(x, z, y)
        return self.deck(x, z, ground, max(y, ground) + STEP)

    def walls(self, x: float, y: float, z: float, radius: float, height: float) -> list[Obstacle]:
        """What is in the way of an upright cylinder that stands at the point."""
        return [
            box
            for box in self._solids.within(x, z, radius, y + STEP, y + height)
            if max(box.min_x - x, 0, x - box.max_x) ** 2 + max(box.min_z - z, 0, z - box.max_z) ** 2
            < radius * radius
        ]

    def surface(self, x: float, y: float, z: float) -> Going:
        water = self.ground.water_height(x, z)
        if water is not None and y < water - _WADING_DEPTH:
            return "water"
        on_deck = self.deck(x, z, y - 0.01, y + 0.01) > y - 0.01
        return "road" if on_deck or self.ground.is_on_road(x, z) else "off-road"

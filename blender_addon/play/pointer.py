"""Turns the pointer's positions into mouse motion that no edge of the screen stops."""

import math
from collections.abc import Callable

type Pixel = tuple[int, int]


class Pointer:
    """Blender wraps it only for an operator that an event began, and with Continuous Grab on.

    Otherwise `warp` puts it back in the middle whenever it has strayed.
    """

    def __init__(self, middle: Pixel, leash: int, warp: Callable[[int, int], None] | None) -> None:
        self._middle, self._leash, self._warp = middle, leash, warp
        self._last: Pixel | None = None
        self._is_returning = False

    def moved_to(self, x: int, y: int) -> Pixel:
        """How far the mouse itself has moved."""
        last, here = self._last or (x, y), (x, y)
        # Events from before a warp may still be on their way.
        if self._is_returning and math.dist(here, self._middle) < math.dist(here, last):
            last, self._is_returning = self._middle, False
        self._last = here
        if self._warp and not self._is_returning and math.dist(here, self._middle) > self._leash:
            self._warp(*self._middle)
            self._is_returning = True
        return x - last[0], y - last[1]

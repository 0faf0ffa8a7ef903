"""Turns the time between frames into ticks."""

import math
from collections.abc import Callable

TICKS_PER_SECOND = 60
TICK_SECONDS = 1 / TICKS_PER_SECOND


class Runner:
    """Calls `tick(dt)` `hz` times a second."""

    def __init__(
        self,
        tick: Callable[[float], None],
        *,
        hz: float,
        max_step_seconds: float,
        max_catch_up_steps: float,
    ) -> None:
        self._tick, self.hz = tick, hz
        self._max_step = max_step_seconds
        self._max_catch_up = max(1.0, max_catch_up_steps)
        self.accumulator = 0.0
        self.alpha = 1.0  # How far time has got from the last tick to the next.
        self.steps = self.dropped = 0  # Ticks that the last step ran, and discarded.

    def step(self, dt: float) -> float:
        """Let `dt` seconds pass, and give the game time that they became."""
        self.steps = self.dropped = 0
        dt = min(dt, self._max_step)
        if not dt > 0:
            return 0.0
        length = 1 / self.hz
        self.accumulator += dt
        while self.accumulator >= length and self.steps + 1 <= self._max_catch_up:
            self.accumulator -= length  # First, since the tick may call `resume`.
            self._tick(length)
            self.steps += 1
        if self.accumulator >= length:
            self.dropped = math.floor(self.accumulator / length)
            self.accumulator -= self.dropped * length
        self.alpha = self.accumulator / length
        return self.steps * length

    def resume(self, accumulator: float) -> None:
        self.accumulator, self.alpha = accumulator, accumulator * self.hz

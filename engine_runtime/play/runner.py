"""Turns the time between frames into ticks."""

import math
from collections.abc import Callable

from engine_runtime.javascript import is_finite

TICKS_PER_SECOND = 60
TICK_SECONDS = 1 / TICKS_PER_SECOND


class Runner:
    """Calls `tick(dt)` at a fixed rate, or once a step when `hz` is not a number above 0."""

    def __init__(
        self,
        tick: Callable[[float], None],
        *,
        hz: object = None,
        max_step_seconds: float = 0.05,
        max_catch_up_steps: float = 5,
    ) -> None:
        self._tick = tick
        self._hz = hz if is_finite(hz) and hz > 0 else None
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
        if self._hz is None:
            self._tick(dt)
            self.steps, self.alpha = 1, 1.0
            return dt
        length = 1 / self._hz
        self.accumulator += dt
        while self.accumulator >= length and self.steps + 1 <= self._max_catch_up:
            self._tick(length)
            self.accumulator -= length
            self.steps += 1
        if self.accumulator >= length:
            self.dropped = math.floor(self.accumulator / length)
            self.accumulator -= self.dropped * length
        self.alpha = self.accumulator / length
        return self.steps * length

    def resume(self, accumulator: float) -> None:
        self.accumulator = accumulator
        self.alpha = 1.0 if self._hz is None else accumulator * self._hz

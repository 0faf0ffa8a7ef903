"""Which loops are behind something, found with a limited number of line tests."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from engine_runtime.collision.solids import Solids
from engine_runtime.level.audio import FULL_RANGE_HZ, Occlusion
from engine_runtime.records import Point3

# Whether anything lies between the listener and the emitter.
type LineTest = Callable[[Point3, Point3], bool]

_LOWEST_HZ = 10.0
_NEAREST = 1.0
_SHORT_OF_THE_EMITTER = 0.001


def blocked_by(solids: Solids) -> LineTest:
    def is_blocked(listener: Point3, emitter: Point3) -> bool:
        towards = emitter[0] - listener[0], emitter[1] - listener[1], emitter[2] - listener[2]
        reach = math.hypot(*towards) - _SHORT_OF_THE_EMITTER
        return solids.ray(listener, towards, reach) is not None

    return is_blocked


def resolve(config: Occlusion | Literal[False]) -> Occlusion:
    """The settings with their defaults and limits applied."""
    given = config or Occlusion(max_tests_per_tick=0)

    def setting(name: str, least: float, most: float = math.inf) -> float:
        value = getattr(given, name)
        return min(most, max(least, value if math.isfinite(value) else getattr(Occlusion, name)))

    return Occlusion(
        max_tests_per_tick=math.floor(setting("max_tests_per_tick", 0)),
        interval_ms=setting("interval_ms", 0),
        attenuation=setting("attenuation", 0, 1),
        lowpass_hz=setting("lowpass_hz", _LOWEST_HZ),
        max_distance=setting("max_distance", 0),
    )


@dataclass(slots=True)
class OccludedLoop:
    position: Point3
    gain: float
    cutoff: float
    amount: float = 0.0
    tested_at: float | None = None


class Occluder:
    def __init__(self, config: Occlusion | Literal[False]) -> None:
        self.config = resolve(config)
        self.loops: dict[str, OccludedLoop] = {}  # Oldest first.
        self.listener: Point3 = (0.0, 0.0, 0.0)
        self.budget = self.config.max_tests_per_tick
        self.tests = 0  # Since the start.
        self._line_test: LineTest | None = None

    def install(self, line_test: LineTest | None, now: float) -> None:
        self._line_test = line_test
        if line_test:
            self.look_again(now)
        else:
            for loop in self.loops.values():
                loop.amount = 0.0

    def listen_from(self, listener: Point3, now: float) -> None:
        if listener != self.listener:
            self.listener = listener
            self.look_again(now)

    def start(
        self,
        key: str,
        position: Point3,
        now: float,
        *,
        gain: float = 1.0,
        lowpass_hz: float = FULL_RANGE_HZ,
    ) -> None:
        self.stop(key)
        cutoff = min(FULL_RANGE_HZ, max(_LOWEST_HZ, lowpass_hz))
        self.loops[key] = OccludedLoop(position, min(1.0, max(0.0, gain)), cutoff)
        self._consider(self.loops[key], now)

    def move(self, key: str, position: Point3, now: float) -> None:
        if loop := self.loops.get(key):
            loop.position = position
            self._consider(loop, now)

    def stop(self, key: str) -> None:
        self.loops.pop(key, None)

    def gain(self, loop: OccludedLoop, amount: float) -> float:
        attenuation = self.config.attenuation
        return loop.gain * (attenuation + (1 - attenuation) * (1 - amount))

    def cutoff(self, loop: OccludedLoop, amount: float) -> float:
        return loop.cutoff - (loop.cutoff - min(loop.cutoff, self.config.lowpass_hz)) * amount

    def can_tell(self, loop: OccludedLoop) -> bool:
        """Otherwise it counts as clear without a test."""
        is_near = math.dist(self.listener, loop.position) <= self.config.max_distance
        return bool(self._line_test and self.config.max_tests_per_tick and is_near)

    def look_again(self, now: float) -> None:
        """The engine does so only when the listener moves. A door must ask for it."""
        self.budget = self.config.max_tests_per_tick
        for loop in self.loops.values():
            self._consider(loop, now)

    def _consider(self, loop: OccludedLoop, now: float) -> None:
        config, distance = self.config, math.dist(self.listener, loop.position)
        is_out_of_range = distance < _NEAREST or distance > config.max_distance
        if not self._line_test or not config.max_tests_per_tick or is_out_of_range:
            loop.amount = 0.0
            return
        is_fresh = loop.tested_at is not None and now - loop.tested_at < config.interval_ms / 1000
        if is_fresh or not self.budget:
            return
        self.budget -= 1
        self.tests += 1
        loop.tested_at = now
        try:
            loop.amount = float(self._line_test(self.listener, loop.position))
        except Exception:  # The engine counts a test that fails as clear.
            loop.amount = 0.0

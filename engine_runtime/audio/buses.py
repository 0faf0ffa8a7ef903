"""Bus gains, mutes and ducking."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from engine_runtime.level.audio import Bus, Duck


@dataclass(frozen=True, slots=True)
class Hold:
    id: int
    bus: str
    amount: float
    ends_at: float | None


class Buses:
    """A hold never touches a gain, so the last release returns exactly to the slider."""

    def __init__(self, declared: Iterable[Bus] = (), muted: Iterable[str] = ()) -> None:
        self.gains = {bus.id: bus.gain for bus in declared}
        self.muted = dict.fromkeys(muted, True)
        self.holds: list[Hold] = []
        self.next_hold = 1
        self.time = 0.0

    def level(self, bus: str) -> float:
        return 0.0 if self.muted.get(bus) else self.gains.get(bus, 1.0) * (1 - self.ducked(bus))

    def ducked(self, bus: str) -> float:
        """The strongest hold."""
        if not self.holds:
            return 0.0
        return max((hold.amount for hold in self.holds if hold.bus == bus), default=0.0)

    def duck(self, bus: str, amount: float = Duck.amount, seconds: float | None = None) -> int:
        """Add a hold, and give what `release` takes."""
        handle, self.next_hold = self.next_hold, self.next_hold + 1
        ends_at = self.time + seconds if seconds is not None and 0 < seconds < math.inf else None
        if amount > 0:
            self.holds.append(Hold(handle, bus, min(1.0, amount), ends_at))
        return handle

    def release(self, handle: int) -> None:
        self.holds = [hold for hold in self.holds if hold.id != handle]

    def cue(self, duck: Duck | None, length: float) -> None:
        """Duck for a one-shot of this length that has just started."""
        if duck is None:
            return
        seconds = (
            length if duck.seconds is None or not math.isfinite(duck.seconds) else duck.seconds
        )
        if seconds > 0:
            for bus in duck.buses:
                self.duck(bus, duck.amount, seconds)

    def advance(self, seconds: float) -> None:
        self.time += seconds
        if self.holds:
            self.holds = [
                hold for hold in self.holds if hold.ends_at is None or hold.ends_at > self.time
            ]

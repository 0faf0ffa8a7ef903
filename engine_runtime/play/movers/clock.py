"""How far a mover, with those that follow it, is along its way."""

from dataclasses import replace

from engine_runtime.errors import InputError
from engine_runtime.level.gameplay.movers import Mover
from engine_runtime.records import Record

_NEARLY = 1e-9


class Clock(Record):
    progress: float = 0.0  # From 0 at the first key to 1 at the last.
    direction: int = 0  # 1 there, -1 back, and 0 at rest.
    rested: float = 0.0  # In seconds.
    is_blocked: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.progress <= 1 or abs(self.direction) > 1:
            cure = "Write a progress from 0 to 1, and a direction of -1, 0 or 1"
            raise InputError("", "This is no point of a mover's way", cure)

    @property
    def is_open(self) -> bool:
        """At its last key, or on its way there."""
        return self.direction > 0 or (self.direction == 0 and self.progress > 0)

    def sent(self, direction: int) -> "Clock":
        is_there = self.progress == (direction > 0)
        return self if is_there and not self.direction else replace(self, direction=direction)


def group_rule(leader: Mover, group: list[Mover]) -> Mover:
    """A leader that would loop waits if one of its followers is to start it."""
    starter = next((it for it in (leader, *group) if it.start != "loop"), leader)
    return replace(starter, keys=leader.keys)


def advanced(clock: Clock, mover: Mover, dt: float, *, is_held: bool) -> Clock:
    """`is_held` says that the player is in its volume."""
    if clock.direction:
        return _travelled(clock, mover, dt)
    if mover.start == "loop":
        if clock.rested < (mover.wait or 0) - _NEARLY:
            return replace(clock, rested=clock.rested + dt)
        goes_back = mover.bounce and clock.progress == 1
        return _travelled(Clock(progress=goes_back, direction=-1 if goes_back else 1), mover, dt)
    wait = mover.wait if mover.start == "interact" else mover.wait or 0
    if not clock.progress or mover.once or wait is None:
        return clock
    if is_held or clock.rested < wait - _NEARLY:
        return replace(clock, rested=0 if is_held else clock.rested + dt)
    return _travelled(Clock(progress=1, direction=-1), mover, dt)


def _travelled(clock: Clock, mover: Mover, dt: float) -> Clock:
    progress = clock.progress + clock.direction * dt / mover.keys.duration
    if _NEARLY < progress < 1 - _NEARLY:
        return Clock(progress=progress, direction=clock.direction)
    if mover.start == "loop" and not (mover.bounce or mover.wait):
        return Clock(progress=max(0, progress - 1) % 1, direction=1)
    return Clock(progress=float(clock.direction > 0))

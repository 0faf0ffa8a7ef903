"""How long work says how far it is: by calling a `Progress`, or by yielding the same as steps."""

import time
from collections.abc import Callable, Generator
from typing import NamedTuple

PAUSE_SECONDS = 0.02  # After a step that is waiting.

type Progress = Callable[[str, float], None]  # A step's label and fraction. May raise to cancel.
type Steps[T] = Generator[JobStep, None, T]


class JobStep(NamedTuple):
    label: str
    fraction: float
    is_waiting: bool = False  # For another process, so the next step can wait too.


def no_progress(_label: str, _fraction: float) -> None:
    pass


def part_of(progress: Progress, start: float, end: float, name: str = "") -> Progress:
    """For one piece of the work, which takes the bar from `start` to `end`."""
    prefix = f"{name}: " if name else ""
    return lambda label, fraction: progress(prefix + label, start + (end - start) * fraction)


def finish[T](steps: Steps[T], progress: Progress = no_progress) -> T:
    try:
        while True:
            step = next(steps)
            progress(step.label, step.fraction)
            if step.is_waiting:
                time.sleep(PAUSE_SECONDS)
    except StopIteration as end:
        return end.value
    finally:
        steps.close()

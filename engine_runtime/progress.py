"""How long work says how far it is: by calling a `Progress`, or by yielding the same as steps."""

from collections.abc import Callable, Generator
from typing import NamedTuple

type Progress = Callable[[str, float], None]  # A step's label and fraction. May raise to cancel.
type Steps[T] = Generator[JobStep, None, T]


class JobStep(NamedTuple):
    label: str
    fraction: float
    is_waiting: bool = False  # For another process, so the next step can wait too.


def no_progress(_label: str, _fraction: float) -> None:
    pass

"""What characters want, where they can get it, and how they choose."""

from dataclasses import field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from engine_runtime.errors import InputError
from engine_runtime.records import Point3, Record
from engine_runtime.records.validation import require_positive, require_range, require_unique

FARTHEST = 1e6
# Two options need no place: keeping to one's schedule, and strolling round where one started.
SCHEDULE, WANDER = "schedule", "wander"


def require_near(key: str, values: ArrayLike) -> None:
    if not (np.abs(values) <= FARTHEST).all():
        raise InputError(key, f"A number is beyond {FARTHEST:,.0f}", "Write a smaller one")


class Need(Record):
    id: str
    max: float = 100.0
    min: float = 0.0
    start: float | None = None
    rate: float = 1.0  # Drained in a second.

    def __post_init__(self) -> None:
        require_range(self, -FARTHEST, FARTHEST, "max", "min", "start", "rate")
        if not self.max > self.min:
            raise InputError("max", "The most is not above the least", "Raise it")


class Term(Record):
    """Adds `weight` times a curve of the fraction left of a need. Curves fall as that rises."""

    need: str
    weight: float = 1.0
    curve: Literal["linear", "quadratic", "threshold", "logistic", "exponential"] = "linear"
    invert: bool = False
    from_: float = 0.0
    to: float = 1.0
    exponent: float = 2.0  # For quadratic.
    at: float = 0.5  # For threshold, and the middle of logistic.
    value: float = 1.0  # For threshold.
    steepness: float = 10.0  # For logistic and exponential.

    def __post_init__(self) -> None:
        require_range(self, -FARTHEST, FARTHEST, "weight", "value")
        require_range(self, 0, 1, "from_", "to", "at")
        require_range(self, 0.01, 100, "exponent", "steepness")


class Option(Record):
    id: str
    base: float = 0.0
    terms: tuple[Term, ...] = ()


class Interrupt(Record):
    need: str
    at: float  # In the need's own units.
    when: Literal["below", "above"] = "below"
    option: str | None = None


class Mind(Record):
    """The level's applies to all. A character's own replaces needs, options and weights by id."""

    needs: tuple[Need, ...] = ()
    options: tuple[Option, ...] = ()
    interrupts: tuple[Interrupt, ...] = ()  # A character's own are tried first.
    mood_weights: dict[str, float] = field(default_factory=dict)  # By need; 1 if absent.
    fallback: str | None = None  # The option to take when a place closes.
    reach: float | None = None  # No place that is further away is considered.

    def __post_init__(self) -> None:
        require_unique("needs", (need.id for need in self.needs))
        require_unique("options", (option.id for option in self.options))
        if not all(0 <= weight <= FARTHEST for weight in self.mood_weights.values()):
            raise InputError("moodWeights", "A weight is out of range", "Write 0 to 1,000,000")


class Choosing(Record):
    min_hold_seconds: float = 0.0
    switch_margin: float = 0.05
    jitter: float = 0.0
    cost_weight: float = 1.0


class MoodTier(Record):
    """Names the moods from `at` up to the next tier's, and scales the walking speed in them."""

    id: str
    at: float
    pace: float = 1.0

    def __post_init__(self) -> None:
        require_range(self, 0, 10, "pace")


class Day(Record):
    seconds: float = 600.0
    start_hour: float = 8.0

    def __post_init__(self) -> None:
        require_range(self, 1, FARTHEST, "seconds")
        require_range(self, 0, 24, "start_hour")


class Stop(Record):
    """Where to be from this hour until the next stop's. The refills apply once, as it begins."""

    hour: float
    place: str
    refills: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_range(self, 0, 24, "hour")
        require_near("refills", list(self.refills.values()))


class Place(Record):
    id: str
    position: Point3
    option: str | None = None  # What it is offered for. With none, only schedules lead here.
    radius: float = 2.0
    capacity: int | None = None
    cost: float = 0.0
    opens: float = 0.0
    closes: float = 24.0
    refills: dict[str, float] = field(default_factory=dict)  # By need, for each second here.
    mood: float = 0.0  # Shifts the mood of those who are here.
    trigger: str | None = None  # Given to their graphs, on arrival and after each pause.

    def __post_init__(self) -> None:
        require_near("position", self.position)
        require_near("refills", list(self.refills.values()))
        require_positive(self, "capacity")
        require_range(self, 0, 10_000, "radius")
        require_range(self, 0, 24, "opens", "closes")
        require_range(self, -1, 1, "mood")

    def is_open(self, hour: float) -> bool:
        if self.opens < self.closes:
            return self.opens <= hour < self.closes
        return not self.closes <= hour < self.opens

"""How a car and its driver are tuned, in the engine's own shapes."""

from typing import Literal

from engine_runtime.errors import InputError
from engine_runtime.records import Point2, Record
from engine_runtime.records.validation import require_range


class Overrides(Record):
    reaction_seconds: float | None = None
    execution_jitter: float | None = None

    def __post_init__(self) -> None:
        require_range(self, -1000, 1000, "reaction_seconds", "execution_jitter")


class Profile(Record):
    """A driver's difficulty."""

    tier: Literal["easy", "standard", "expert"] = "standard"
    overrides: Overrides = Overrides()


class PaceBand(Record):
    """Eases a car that is ahead of its mark and pushes one that is behind."""

    margin: float = 0.0
    tolerance: float = 0.0
    ease: float = 0.0
    ease_at: float = 0.0
    push: float = 0.0
    push_at: float = 0.0
    scale: float = 1.0


class DriverTuning(Record):
    max_speed: float
    steer_gain: float = 2.0
    corner_slowdown: float = 0.75
    arrive_radius: float = 4.0
    brake_margin: float = 6.0
    jitter_interval_seconds: float = 0.35
    jitter_scale_radians: float = 0.35
    stuck_speed: float = 0.8
    stuck_seconds: float = 1.5
    reverse_seconds: float = 1.1


class Grip(Record):
    """Grip by slip, joined linearly and level beyond the ends."""

    points: tuple[Point2, ...] = ((0.0, 1.0), (0.2, 1.0), (0.45, 0.78), (1.0, 0.55))

    def __post_init__(self) -> None:
        if not all(0 <= grip <= 1000 for _, grip in self.points):
            raise InputError("points", "A grip is out of range", "Write grips from 0 to 1000")


class VehicleTuning(Record):
    engine_accel: float
    brake_accel: float
    top_speed: float
    reverse_speed: float
    turn_rate: float
    turn_speed_ref: float
    grip_strength: float
    handbrake_grip: float
    rolling_resistance: float = 0.0
    grip: Grip = Grip()

    def __post_init__(self) -> None:
        require_range(self, 0, 1000, "engine_accel", "brake_accel", "top_speed", "reverse_speed")
        require_range(self, 0, 1000, "turn_rate", "grip_strength", "rolling_resistance")
        require_range(self, 0, 10, "handbrake_grip")
        require_range(self, 0.001, 1000, "turn_speed_ref")

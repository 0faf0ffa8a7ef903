"""A shot, in the engine's own shape. Fields are in the order in which the engine checks them."""

import math
from typing import Literal

from engine_runtime.records import Json, Record
from engine_runtime.records.validation import require_positive, require_range


class Damage(Record):
    type: str
    base: float
    statuses: tuple[Json, ...] = ()  # Handed on to the engine; play has no timed statuses.

    def __post_init__(self) -> None:
        require_range(self, 0, math.inf, "base")


class DamageFalloff(Record):
    start: float
    end: float
    end_scale: float

    def __post_init__(self) -> None:
        require_range(self, 0, math.inf, "start", "end", "end_scale")


class Penetration(Record):
    count: float
    keep_damage: bool = True

    def __post_init__(self) -> None:
        require_range(self, 0, math.inf, "count")


class Splash(Record):
    radius: float
    falloff: Literal["linear", "none"] = "linear"
    damage_scale: float = 1.0

    def __post_init__(self) -> None:
        require_range(self, 0, math.inf, "radius", "damage_scale")


class Ricochet(Record):
    count: float
    angle_deg: float = 45.0
    damage_scale: float = 0.5

    def __post_init__(self) -> None:
        require_range(self, 0, math.inf, "count", "angle_deg", "damage_scale")


class Contact(Record):
    damage: Damage | None = None
    falloff: DamageFalloff | None = None
    penetration: Penetration | None = None
    splash: Splash | None = None
    ricochet: Ricochet | None = None


class Trace(Record):
    """Arrives at once, in a straight line."""

    kind: Literal["trace"] = "trace"
    range: float = 100.0

    def __post_init__(self) -> None:
        require_positive(self, "range")


class Body(Record):
    """Flies. `gravity` is in multiples of 9.8 m/s², and `homing` in radians a second."""

    kind: Literal["body"] = "body"
    speed: float = 15.0
    gravity: float = 0.0
    drag: float = 0.0
    range: float = 100.0
    lifetime: float | None = None
    radius: float = 0.5
    homing: float = 0.0
    fuse: Literal["impact"] | float = "impact"

    def __post_init__(self) -> None:
        require_positive(self, "speed")
        require_range(self, 0, math.inf, "gravity", "drag")
        require_positive(self, "range", "lifetime")
        require_range(self, 0, math.inf, "radius", "homing")
        if self.fuse != "impact":
            require_range(self, 0, math.inf, "fuse")


class ShotSpec(Record):
    contact: Contact = Contact()
    delivery: Trace | Body

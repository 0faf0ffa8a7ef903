"""Cars, and the ground that they drive on."""

from typing import Literal

from engine_runtime.errors import InputError
from engine_runtime.records import Colour, Point3, Record
from engine_runtime.records.validation import require_in_world, require_range, require_unique

from .driving import DriverTuning, PaceBand, Profile, VehicleTuning

MOST_CARS = 1000

FAMILY_CAR = VehicleTuning(
    engine_accel=9,
    brake_accel=22,
    top_speed=28,
    reverse_speed=7,
    turn_rate=2.2,
    turn_speed_ref=6,
    grip_strength=9,
    handbrake_grip=0.3,
    rolling_resistance=0.05,
)


class Car(Record):
    """One car, or `count` spread along a route, whose ids are then `<id>/1`, `<id>/2`…."""

    id: str
    position: Point3  # On a route, it starts at the nearest point to this.
    rotation_y: float = 0.0
    model: str | None = None  # It faces +Z. Without one, a stand-in of `color` is drawn.
    scale: float = 1.0
    color: Colour = "#c8402f"
    drivable: bool = True

    route: str | None = None  # Without one, it is parked.
    count: int = 1
    reverse: bool = False
    lane: float | None = None  # To the right of the centre line. Absent, it suits the width.
    at_end: Literal["turn", "stop"] = "turn"
    speed_limit: float = 11.0
    lookahead: float = 6.0
    patience: float = 3.0  # Seconds behind something before it tries to pass.
    profile: Profile = Profile()
    pace_band: PaceBand | None = None
    lead: str | None = None  # The car that it keeps pace with. Absent, the player.

    driver: DriverTuning = DriverTuning(max_speed=24)
    vehicle: VehicleTuning = FAMILY_CAR

    def __post_init__(self) -> None:
        require_range(self, 1, MOST_CARS, "count")
        require_range(self, 0.001, 1000, "scale")
        require_range(self, -100, 100, "lane")
        require_range(self, 0, 1000, "speed_limit", "lookahead", "patience")
        require_in_world("position", self.position)


class Traction(Record):
    """Grip multiplies the tyres'. Drag is the part of its speed that a car loses in a second."""

    road_grip: float = 1.0
    road_drag: float = 0.0
    off_road_grip: float = 0.7
    off_road_drag: float = 0.25
    water_drag: float = 2.5

    def __post_init__(self) -> None:
        require_range(self, 0, 100, "road_grip", "off_road_grip")
        require_range(self, 0, 100, "road_drag", "off_road_drag", "water_drag")


class Traffic(Record):
    cars: tuple[Car, ...] = ()
    keep: Literal["right", "left"] = "right"
    surfaces: Traction = Traction()

    def __post_init__(self) -> None:
        require_unique("cars", (car.id for car in self.cars))
        if (total := sum(car.count for car in self.cars)) > MOST_CARS:
            raise InputError("cars", f"There are {total} cars", f"Keep to {MOST_CARS}")

"""How the player walks, in the engine's own shapes."""

import math

from engine_runtime.errors import InputError
from engine_runtime.records import Record
from engine_runtime.records.base import stored_fields

LARGEST = 1000.0


class _Bounded(Record):
    """Refuses numbers that would make a walk overflow."""

    def __post_init__(self) -> None:
        for item in stored_fields(type(self)):
            value = getattr(self, item.name)
            lowest = -LARGEST if item.name == "gravity" else 0
            if type(value) in (int, float) and not lowest <= value <= LARGEST:
                cure = f"Write a number from {lowest:g} to {LARGEST:g}"
                raise InputError(item.key, f"Found {value:g}", cure)


class Physics(_Bounded):
    gravity: float = -24.0
    jump_velocity: float = 7.1


class Feel(_Bounded):
    ground_acceleration: float = 26.0
    air_acceleration: float = 12.0
    ground_friction: float = 18.0
    run_multiplier: float = 2.25
    crouch_multiplier: float = 0.45


class SlopeSlide(_Bounded):
    max_climb_slope: float = math.cos(math.radians(50))  # The least `y` of the ground's normal.


class Swim(_Bounded):
    speed_multiplier: float = 0.65


class Movement(_Bounded):
    step_height: float = 0.4
    backpedal_mult: float = 0.65
    collide_objects: bool = True
    turn_speed: float | None = None
    slope_slide: SlopeSlide | bool | None = None
    max_climb_grade: float | None = None
    swim: Swim | bool | None = None
    feel: Feel = Feel()


class Player(_Bounded):
    """The walk controller's settings."""

    walk_speed: float = 2.0  # One unit is 1.75 m/s.
    physics: Physics = Physics()
    movement: Movement = Movement()

"""A car in the world: its size, its height, and what happens when it touches something."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from engine_runtime.level.gameplay.traffic import Car, Traction
from engine_runtime.records import Point3

from .footing import STEP, WIDEST, CarFooting, Going
from .vehicle import Controls, Vehicle

STAND_IN_SIZE = (1.8, 1.5, 4.2)
_GRAVITY = 20.0
_STEEPEST = 1.4  # Rise over run.


class Circle(NamedTuple):
    """A part of a car."""

    x: float
    y: float
    z: float
    radius: float
    owner: "CarBody"


# A circle, or a person as a plain tuple with no owner, which is far quicker to make.
type Other = tuple[float, float, float, float, CarBody | None]


@dataclass(slots=True)
class Ride:
    y: float
    fall_speed: float = 0.0
    surface: Going = "road"


class CarBody:
    """It collides as a row of circles, as wide as it is."""

    def __init__(self, identifier: str, car: Car, size: Point3, footing: CarFooting) -> None:
        self.id, self.car, self._footing = identifier, car, footing
        self.width, self.height, self.length = (max(0.2, part * car.scale) for part in size)
        self.radius = min(self.width / 2, WIDEST)
        count = min(8, math.ceil(self.length / (2.6 * self.radius)))
        reach = max(0, self.length / 2 - self.radius)
        self._spine = [reach * (2 * n / (count - 1) - 1) for n in range(count) if count > 1] or [0]
        self.last_turn = 0.0  # In the last tick. Only drawing needs it.
        x, y, z = car.position
        self.put(x, y, z, car.rotation_y)

    @property
    def position(self) -> Point3:
        return self.vehicle.x, self.ride.y, self.vehicle.z

    def put(self, x: float, y: float, z: float, heading: float) -> None:
        self.vehicle, self.ride = Vehicle(x, z, heading), Ride(self._footing.floor(x, z, y))

    def circles(self) -> list[Circle]:
        car, y, radius = self.vehicle, self.ride.y, self.radius
        sin, cos = math.sin(car.heading), math.cos(car.heading)
        return [Circle(car.x + sin * n, y, car.z + cos * n, radius, self) for n in self._spine]

    def drive(self, controls: Controls, dt: float, surfaces: Traction, grip: float) -> None:
        surface = self.ride.surface
        if surface == "road":
            grip, drag = grip * surfaces.road_grip, surfaces.road_drag
        else:
            grip *= surfaces.off_road_grip
            drag = surfaces.water_drag if surface == "water" else surfaces.off_road_drag
        heading = self.vehicle.heading
        self.vehicle.step(self.car.vehicle, controls, dt, grip, drag)
        self.last_turn = self.vehicle.heading - heading
        self._settle(dt)
        self._leave_walls()

    def halt(self, dt: float, surfaces: Traction, grip: float) -> None:
        """Brake to a standstill, where holding the brake alone would start to reverse."""
        car = self.vehicle
        if math.hypot(car.vx, car.vz) > 0.5 or self.ride.fall_speed:
            speed = car.forward_speed
            self.drive(Controls(speed < -0.2, speed > 0.2), dt, surfaces, grip)
        else:
            if car.vx or car.vz:  # It may have been nudged.
                self._settle(dt)
                self._leave_walls()
            car.vx = car.vz = car.forward_speed = car.lateral_speed = self.last_turn = 0.0

    def shove(self, x: float, z: float, other: Vehicle | None = None) -> None:
        """Move it, and take away its speed into what pushed it: a wall, or half of it for a car."""
        car, length = self.vehicle, math.hypot(x, z)
        if length == 0:
            return
        car.x, car.z, x, z = car.x + x, car.z + z, x / length, z / length
        closing = car.vx * x + car.vz * z
        if other:
            closing = min(0, closing - other.vx * x - other.vz * z) / 2
            other.vx, other.vz = other.vx + closing * x, other.vz + closing * z
        if closing < 0:
            car.vx, car.vz = car.vx - closing * x, car.vz - closing * z
            car.forward_speed = car.vx * math.sin(car.heading) + car.vz * math.cos(car.heading)

    def tilt(self) -> tuple[float, float]:
        """How far its nose and its left side are raised, in radians. Only drawing needs it."""
        car, y, floor = self.vehicle, self.ride.y, self._footing.floor
        sin, cos = math.sin(car.heading), math.cos(car.heading)

        def slope(dx: float, dz: float, reach: float) -> float:
            ends = [floor(car.x + dx * n, car.z + dz * n, y) for n in (reach, -reach)]
            # A wheel that hangs over an edge does not pull the car down with it.
            first, second = (end if end > y - reach else y for end in ends)
            return math.atan2(first - second, 2 * reach)

        return slope(sin, cos, self.length * 0.33), slope(cos, -sin, self.width * 0.45)

    def _settle(self, dt: float) -> None:
        car, ride = self.vehicle, self.ride
        ground, slope = self._footing.terrain(car.x, car.z, ride.y)
        floor = self._footing.deck(car.x, car.z, ground, max(ride.y, ground) + STEP)
        is_cliff = slope > _STEEPEST and floor == ground
        if is_cliff and floor - ride.y > _STEEPEST * math.hypot(car.vx, car.vz) * dt:
            self.shove(-car.vx * dt, -car.vz * dt)
            return
        if ride.fall_speed or ride.y - floor > STEP:
            ride.fall_speed += _GRAVITY * dt
            ride.y -= ride.fall_speed * dt
            if ride.y > floor:
                return
        ride.y, ride.fall_speed = floor, 0.0

    def _leave_walls(self) -> None:
        car, y = self.vehicle, self.ride.y
        sin, cos = math.sin(car.heading), math.cos(car.heading)
        for along in self._spine:
            x, z = car.x + sin * along, car.z + cos * along
            for wall in self._footing.walls(x, y, z, self.radius, self.height):
                self.shove(*wall.way_out(car.x + sin * along, car.z + cos * along, self.radius))


def overlap(first: Circle, second: Circle) -> tuple[float, float] | None:
    """The move that takes the first out of the second."""
    x, z = first.x - second.x, first.z - second.z
    distance = math.hypot(x, z)
    depth = first.radius + second.radius - distance
    if depth <= 0 or abs(first.y - second.y) > 1.5:
        return None
    return (x * depth / distance, z * depth / distance) if distance else (depth, 0.0)


def separate(bodies: list[CarBody]) -> None:
    """Push apart the cars that touch. Sorting by x spares most pairs a test."""
    ordered = sorted(bodies, key=lambda body: body.vehicle.x - body.length / 2)
    for index, body in enumerate(ordered):
        car = body.vehicle
        for later in range(index + 1, len(ordered)):
            other = ordered[later]
            reach = (body.length + other.length) / 2
            if other.vehicle.x - car.x > reach:
                break
            if abs(other.vehicle.z - car.z) < reach:
                _separate_pair(body, other)


def _separate_pair(body: CarBody, other: CarBody) -> None:
    theirs = other.circles()
    moves = [move for own in body.circles() for circle in theirs if (move := overlap(own, circle))]
    if moves:
        x, z = max(moves, key=lambda move: math.hypot(*move))
        body.shove(x / 2, z / 2, other.vehicle)
        other.shove(-x / 2, -z / 2, body.vehicle)

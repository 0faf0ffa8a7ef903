"""A character's legs. It walks in straight strides, so the world is consulted once a metre."""

import math
from dataclasses import dataclass, fields

from engine_runtime.errors import InputError
from engine_runtime.records import Json, Point3, decode

from .footing import STRIDE, CharacterFooting

_ACCELERATION = 4.0
_TURN_SPEED = 6.0
_SWEEP = math.tau / 16
_LARGEST = 1e12
_LONGEST_SHIFT = 50.0
_LONGEST_DETOUR = 400  # In strides.


@dataclass(slots=True)
class CharacterBody:
    x: float
    y: float
    z: float
    heading: float  # The way it faces.
    course: float = 0.0  # The way it goes, or is turning to face.
    speed: float = 0.0
    left: float = 0.0  # Of this stride.
    step_x: float = 0.0  # How each coordinate changes in a metre of it.
    step_y: float = 0.0
    step_z: float = 1.0
    side: float = 0.0  # 1 or -1 while it goes round something, leftwards or rightwards.
    blocked_at: float = 0.0  # How far the goal was when that began.
    detour: float = 0.0  # Strides since then.
    goal: Point3 | None = None

    @property
    def position(self) -> Point3:
        return self.x, self.y, self.z

    def go(self, goal: Point3) -> None:
        self.goal, self.left, self.side = goal, 0.0, 0.0

    def halt(self) -> None:
        self.goal, self.left = None, 0.0

    def face(self, x: float, z: float) -> None:
        if (x, z) != (self.x, self.z):
            self.course = math.atan2(x - self.x, z - self.z)

    def ease(self, wanted_speed: float, dt: float) -> None:
        """Change speed and turn towards the course, as far as one tick allows."""
        if self.speed != wanted_speed:
            change = _ACCELERATION * dt * max(1.0, self.speed)
            self.speed = min(max(wanted_speed, self.speed - change), self.speed + change)
        if self.heading != self.course:
            turn, most = math.remainder(self.course - self.heading, math.tau), _TURN_SPEED * dt
            self.heading = (
                self.course if abs(turn) <= most else self.heading + math.copysign(most, turn)
            )

    def walk(self, distance: float) -> float:
        """Go along the stride. Gives the distance that was left over at its end."""
        step = distance if distance < self.left else self.left
        self.x += self.step_x * step
        self.y += self.step_y * step
        self.z += self.step_z * step
        self.left -= step
        return distance - step

    def shift(self, across: float, forward: float, footing: CharacterFooting) -> None:
        """Move along its model's X and Z, as root motion asks. Walls stop it."""
        sine, cosine = math.sin(self.heading), math.cos(self.heading)
        x, z = self.x + across * cosine + forward * sine, self.z - across * sine + forward * cosine
        is_a_step = math.hypot(across, forward) <= _LONGEST_SHIFT
        if is_a_step and (y := footing.reachable(self.position, x, z)) is not None:
            self.x, self.y, self.z, self.left = x, y, z, 0.0

    def stride_to(self, x: float, y: float, z: float) -> None:
        length = math.hypot(x - self.x, z - self.z)
        self.left = length
        if length > 0:
            self.step_x, self.step_z = (x - self.x) / length, (z - self.z) / length
            self.step_y = (y - self.y) / length
            self.course = math.atan2(self.step_x, self.step_z)

    def stride_on(self, footing: CharacterFooting) -> bool:
        """Begin the next stride to the goal, round walls and water. False once there or stuck."""
        if self.goal is None:
            return False
        east, north = self.goal[0] - self.x, self.goal[2] - self.z
        distance, straight = math.hypot(east, north), math.atan2(east, north)
        if distance < 1e-3:
            return False

        def attempt(course: float, length: float = STRIDE) -> bool:
            x, z = self.x + math.sin(course) * length, self.z + math.cos(course) * length
            y = footing.reachable(self.position, x, z)
            if y is not None:
                self.stride_to(x, y, z)
            return y is not None

        # Leaving a wall only when nearer than on meeting it gets out of a yard or a corner.
        may_leave = not self.side or distance < self.blocked_at
        may_leave = may_leave or not (footing.has_water or footing.has_wall(*self.position, STRIDE))
        if may_leave and attempt(straight, min(distance, STRIDE)):
            self.side = 0.0
            return True
        if distance <= 1.5 * STRIDE and may_leave:
            return False
        if self.side:
            self.detour += 1
            tries = [(self.course + self.side * n * _SWEEP, self.side) for n in range(-2, 14)]
        else:
            self.blocked_at, self.detour = distance, 0.0
            tries = [(straight + by * n * _SWEEP, by) for n in range(1, 9) for by in (1.0, -1.0)]
        for course, side in tries if self.detour < _LONGEST_DETOUR else ():
            if attempt(course):
                self.side = side
                return True
        return False

    def snapshot(self) -> Json:
        numbers = {name: getattr(self, name) for name in _NUMBERS}
        return numbers | {"goal": self.goal and list(self.goal)}

    def restore(self, saved: Json) -> None:
        numbers = decode(tuple[float, ...], [saved[name] for name in _NUMBERS])
        self.goal = (
            None if saved["goal"] is None else decode(tuple[float, float, float], saved["goal"])
        )
        if max(map(abs, numbers + (self.goal or ()))) > _LARGEST:
            raise InputError("", f"A number is beyond {_LARGEST:g}", "Write a smaller one")
        for name, number in zip(_NUMBERS, numbers, strict=True):
            setattr(self, name, number)


_NUMBERS = [field.name for field in fields(CharacterBody) if field.name != "goal"]

"""Shots in the world. A traced shot is a flight that covers its whole range at once."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from engine_runtime.level.gameplay.shots import Body
from engine_runtime.records import Point3

from .geometry import Cylinder, Scenery, added, between, dot, scaled, turned_towards
from .shot import GRAVITY, Shot

MOST_FLIGHTS = 256
_MOST_BOUNCES = 32  # In one sweep.
_BOUNCE = 0.35  # The part of its speed that a fused shot keeps.
_REST_SPEED = 1.0
_HOMING_CONE = math.cos(math.radians(60))
_ARC_STEP, _ARC_STEPS = 0.05, 120


class Battlefield(Protocol):
    def standing(self) -> Iterable[Cylinder]:
        """The targets that can be hit."""
        ...

    def strike(self, victim: Cylinder, shot: Shot, scale: float, point: Point3) -> None: ...

    def burst(self, shot: Shot, scale: float, point: Point3, spared: str | None) -> None:
        """The shot ended here. `spared` took it directly, and so takes no splash."""
        ...

    def streak(self, start: Point3, end: Point3) -> None: ...


@dataclass
class Projectile:
    ability: str
    position: Point3
    velocity: Point3
    age: float = 0.0
    travelled: float = 0.0
    scale: float = 1.0
    ricochets: int = 0
    resting: bool = False
    struck: tuple[str, ...] = ()


class Ballistics:
    def __init__(self, shots: Mapping[str, Shot], scenery: Scenery, field: Battlefield) -> None:
        self.shots, self._scenery, self._field = shots, scenery, field
        self.flights: list[Projectile] = []

    def fire(self, ability: str, origin: Point3, direction: Point3) -> None:
        shot = self.shots[ability]
        if shot.body:
            flight = Projectile(ability, origin, shot.arc(origin, direction).velocity)
            self.flights = [*self.flights[1 - MOST_FLIGHTS :], flight]
        else:
            self._sweep(Projectile(ability, origin, direction), direction, shot.range)

    def tick(self, dt: float) -> None:
        flights = self.flights
        flights[:] = [
            flight for flight in flights if self._fly(flight, dt)
        ]  # A kill may end the run.

    def arc(self, ability: str, origin: Point3, direction: Point3) -> list[Point3]:
        """Where a throw would go now, as far as the first thing that it touches."""
        shot, points = self.shots[ability], [origin]
        if shot.body is None:
            return []
        flight = Projectile(ability, origin, shot.arc(origin, direction).velocity)
        while len(points) <= _ARC_STEPS and not _is_spent(shot, flight):
            heading, length = self._next_move(flight, shot.body, _ARC_STEP)
            wall = self._scenery.cast(flight.position, heading, length)
            touched = self._touched(flight, heading, wall[0] if wall else length)
            _advance(flight, heading, touched[0][0] if touched else wall[0] if wall else length)
            points.append(flight.position)
            if wall or touched:
                break
        return points

    def _fly(self, flight: Projectile, dt: float) -> bool:
        """False once it is over."""
        shot = self.shots[flight.ability]
        if flight.resting or shot.body is None:
            flight.age += dt
        elif not self._sweep(flight, *self._next_move(flight, shot.body, dt)):
            return False
        if not _is_spent(shot, flight):
            return True
        if shot.fuse is not None and flight.age >= shot.fuse:
            self._burst(flight, None)
        return False

    def _next_move(self, flight: Projectile, body: Body, dt: float) -> tuple[Point3, float]:
        before = flight.velocity
        after = self._homed(flight, body.homing * dt) if body.homing else before
        after = scaled(
            added(after, (0, -GRAVITY * body.gravity * dt, 0)), max(0, 1 - body.drag * dt)
        )
        flight.velocity, flight.age = after, flight.age + dt
        heading, length = between((0, 0, 0), scaled(added(before, after), dt / 2))
        return heading, max(0, min(length, body.range - flight.travelled))

    def _homed(self, flight: Projectile, angle: float) -> Point3:
        heading, speed = between((0, 0, 0), flight.velocity)
        others = (victim for victim in self._field.standing() if victim.id not in flight.struck)
        ways = [between(flight.position, victim.middle) for victim in others]
        ahead = [way for way in ways if dot(way[0], heading) > _HOMING_CONE]
        if not ahead:
            return flight.velocity
        return scaled(turned_towards(heading, min(ahead, key=lambda way: way[1])[0], angle), speed)

    def _touched(
        self, flight: Projectile, heading: Point3, length: float
    ) -> list[tuple[float, Cylinder]]:
        body = self.shots[flight.ability].body
        margin = body.radius if body else 0.0
        return sorted(
            (distance, victim)
            for victim in self._field.standing()
            if victim.id not in flight.struck
            and (distance := victim.entry(flight.position, heading, length, margin)) is not None
        )

    def _sweep(self, flight: Projectile, heading: Point3, length: float) -> bool:
        """Move in a line, through targets and off surfaces. False once it is over."""
        shot = self.shots[flight.ability]
        for _ in range(_MOST_BOUNCES):
            start, wall = flight.position, self._scenery.cast(flight.position, heading, length)
            reach = wall[0] if wall else length
            stopper = self._pierce(flight, heading, reach)
            if shot.body is None:
                self._field.streak(start, flight.position)
            if stopper and shot.fuse is not None:
                flight.velocity = scaled(flight.velocity, -_BOUNCE / 2)
            elif stopper:
                self._burst(flight, stopper.id)
                return False
            if stopper or wall is None:
                return True
            normal = wall[1]
            flight.position = added(flight.position, scaled(normal, 0.02))
            if self._ricochets(flight, heading, normal):
                heading, length = _reflected(heading, normal), length - reach
                flight.velocity = _reflected(flight.velocity, normal)
            elif shot.fuse is not None:
                flight.velocity = scaled(_reflected(flight.velocity, normal), _BOUNCE)
                flight.resting = normal[1] > 0.5 and math.hypot(*flight.velocity) < _REST_SPEED
                return True
            else:
                break
        self._burst(flight, None)
        return False

    def _pierce(self, flight: Projectile, heading: Point3, reach: float) -> Cylinder | None:
        """Go as far as `reach`, striking what is on the way. Gives the target that stopped it."""
        shot, gone = self.shots[flight.ability], 0.0
        for distance, victim in self._touched(flight, heading, reach):
            _advance(flight, heading, distance - gone)
            gone, scale = distance, shot.hit(flight.travelled, len(flight.struck))
            flight.struck += (victim.id,)
            if scale:
                self._field.strike(victim, shot, scale * flight.scale, flight.position)
            if len(flight.struck) > shot.penetrations:
                return victim
        _advance(flight, heading, reach - gone)
        return None

    def _ricochets(self, flight: Projectile, heading: Point3, normal: Point3) -> bool:
        """It glances off a surface that it meets at the ricochet angle or flatter."""
        shot = self.shots[flight.ability]
        ricochet = shot.contact.ricochet
        if ricochet is None or flight.ricochets >= shot.ricochets or not any(normal):
            return False
        if math.degrees(math.asin(min(1, abs(dot(heading, normal))))) > ricochet.angle_deg:
            return False
        flight.ricochets += 1
        flight.scale *= ricochet.damage_scale
        return True

    def _burst(self, flight: Projectile, spared: str | None) -> None:
        shot = self.shots[flight.ability]
        scale = flight.scale * shot.falloff(flight.travelled)
        self._field.burst(shot, scale, flight.position, spared)


def _is_spent(shot: Shot, flight: Projectile) -> bool:
    ends = shot.lifetime if shot.fuse is None else min(shot.lifetime, shot.fuse)
    return flight.age >= ends or flight.travelled >= shot.range - 1e-9


def _advance(flight: Projectile, heading: Point3, distance: float) -> None:
    flight.position = added(flight.position, scaled(heading, distance))
    flight.travelled += distance


def _reflected(vector: Point3, normal: Point3) -> Point3:
    return added(vector, scaled(normal, -2 * dot(vector, normal)))

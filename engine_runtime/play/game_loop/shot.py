"""The engine's rules for a shot: what is left of it at a distance, and where a throw lands."""

import math
from typing import NamedTuple

from engine_runtime.errors import InputError
from engine_runtime.level.gameplay.shots import Body, Penetration, ShotSpec
from engine_runtime.records import Point3

GRAVITY = 9.8


class Arc(NamedTuple):
    """A throw over the plane y = 0, without drag or homing."""

    origin: Point3
    velocity: Point3
    gravity: float
    flight_time: float
    apex: float
    landing: Point3


class Shot:
    def __init__(self, spec: ShotSpec) -> None:
        self.contact, self.range = spec.contact, spec.delivery.range
        self.body = spec.delivery if isinstance(spec.delivery, Body) else None
        penetration = spec.contact.penetration or Penetration(count=0)
        self.penetrations = math.floor(penetration.count)
        self.keeps_damage = penetration.keep_damage
        self.ricochets = math.floor(spec.contact.ricochet.count) if spec.contact.ricochet else 0
        self.lifetime = (self.body.lifetime or self.range / self.body.speed) if self.body else 0.0
        self.fuse = None if not self.body or self.body.fuse == "impact" else self.body.fuse

    def falloff(self, distance: float) -> float:
        falloff = self.contact.falloff
        if falloff is None or distance <= falloff.start:
            return 1.0
        if falloff.end <= falloff.start:
            return falloff.end_scale
        part = min(1, (distance - falloff.start) / (falloff.end - falloff.start))
        return 1 + (falloff.end_scale - 1) * part

    def hit(self, distance: float, index: float) -> float | None:
        """The damage scale on the target that has `index` others before it, if it gets that far."""
        if index >= self.penetrations + 1:
            return None
        return 0.0 if index >= 1 and not self.keeps_damage else self.falloff(distance)

    def arc(self, origin: Point3, direction: Point3) -> Arc:
        body = self.body
        if body is None:
            raise InputError("delivery.kind", "A traced shot has no arc", "Make it a thrown one")
        (x, y, z), (vx, vy, vz) = origin, (part * body.speed for part in direction)
        gravity = GRAVITY * body.gravity
        time = self.range / body.speed if self.fuse is None else self.fuse
        if gravity > 0:
            time = min(time, (vy + math.sqrt(vy * vy + 2 * gravity * max(0, y))) / gravity)
        height = max(0, y + vy * time - 0.5 * gravity * time * time)
        apex = vy * vy / (2 * gravity) if gravity > 0 else 0.0
        landing = x + vx * time, height, z + vz * time
        return Arc(origin, (vx, vy, vz), gravity, time, apex, landing)

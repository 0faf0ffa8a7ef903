"""Sounds and ambience zones, in the engine's own shapes."""

from dataclasses import field
from typing import Literal

from ..records import Point3, Record


class Sound(Record):
    id: str
    bus: str
    url: str | None = None
    gain: float = 1.0
    loop: bool = False


class SphereShape(Record):
    kind: Literal["sphere"] = "sphere"
    center: Point3
    radius: float


class BoxShape(Record):
    kind: Literal["box"] = "box"
    min: Point3
    max: Point3


class Zone(Record):
    id: str
    sound: str
    shape: SphereShape | BoxShape
    crossfade: float = 4.0
    gain: float = 1.0


class Audio(Record):
    sounds: dict[str, Sound] = field(default_factory=dict)
    zones: tuple[Zone, ...] = ()

"""What one system tells the others. `State.emit` delivers an event at once; nothing is queued."""

from dataclasses import dataclass
from typing import Literal

from engine_runtime.level.document import Volume
from engine_runtime.records import Point3

type StepSurface = Literal["ground", "road", "prop", "water"]


@dataclass(frozen=True)
class Footstep:
    position: Point3
    material: str  # The ground's, whatever lies on it.
    footing: StepSurface
    speed: float
    floor: str = ""  # The surface of a mesh's material, if that has footsteps of its own.


@dataclass(frozen=True)
class VolumeEntered:
    volume: Volume


@dataclass(frozen=True)
class VolumeLeft:
    volume: Volume


@dataclass(frozen=True)
class PlaySound:
    sound: str
    position: Point3 | None = None  # None is where the listener is.


@dataclass(frozen=True)
class SolidsMoved:
    pass

"""Where the level is seen and heard from."""

import math
from dataclasses import dataclass

from engine_runtime.records import Point3


@dataclass(frozen=True)
class Camera:
    position: Point3
    heading: float = 0.0  # 0 faces +Z, and turning right lowers it.
    pitch: float = 0.0  # Up is positive.

    @property
    def forward(self) -> Point3:
        level = math.cos(self.pitch)
        return math.sin(self.heading) * level, math.sin(self.pitch), math.cos(self.heading) * level

    @property
    def right(self) -> Point3:
        return -math.cos(self.heading), 0.0, math.sin(self.heading)

    def towards(self, other: "Camera", share: float) -> "Camera":
        """Part of the way to another camera, turning the short way round."""
        x, y, z = (a + (b - a) * share for a, b in zip(self.position, other.position, strict=True))
        turn = math.remainder(other.heading - self.heading, math.tau)
        pitch = self.pitch + (other.pitch - self.pitch) * share
        return Camera((x, y, z), self.heading + turn * share, pitch)

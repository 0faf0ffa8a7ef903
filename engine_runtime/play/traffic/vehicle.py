"""The engine's kinematic car. It moves in the XZ plane and knows nothing of heights."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from engine_runtime.level.gameplay.driving import Grip, VehicleTuning


class Controls(NamedTuple):
    throttle: float = 0.0
    brake: float = 0.0  # Reverses a car that has stopped.
    steer: float = 0.0  # Positive to the right, which lowers the heading.
    handbrake: float = 0.0


@dataclass(slots=True)
class Vehicle:
    x: float
    z: float
    heading: float
    vx: float = 0.0
    vz: float = 0.0
    forward_speed: float = 0.0
    lateral_speed: float = 0.0

    def step(
        self, tuning: VehicleTuning, controls: Controls, dt: float, surface: float, drag: float
    ) -> None:
        throttle, brake, steer, handbrake = controls
        speed = self.vx * math.sin(self.heading) + self.vz * math.cos(self.heading)
        pace, sign = abs(speed), 1 if speed >= 0 else -1
        self.heading -= steer * min(1, pace / tuning.turn_speed_ref) * sign * tuning.turn_rate * dt
        if handbrake > 0.05 and pace > 2.5 and abs(steer) > 0.02:
            self.heading -= sign * steer * handbrake * 3.1 * min(1, pace / 12) * dt
        sin, cos = math.sin(self.heading), math.cos(self.heading)

        push = throttle * tuning.engine_accel if speed < tuning.top_speed else 0.0
        if speed > 0.2:
            push -= brake * tuning.brake_accel
        elif speed > -tuning.reverse_speed:
            push -= brake * tuning.engine_accel * 0.48
        vx, vz = self.vx + sin * push * dt, self.vz + cos * push * dt

        forward, sideways = vx * sin + vz * cos, vz * sin - vx * cos
        grip = _grip_at(tuning.grip, abs(sideways) / (abs(forward) + 1)) * surface
        grip *= 1 - handbrake * (1 - tuning.handbrake_grip)
        sideways *= max(0, 1 - grip * tuning.grip_strength * dt)
        forward *= max(0, 1 - tuning.rolling_resistance * dt)

        kept = max(0, 1 - drag * dt)
        vx, vz = (sin * forward - cos * sideways) * kept, (cos * forward + sin * sideways) * kept
        self.vx, self.vz = vx, vz
        self.x += vx * dt
        self.z += vz * dt
        self.forward_speed, self.lateral_speed = vx * sin + vz * cos, vz * sin - vx * cos


def _grip_at(grip: Grip, slip: float) -> float:
    points = grip.points
    if not points:
        return 1.0
    if slip <= points[0][0]:
        return points[0][1]
    for (low, low_grip), (high, high_grip) in pairwise(points):
        if slip <= high:
            return low_grip + (high_grip - low_grip) * ((slip - low) / (high - low))
    return points[-1][1]

"""The engine's driver: from where a car is and where it should go, to pedals and steering."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from engine_runtime.javascript import divide
from engine_runtime.level.gameplay.driving import DriverTuning, PaceBand, Profile
from engine_runtime.rng import Draw

from .vehicle import Controls, Vehicle

# Reaction time and jitter. A tier's other columns are for agents that plan, not for drivers.
TIERS = {"easy": (0.9, 0.3), "standard": (0.35, 0.12), "expert": (0.08, 0.02)}


def pace_factor(band: PaceBand, gap: float) -> float:
    """`gap` is positive when this car is ahead."""
    excess = gap - band.margin
    if band.scale <= 0:
        return 1.0
    if excess > band.tolerance:
        if band.ease <= 0:
            return 1.0
        ramp = min(1, divide(excess - band.tolerance, band.ease_at))
        return max(0, 1 - band.ease * band.scale * ramp)
    if excess < -band.tolerance and band.push > 0:
        ramp = min(1, divide(-excess - band.tolerance, band.push_at))
        return max(0, 1 + band.push * band.scale * ramp)
    return 1.0


class Goal(NamedTuple):
    x: float
    z: float
    stop_at_goal: bool = False
    speed_limit: float = math.inf
    pace_band: PaceBand | None = None
    pace_gap: float = 0.0


class Decision(NamedTuple):
    throttle: float
    brake: float
    steer: float  # Positive towards a higher heading, unlike the vehicle's.
    arrived: bool

    @property
    def controls(self) -> Controls:
        return Controls(self.throttle, self.brake, -self.steer)


@dataclass(slots=True)
class DriverState:
    target_x: float = 0.0
    target_z: float = 0.0
    sample_cooldown: float = 0.0
    jitter: float = 0.0
    jitter_cooldown: float = 0.0
    grind_seconds: float = 0.0
    reverse_remaining: float = 0.0


class Driver:
    def __init__(self, profile: Profile, tuning: DriverTuning, draw: Draw) -> None:
        reaction, jitter = TIERS[profile.tier]
        own = profile.overrides
        self.reaction = reaction if own.reaction_seconds is None else own.reaction_seconds
        self.jitter = jitter if own.execution_jitter is None else own.execution_jitter
        self.tuning, self.state, self._draw = tuning, DriverState(), draw

    def step(self, dt: float, car: Vehicle, goal: Goal, obstacle: float | None) -> Decision:
        """`obstacle` is the distance to what is ahead."""
        state, tuning, speed = self.state, self.tuning, car.forward_speed
        state.sample_cooldown -= dt
        if state.sample_cooldown <= 0:
            state.target_x, state.target_z, state.sample_cooldown = goal.x, goal.z, self.reaction

        distance = math.hypot(goal.x - car.x, goal.z - car.z)
        arrived = distance <= tuning.arrive_radius
        if arrived and goal.stop_at_goal:
            state.grind_seconds = state.reverse_remaining = 0.0
            return Decision(0.0, min(1, abs(speed)), 0.0, arrived)

        error = _wrapped(math.atan2(state.target_x - car.x, state.target_z - car.z) - car.heading)
        self._wander(dt)
        if state.reverse_remaining > 0:
            state.reverse_remaining -= dt
            return Decision(0.0, 1.0, -1.0 if error >= 0 else 1.0, arrived)

        steer = max(-1, min(1, (error + state.jitter) * tuning.steer_gain))
        want = self.cruising_speed(goal)
        want *= 1 - tuning.corner_slowdown * min(1, abs(error) / (math.pi / 2))
        if goal.stop_at_goal:
            want = min(want, max(2, distance - tuning.arrive_radius))
        throttle, brake = self._pedals(speed, want, obstacle)
        self._notice_grinding(dt, throttle > 0.3 and abs(speed) < tuning.stuck_speed)
        return Decision(throttle, brake, steer, arrived)

    def cruising_speed(self, goal: Goal) -> float:
        want = min(self.tuning.max_speed, goal.speed_limit)
        if goal.pace_band is None:
            return want
        return min(self.tuning.max_speed, want * pace_factor(goal.pace_band, goal.pace_gap))

    def _wander(self, dt: float) -> None:
        state, tuning = self.state, self.tuning
        state.jitter_cooldown -= dt
        if state.jitter_cooldown <= 0:
            state.jitter_cooldown = tuning.jitter_interval_seconds
            state.jitter = 0.0
            if self.jitter > 0:
                state.jitter = (self._draw() * 2 - 1) * self.jitter * tuning.jitter_scale_radians

    def _pedals(self, speed: float, want: float, obstacle: float | None) -> tuple[float, float]:
        if obstacle is not None and speed > 0:
            seen = obstacle - speed * self.reaction
            if seen <= self.tuning.brake_margin:
                return 0.0, 1.0
            if seen <= self.tuning.brake_margin + speed * 0.9:
                want = min(want, speed * 0.5)
        if speed > want + 1:
            return 0.0, min(1, (speed - want) / max(4, want))
        return (min(1, (want - speed) / 3) if speed < want else 0.0), 0.0

    def _notice_grinding(self, dt: float, grinding: bool) -> None:
        state = self.state
        state.grind_seconds = state.grind_seconds + dt if grinding else 0.0
        if grinding and state.grind_seconds >= self.tuning.stuck_seconds + self.reaction:
            state.grind_seconds, state.reverse_remaining = 0.0, self.tuning.reverse_seconds


def _wrapped(angle: float) -> float:
    if abs(angle) > 1000:
        return math.remainder(angle, math.tau)
    while angle > math.pi:
        angle -= math.tau
    while angle < -math.pi:
        angle += math.tau
    return angle

"""Tells the engine's driver where to go: along a course, round what blocks it, back on if lost."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from engine_runtime.rng import Rng

from .body import CarBody, Other
from .course import DrivingLine
from .driver import Driver, DriverState, Goal
from .footing import CarFooting
from .lane_ahead import LaneAhead
from .vehicle import Controls

type Incident = Literal["left-road", "stuck", "put-back"]

_TRIES = 3  # Times stuck at one place, after which a car is put back beyond it.
_SAME_PLACE = 15.0
_LOST_SECONDS = 20.0
_FULL_LOOKAHEAD_SPEED = 8.0


@dataclass(slots=True)
class Journey:
    station: int = 0
    along: float = 0.0  # Metres from the start of the course.
    travelled: float = 0.0  # Along the course, laps included.
    arrived: bool = False
    pace_gap: float = 0.0
    obstacle: float | None = None
    waited: float = 0.0
    swerve: float = 0.0  # To the right of its lane, while it passes something.
    swerve_until: float = 0.0
    off_road: bool = False
    lost_seconds: float = 0.0
    stuck_at: float = 0.0
    tries: int = 0


class Pilot:
    def __init__(
        self,
        body: CarBody,
        course: DrivingLine,
        footing: CarFooting,
        rng: Rng,
        report: Callable[[CarBody, Incident], None],
    ) -> None:
        self.body, self.course, self.rng = body, course, rng
        self.driver = Driver(body.car.profile, body.car.driver, rng)
        self.progress = Journey()
        self._footing, self._report = footing, report

    def put(self, station: int) -> None:
        (x, z, *_), (dx, dz) = self.course.path.segments[station], self.course.direction(station)
        self.body.put(x, self.course.heights[station], z, math.atan2(dx, dz))
        self.resume(station)

    def resume(self, station: int) -> None:
        self.progress = Journey(station, station * self.course.spacing, self.progress.travelled)
        self.driver.state = DriverState()

    def steer(self, dt: float, haste: float) -> Controls | None:
        """None once it has arrived. `haste` multiplies its speed limit."""
        car, vehicle, course, progress = (
            self.body.car,
            self.body.vehicle,
            self.course,
            self.progress,
        )
        place = course.follow(progress.station, vehicle.x, vehicle.z)
        along = (place[0] + place[1]) * course.spacing
        gained = course.between(progress.along, along)
        progress.station, progress.along = place[0], along
        progress.travelled += gained

        # The driver acts on what it saw a reaction time ago, so it must look that much further.
        speed = max(0, vehicle.forward_speed)
        lookahead = max(3, car.lookahead * min(1, speed / _FULL_LOOKAHEAD_SPEED))
        lookahead += speed * self.driver.reaction
        x, z = course.path.ahead(place, lookahead)
        if progress.swerve:
            dx, dz = course.direction(place[0])
            x, z = x - dz * progress.swerve, z + dx * progress.swerve

        limit = min(car.speed_limit * haste, course.limits[place[0]])
        if progress.obstacle is not None:
            progress.obstacle -= gained
            if progress.obstacle <= car.driver.brake_margin:
                limit = 0.0  # The driver heeds obstacles only while moving, so it would creep.
        ending = not course.loop and course.length - along <= lookahead + car.driver.arrive_radius
        if ending:
            x, z = course.path.ahead(place, math.inf)
        goal = Goal(x, z, ending, limit, car.pace_band, progress.pace_gap)

        was_reversing = self.driver.state.reverse_remaining > 0
        decision = self.driver.step(dt, vehicle, goal, progress.obstacle)
        progress.arrived = ending and decision.arrived
        if self.driver.state.reverse_remaining > 0 and not was_reversing:
            self._stuck()
        return None if progress.arrived else decision.controls

    def look(self, dt: float, others: Sequence[Other], haste: float) -> None:
        """`dt` is the time since the last look."""
        body, progress = self.body, self.progress
        car, speed = body.car, max(0, body.vehicle.forward_speed)
        notice = car.driver.brake_margin + speed * (self.driver.reaction + 0.9)
        reach = notice + body.length + 12
        lane_ahead = LaneAhead(body, self.course, self._footing, progress.along, reach, others)
        may_return = progress.swerve and progress.travelled > progress.swerve_until
        if may_return and lane_ahead.is_clear(0, car.driver.brake_margin + 2):
            progress.swerve = 0.0
        seen = lane_ahead.ahead(progress.swerve)
        held_up = seen and seen.distance < notice + 3 and speed < 0.7 * car.speed_limit * haste
        progress.waited = progress.waited + dt if held_up else 0.0
        progress.obstacle = seen.distance if seen else None
        if (
            seen
            and progress.waited > car.patience
            and not self._pull_out(lane_ahead, seen.distance)
        ):
            # With no way round it pushes on, which ends in backing out. People it waits for.
            gridlocked = seen.kind == "car" and progress.waited > 4 * car.patience + 5 and speed < 3
            if seen.kind == "wall" or gridlocked:
                progress.obstacle = None
        self._check_whereabouts(dt, others)

    def _pull_out(self, lane_ahead: LaneAhead, distance: float) -> bool:
        body, progress, course = self.body, self.progress, self.course
        offset, step = course.offsets[progress.station], body.width + 1.2
        # The side that has more road comes first. Only a car at a standstill takes to the verge.
        for swerve in sorted((-step, 0.0, step), key=lambda swerve: abs(offset + swerve)):
            fits = abs(offset + swerve) <= course.half_width or body.vehicle.forward_speed < 1
            if fits and swerve != progress.swerve and lane_ahead.is_clear(swerve, distance + 10):
                progress.swerve, progress.swerve_until = swerve, progress.travelled + distance + 2
                progress.waited, progress.obstacle = 0.0, None
                return True
        return False

    def _stuck(self) -> None:
        progress = self.progress
        again = abs(progress.travelled - progress.stuck_at) < _SAME_PLACE
        progress.tries = progress.tries + 1 if again else 1
        progress.stuck_at = progress.travelled
        self._report(self.body, "stuck")

    def _check_whereabouts(self, dt: float, others: Sequence[Other]) -> None:
        body, progress, course = self.body, self.progress, self.course
        x, y, z = body.position
        beyond = abs(course.off_centre(progress.station, x, z)) - course.half_width
        fallen = y < min(course.heights[progress.station : progress.station + 2]) - 2
        leeway = body.length if course.is_turning_back[progress.station] else 0
        if not progress.off_road and (beyond > leeway or fallen):
            progress.off_road = True
            self._report(body, "left-road")
        elif beyond < -0.3 * course.half_width and not fallen:
            progress.off_road = False
        is_lost = (fallen or beyond > 2 * body.width) and progress.obstacle is None
        progress.lost_seconds = progress.lost_seconds + dt if is_lost else 0.0
        if progress.tries >= _TRIES or progress.lost_seconds > _LOST_SECONDS:
            self._put_back(others)

    def _put_back(self, others: Sequence[Other]) -> None:
        """At the next station that has room, so that one bad spot does not jam the route."""
        body, course, start = self.body, self.course, self.progress.station
        for station in range(start + 3, start + course.stations):
            if not course.holds(station):
                break
            along = station % course.stations * course.spacing
            if LaneAhead(body, course, self._footing, along, body.length, others).is_clear(0, 1):
                self._report(body, "put-back")
                self.progress.travelled += (station - start) * course.spacing
                self.put(station % course.stations)
                return
        self.progress.tries, self.progress.lost_seconds = 0, 0.0

"""All of a level's cars, stepped together. Play and Test Drive both use it."""

import math
from collections.abc import Callable, Sequence
from functools import cache

from engine_runtime.level import Level
from engine_runtime.level.gameplay.traffic import Car, Traffic
from engine_runtime.play.model_sizes import model_size
from engine_runtime.play.snapshot_fields import load_fields, save_fields
from engine_runtime.records import Json, Point3, decode
from engine_runtime.rng import Rng

from .body import STAND_IN_SIZE, CarBody, Other, Ride, separate
from .checks import car_problem, traffic_problems
from .course import DrivingLine, Lane, lane_offset
from .driver import DriverState
from .footing import CarFooting
from .pilot import Incident, Journey, Pilot
from .vehicle import Controls, Vehicle

_LOOKS_EVERY = 0.1  # Seconds.
_SHIFTS = 3  # Looking in shifts evens out the ticks' cost, while each shares one list of things.


class Fleet:
    def __init__(
        self,
        level: Level,
        traffic: Traffic,
        footing: CarFooting,
        seed: str | float,
        report: Callable[[CarBody, Incident], None],
    ) -> None:
        self.bodies: dict[str, CarBody] = {}
        self.pilots: dict[str, Pilot] = {}
        self.problems = list(traffic_problems(level))
        self.haste = self.grip = 1.0  # What the run's change multiplies.
        self._level, self._traffic, self._footing = level, traffic, footing
        self._seed, self._report, self._clock = seed, report, 0.0
        self._course = cache(lambda lane: DrivingLine(lane, footing))
        for car in traffic.cars:
            self._add(car)
        self._leads = {name: self._lead(pilot.body.car) for name, pilot in self.pilots.items()}

    def tick(
        self,
        dt: float,
        people: Callable[[], Sequence[Other]],
        player: Point3 | None = None,
        driven: tuple[CarBody, Controls] | None = None,
    ) -> None:
        """`driven` is the car that the player is in, and what they are doing to it."""
        bodies, surfaces = list(self.bodies.values()), self._traffic.surfaces
        others: list[Other] | None = None
        before, after = self._clock / _LOOKS_EVERY, (self._clock + dt) / _LOOKS_EVERY
        self._clock += dt
        for index, body in enumerate(bodies):
            pilot = self.pilots.get(body.id)
            if pilot and (pilot.progress.arrived or (driven and driven[0] is body)):
                pilot = None
            turn = index % _SHIFTS / _SHIFTS
            if math.ceil(before - turn) != math.ceil(after - turn):
                if body.vehicle.forward_speed:
                    body.ride.surface = self._footing.surface(*body.position)
                if pilot:
                    if others is None:
                        others = [circle for car in bodies for circle in car.circles()]
                        others += people()
                    pilot.look(max(dt, _LOOKS_EVERY), others, self.haste)
                    self._keep_pace(pilot, player)
            controls = pilot.steer(dt, self.haste) if pilot else None
            if driven and driven[0] is body:
                controls = driven[1]
            if controls is None:
                body.halt(dt, surfaces, self.grip)
            else:
                body.drive(controls, dt, surfaces, self.grip)
        separate(bodies)

    def bring_back(self, body: CarBody) -> None:
        """From a fall out of the level, to where it was authored."""
        x, y, z = body.car.position
        if pilot := self.pilots.get(body.id):
            pilot.put(pilot.course.nearest(x, z))
        else:
            body.put(x, y, z, body.car.rotation_y)

    def hand_back(self, body: CarBody) -> None:
        """Its own driver takes over from wherever the player left it."""
        if pilot := self.pilots.get(body.id):
            pilot.resume(pilot.course.nearest(body.vehicle.x, body.vehicle.z))

    def snapshot(self) -> Json:
        cars = {
            name: {"vehicle": save_fields(body.vehicle), "ride": save_fields(body.ride)}
            for name, body in self.bodies.items()
        }
        pilots = {
            name: {
                "progress": save_fields(pilot.progress),
                "driver": save_fields(pilot.driver.state),
            }
            | {"rng": pilot.rng.state}
            for name, pilot in self.pilots.items()
        }
        return {"clock": self._clock, "cars": cars, "pilots": pilots}

    def restore(self, saved: Json) -> None:
        self._clock = decode(float, saved["clock"], "clock")
        for name, body in self.bodies.items():
            body.vehicle = load_fields(Vehicle, saved["cars"][name]["vehicle"])
            body.ride = load_fields(Ride, saved["cars"][name]["ride"])
        for name, pilot in self.pilots.items():
            own = saved["pilots"][name]
            pilot.progress = progress = load_fields(Journey, own["progress"])
            pilot.driver.state = load_fields(DriverState, own["driver"])
            pilot.rng.state = decode(int, own["rng"], "rng")
            if not (0 <= progress.station < pilot.course.stations and progress.along >= 0):
                raise ValueError

    def _add(self, car: Car) -> None:
        size = model_size(self._level, car.model) or STAND_IN_SIZE
        route = next((route for route in self._level.routes if route.id == car.route), None)
        if route is None:
            self.bodies[car.id] = CarBody(car.id, car, size, self._footing)
            return
        offset = lane_offset(route, self._traffic.keep) if car.lane is None else car.lane
        course = self._course(Lane(route, offset, car.reverse, car.at_end == "turn"))
        first = course.nearest(car.position[0], car.position[2])
        room = course.stations if course.loop else course.stations - first
        count = min(car.count, max(1, int(room * course.spacing / (size[2] * car.scale + 4))))
        if count < car.count:
            cause = f"Its route has room for {count} of its {car.count} cars"
            cure = "Lower Count, or lengthen the route"
            self.problems.append(car_problem(self._level, car, cause, cure))
        for index in range(count):
            name = f"{car.id}/{index + 1}" if car.count > 1 else car.id
            body = self.bodies[name] = CarBody(name, car, size, self._footing)
            rng = Rng.seeded(self._seed, f"car:{name}")
            pilot = self.pilots[name] = Pilot(body, course, self._footing, rng, self._report)
            pilot.put((first + index * room // count) % course.stations)

    def _lead(self, car: Car) -> CarBody | None:
        return self.bodies.get(car.lead or "") or self.bodies.get(f"{car.lead}/1")

    def _keep_pace(self, pilot: Pilot, player: Point3 | None) -> None:
        lead, course = self._leads[pilot.body.id], pilot.course
        band, mark = pilot.body.car.pace_band, lead.position if lead else player
        if band is None:
            return
        if mark is None or lead is pilot.body:
            pilot.progress.pace_gap = band.margin
            return
        theirs = course.nearest(mark[0], mark[2]) * course.spacing
        pilot.progress.pace_gap = course.between(theirs, pilot.progress.along)

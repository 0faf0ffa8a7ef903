"""Test Drive: one car goes once round a route, alone, and notes where it had trouble."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from engine_runtime.level import Level
from engine_runtime.level.gameplay.traffic import Car, Traffic
from engine_runtime.records import Point3

from .body import CarBody
from .fleet import Fleet
from .footing import CarFooting
from .pilot import Incident

_TICK = 1 / 60
_SAME_PLACE = 6.0
_CRAWL = 1.0  # It is given the time that the route takes at this speed, and a minute more.


@dataclass
class Trial:
    """Exhaust `run`, then read the rest."""

    level: Level
    car: Car
    footing: CarFooting
    seconds: float = 0.0
    distance: float = 0.0
    finished: bool = False
    marks: list[tuple[Incident, Point3]] = field(default_factory=list)
    track: list[Point3] = field(default_factory=list)

    def run(self) -> Iterator[float]:
        """Gives the part that is done, after each second of driving."""
        car = replace(self.car, count=1, pace_band=None)
        traffic = replace(self.level.traffic or Traffic(), cars=(car,))
        fleet = Fleet(self.level, traffic, self.footing, "test-drive", self._note)
        pilot = fleet.pilots[car.id]
        course = pilot.course
        if not course.loop:
            pilot.put(0)
        for tick in range(round((course.length / _CRAWL + 60) / _TICK)):
            fleet.tick(_TICK, list)
            self.seconds, self.distance = (tick + 1) * _TICK, pilot.progress.travelled
            if tick % 6 == 0:
                self.track.append(pilot.body.position)
            if pilot.progress.arrived or self.distance >= course.length:
                self.finished = True
                return
            if tick % 60 == 0:
                yield max(0, self.distance / course.length)

    def _note(self, body: CarBody, incident: Incident) -> None:
        earlier = (place for kind, place in self.marks if kind == incident)
        if all(math.dist(place, body.position) > _SAME_PLACE for place in earlier):
            self.marks.append((incident, body.position))

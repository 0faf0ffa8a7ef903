"""Traffic as a part of the game."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping

from engine_runtime.collision.box_rules import Aabb
from engine_runtime.collision.solids import RADIUS
from engine_runtime.level.gameplay.traffic import Traffic
from engine_runtime.play.game_loop.events import EffectsChanged, Respawning
from engine_runtime.play.game_loop.geometry import added
from engine_runtime.play.player.readings import plain, portable
from engine_runtime.play.snapshot_fields import load_fields, save_fields
from engine_runtime.play.state import State
from engine_runtime.play.system import Command, HudLine, Prompt, Readout, System, Value
from engine_runtime.records import Json, decode

from .body import CarBody, Other
from .fleet import Fleet
from .footing import CarFooting
from .pilot import Incident
from .seat import Seat, step_out

_REACH = 2.5  # From a car's nose, for getting in.
_MOVING = 0.5


class Cars(System):
    name = "traffic"

    def __init__(self, state: State, traffic: Traffic) -> None:
        super().__init__(state)
        self._footing = CarFooting(state.solids)
        self.fleet = Fleet(state.level, traffic, self._footing, state.seed, self._note)
        self._seat: Seat | None = None
        self._times_stuck: Counter[str] = Counter()
        for problem in self.fleet.problems:
            state.report(problem)
        state.moving_boxes.append(self._boxes_near)
        state.listen(EffectsChanged, self._take_effects)
        state.listen(Respawning, self._let_go)

    @property
    def driven(self) -> CarBody | None:
        return self.fleet.bodies[self._seat.car] if self._seat else None

    def tick(self, dt: float) -> None:
        state, seat, body = self.state, self._seat, self.driven
        for other in self.fleet.bodies.values() if state.level.mesh_collision else ():
            if other.ride.fall_speed and state.world.is_outside(*other.position):
                self.fleet.bring_back(other)
        if seat and body:
            self.fleet.tick(dt, self._people, body.position, (body, seat.controls(state, dt)))
            seat.carry(state, body, dt)
        else:
            self.fleet.tick(dt, self._people, state.player.position)

    def snapshot(self) -> Json:
        seat = self._seat and save_fields(self._seat)
        return self.fleet.snapshot() | {"seat": seat, "stuck": dict(self._times_stuck)}

    def restore(self, saved: Json) -> None:
        self.fleet.restore(saved)
        self._times_stuck = Counter(decode(dict[str, int], saved["stuck"], "stuck"))
        self._seat = None if saved["seat"] is None else load_fields(Seat, saved["seat"])
        if (self.driven is not None) != (self.state.carrier == self.name):
            raise ValueError

    def commands(self) -> Mapping[str, Command]:
        return {"car.enter": self._enter, "car.leave": self._leave}

    def readings(self) -> Mapping[str, Readout]:
        return {
            "cars": plain(lambda: len(self.fleet.bodies)),
            "driving": plain(lambda: self._seat.car if self._seat else None),
            "car": self._read,
        }

    def prompts(self) -> Iterator[Prompt]:
        if body := self.driven:
            yield Prompt(body.id, "Get out", body.position, math.inf, "car.leave", priority=1)
        elif self.state.carrier is None:
            for body in self._in_reach():
                label, given = f"Drive {self.state.level.name_of(body.id)}", {"id": body.id}
                yield Prompt(body.id, label, body.position, math.inf, "car.enter", given)

    def hud(self) -> Iterator[HudLine]:
        bodies, pilots = self.fleet.bodies.values(), self.fleet.pilots.values()
        if body := self.driven:
            speed, top = abs(body.vehicle.forward_speed), max(1, body.car.vehicle.top_speed)
            yield HudLine("", "Speed", f"{speed * 3.6:.0f} km/h", min(1, speed / top))
        moving = sum(abs(body.vehicle.forward_speed) > _MOVING for body in bodies)
        yield HudLine("Traffic", "Cars", f"{len(bodies)}, {moving} moving", overview=True)
        yield HudLine("Traffic", "Off the road", str(sum(p.progress.off_road for p in pilots)))
        yield HudLine("Traffic", "Times stuck", str(self._times_stuck.total()))

    def _people(self) -> list[Other]:
        state = self.state
        feet = [point for listed in state.people for point in listed()]
        feet += [state.player.position] * (state.carrier is None)
        return [(x, y, z, RADIUS, None) for x, y, z in feet]

    def _boxes_near(self, x: float, z: float, reach: float) -> Iterator[Aabb]:
        for body in self.fleet.bodies.values():
            car, near = body.vehicle, reach + body.length / 2 + body.radius
            if abs(car.x - x) < near and abs(car.z - z) < near:
                half = body.radius * 0.9
                for cx, y, cz, _, _ in body.circles():
                    yield cx - half, y, cz - half, cx + half, y + body.height, cz + half

    def _in_reach(self) -> list[CarBody]:
        """Nearest first."""
        feet = self.state.player.position
        near = [
            body
            for body in self.fleet.bodies.values()
            if body.car.drivable
            and math.dist(feet, body.position) < body.length / 2 + _REACH
            and self.state.can_reach(added(body.position, (0, body.height / 2, 0)))
        ]
        return sorted(near, key=lambda body: math.dist(feet, body.position))

    def _enter(self, given: Json) -> str | None:
        """With `{"id": …}` that car, wherever it is. Otherwise the nearest in reach."""
        state, wanted = self.state, given.get("id") if isinstance(given, dict) else None
        if state.carrier is not None:
            return "not on foot"
        body = self.fleet.bodies.get(str(wanted)) if wanted else next(iter(self._in_reach()), None)
        if body is None or not body.car.drivable:
            return "no car to drive"
        state.carrier = self.name
        self._seat = Seat(body.id, body.vehicle.heading, state.heading, state.pitch)
        self._seat.carry(state, body, 0)
        return None

    def _leave(self, _given: Json) -> str | None:
        body = self.driven
        if body is None:
            return "not in a car"
        step_out(self.state, body, self._footing)
        self._seat = self.state.carrier = self.state.viewpoint = None
        self.fleet.hand_back(body)
        return None

    def _read(self, reading: str) -> Value:
        name, _, part = reading.rpartition(":")
        body = self.fleet.bodies[name]
        car = body.vehicle
        numbers = {"x": car.x, "y": body.ride.y, "z": car.z, "speed": car.forward_speed}
        numbers |= {"heading": math.remainder(car.heading, math.tau)}
        values: dict[str, Value] = {"surface": body.ride.surface, "stuck": self._times_stuck[name]}
        if pilot := self.fleet.pilots.get(name):
            progress = pilot.progress
            numbers |= {"travelled": progress.travelled, "gap": progress.pace_gap}
            numbers |= {"laps": progress.travelled / pilot.course.length}
            values |= {"arrived": progress.arrived, "offRoad": progress.off_road}
        return portable(numbers[part]) if part in numbers else values[part]

    def _note(self, body: CarBody, incident: Incident) -> None:
        if incident == "stuck":
            self._times_stuck[body.id] += 1
        self.state.log(f"car.{incident}", {"id": body.id})

    def _let_go(self, _event: Respawning) -> None:
        self._leave(None)

    def _take_effects(self, event: EffectsChanged) -> None:
        self.fleet.haste, self.fleet.grip = event.effects.traffic_speed, event.effects.grip


def start_traffic(state: State) -> Cars | None:
    traffic = state.level.traffic
    return Cars(state, traffic) if traffic and traffic.cars else None

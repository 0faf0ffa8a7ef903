"""Movers as a part of the game."""

import math
from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from engine_runtime.collision.carried import Carried
from engine_runtime.collision.solids import HEIGHT, RADIUS
from engine_runtime.errors import Problem
from engine_runtime.geometry.placement import model_matrix
from engine_runtime.geometry.tracks import Tracks, chain_of
from engine_runtime.level.gameplay.movers import Mover
from engine_runtime.play.events import PlaySound, SolidsMoved
from engine_runtime.play.player.flight import Flight
from engine_runtime.play.player.readings import plain, portable
from engine_runtime.play.player.underfoot import solid_underfoot
from engine_runtime.play.player.volumes import touches
from engine_runtime.play.state import State
from engine_runtime.play.system import Command, HudLine, Phase, Prompt, Readout, System, Value
from engine_runtime.records import Floats, Json, Point3, decode, encode

from .clock import Clock, advanced, group_rule
from .pushing import push_player

REACH = 1.8  # From the player's chest to the nearest point of a mover's box.
_NEAR = RADIUS + 0.7  # What is further from the player before and after a tick did not touch them.
_SKIN = 0.15  # A switch may be sunk in its wall by this much.


class Movers(System):
    name = "movers"
    phase = Phase.EARLY

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.movers = movers = state.level.movers
        self._numbers = {mover.id: number for number, mover in enumerate(movers)}
        self.carriers = {it: self._numbers[mover.id] for mover in movers for it in mover.members}
        self._tracks, links = Tracks(movers), {mover.id: mover.leader for mover in movers}
        self._leaders = [self._numbers[chain_of(mover.id, links)[-1]] for mover in movers]
        self._groups: dict[int, list[Mover]] = {}  # By its leader's number, as are the next three.
        for mover, leader in zip(movers, self._leaders, strict=True):
            self._groups.setdefault(leader, []).append(mover)
        self._rules = {n: group_rule(movers[n], group) for n, group in self._groups.items()}
        self._clocks = dict.fromkeys(self._groups, Clock())
        self._shifted: dict[int, set[int]] = {leader: set() for leader in self._groups}
        for chain in self._tracks.chains:
            for number in chain:
                self._shifted[self._leaders[number]].add(chain[0])
        volumes = {volume.id: volume for volume in state.level.document.volumes}
        waiting = (it for it in movers if it.start == "volume" and it.volume in volumes)
        self._volumes = [(self._leader_of(it.id), volumes[str(it.volume)]) for it in waiting]
        self._is_prompted = np.array([it.start == "interact" for it in movers])
        all_solids = dict.fromkeys((state.solids, state.world.standing.solids))
        self._solids = [solids.loosen(self.carriers) for solids in all_solids]
        self._shown = self.shown()
        self._floors = state.floors.loosen(self.carriers)
        self._was = self._progress = np.zeros(len(movers))
        self._pose(self._progress)

    def shown(self) -> Carried:
        """The instances that movers carry, at rest."""
        instances, models = self.state.instances, self.state.level.models
        boxes = np.zeros((len(instances), 2, 3))
        for name, rows in instances.rows_by_model().items():
            if dims := models[name].dims:
                matrix = model_matrix(models[name])
                boxes[rows] = np.array(dims.corners) @ matrix[:3, :3].T + matrix[:3, 3]
        return Carried(instances.ids, self.carriers, (instances.positions, instances.bases), boxes)

    def shifts(self, alpha: float = 1.0) -> Floats:
        """By mover, part of the way from the tick before to the last."""
        way = self._progress - self._was
        return self._tracks.shifts(self._progress - way * (1 - alpha) * (np.abs(way) < 0.5))

    def tick(self, dt: float) -> None:
        held, height = self._open_for_volumes(), self.state.player.y
        before, self._was = self._clocks, self._progress
        self._clocks = {
            leader: advanced(clock, self._rules[leader], dt, is_held=leader in held)
            for leader, clock in before.items()
        }
        moved = [n for n, clock in self._clocks.items() if clock.progress != before[n].progress]
        if moved:
            self._move(moved, before)
            self.state.emit(SolidsMoved())
        for leader in moved:
            self._tell(leader, before[leader], self._clocks[leader])
        self.state.carried_up = self.state.player.y - height

    def snapshot(self) -> Json:
        return encode({self.movers[leader].id: clock for leader, clock in self._clocks.items()})

    def restore(self, saved: Json) -> None:
        clocks = decode(dict[str, Clock], saved)
        if len(clocks) != len(self._clocks):
            raise KeyError
        self._clocks = {leader: clocks[self.movers[leader].id] for leader in self._clocks}
        self._was = self._wanted()
        self._pose(self._was)

    def commands(self) -> Mapping[str, Command]:
        ways = {"mover.open": 1, "mover.close": -1, "mover.toggle": 0}
        return {name: partial(self._command, direction) for name, direction in ways.items()}

    def readings(self) -> Mapping[str, Readout]:
        return {"mover": self._read, "riding": plain(self._riding)}

    def prompts(self) -> Iterator[Prompt]:
        if self.state.carrier is not None or not self._is_prompted.any():
            return
        shown, (x, y, z) = self._shown, self.state.player.position
        chest = np.array((x, y + HEIGHT * 0.6, z))
        for row in shown.touching(chest - REACH, chest + REACH).tolist():
            number = int(shown.carriers[row])
            mover, clock = self.movers[number], self._clocks[self._leaders[number]]
            a, b, c = chest.clip(shown.extents[row, :3], -shown.extents[row, 3:]).tolist()
            is_spent = self._rules[self._leaders[number]].once and clock.is_open
            if self._is_prompted[number] and not is_spent and self._reaches(chest, (a, b, c)):
                verb = "Close" if clock.is_open else "Open"
                label = mover.label or f"{verb} {self.state.level.name_of(mover.id)}"
                yield Prompt(mover.id, label, (a, b, c), math.inf, "mover.toggle", {"id": mover.id})

    def hud(self) -> Iterator[HudLine]:
        moving = sum(bool(self._clocks[leader].direction) for leader in self._leaders)
        yield HudLine("World", "Movers", f"{len(self.movers)}, {moving} moving")

    def _leader_of(self, identifier: str) -> int:
        return self._leaders[self._numbers[identifier]]

    def _reaches(self, chest: Floats, point: Point3) -> bool:
        (x, y, z), (a, b, c) = chest.tolist(), (point - chest).tolist()
        far = math.hypot(a, b, c)
        solids = self.state.world.standing.solids
        return far <= REACH and not solids.ray((x, y, z), (a, b, c), far - _SKIN, self.carriers)

    def _open_for_volumes(self) -> set[int]:
        if self.state.carrier == Flight.name:
            return set()
        feet = self.state.player.position
        held = {leader for leader, volume in self._volumes if touches(volume, feet)}
        for leader in sorted(held):
            self._send(leader, 1)
        return held

    def _send(self, leader: int, direction: int) -> None:
        before = self._clocks[leader]
        self._clocks[leader] = before.sent(direction)
        if self._clocks[leader].direction != before.direction:
            self._set_off(leader)

    def _wanted(self) -> Floats:
        return np.array([self._clocks[leader].progress for leader in self._leaders], float)

    def _pose(self, progress: Floats) -> Floats:
        self._progress, shifts = progress, self._tracks.shifts(progress)
        for carried in (*self._solids, self._shown, self._floors):
            if carried.ids:
                carried.move(shifts)
        return shifts

    def _move(self, moved: list[int], before: Mapping[int, Clock]) -> None:
        near = self._near_player()
        self._pose(wanted := self._wanted())
        near |= self._near_player()
        pushing = [leader for leader in moved if not near.isdisjoint(self._shifted[leader])]
        if pushing:
            self._pose(np.where(np.isin(self._leaders, pushing), self._was, wanted))
        for leader in pushing:
            self._push(leader, before[leader], near & self._shifted[leader])

    def _push(self, leader: int, before: Clock, near: set[int]) -> None:
        clock, is_own = self._clocks[leader], np.equal(self._leaders, leader)
        start, way = before.progress, clock.progress - before.progress
        wraps = clock.direction > 0 > way

        def progress(share: float) -> float:
            if share in (0, 1):
                return clock.progress if share else start
            return (start + (way + 1) * share) % 1 if wraps else start + way * share

        def pose(share: float) -> Floats:
            return self._pose(np.where(is_own, progress(share), self._progress))

        jumps = wraps and not self._is_ring(is_own)
        share = push_player(self.state, pose, self.carriers, near, jumps=jumps)
        if share < 1:
            direction = before.direction or clock.direction or (1 if way > 0 else -1)
            self._clocks[leader] = Clock(
                progress=progress(share), direction=direction, is_blocked=True
            )

    def _is_ring(self, is_own: np.typing.NDArray[np.bool_]) -> bool:
        """Whether their last keys are their first."""
        ends = self._tracks.shifts(is_own.astype(float))
        return np.allclose(ends, np.eye(4), atol=0.01)

    def _near_player(self) -> set[int]:
        state = self.state
        if state.carrier is not None or not state.walk.movement.collide_objects:
            return set()
        (x, y, z), solids = state.player.position, self._solids[0]
        low, high = (x - _NEAR, y - _NEAR, z - _NEAR), (x + _NEAR, y + HEIGHT + _NEAR, z + _NEAR)
        return set(solids.carriers[solids.touching(low, high)].tolist())

    def _tell(self, leader: int, before: Clock, clock: Clock) -> None:
        values = {"id": self.movers[leader].id}
        has_wrapped = clock.direction > 0 and clock.progress < before.progress
        if has_wrapped or not before.direction:
            self._set_off(leader)
        if clock.is_blocked and not before.is_blocked:
            self.state.log("mover.blocked", values)
        elif not clock.direction and self._rules[leader].start != "loop":
            self.state.log("mover.opened" if clock.progress else "mover.closed", values)

    def _set_off(self, leader: int) -> None:
        for mover in self._groups[leader]:
            if mover.sound:
                self.state.emit(PlaySound(mover.sound, self._middle(self._numbers[mover.id])))

    def _middle(self, number: int) -> Point3:
        """Of what it carries."""
        if not len(extents := self._shown.extents[self._shown.carriers == number]):
            return self._pivot(number)
        low, high = extents.min(axis=0).reshape(2, 3)
        x, y, z = ((low - high) / 2).tolist()
        return x, y, z

    def _pivot(self, number: int) -> Point3:
        x, y, z, _ = (self.shifts()[number] @ self._tracks.rests[number, :, 3]).tolist()
        return x, y, z

    def _command(self, direction: int, given: Json) -> str | None:
        identifier = given.get("id") if isinstance(given, dict) else None
        if not isinstance(identifier, str) or identifier not in self._numbers:
            cause, ids = (
                "A command names no mover of this level",
                ", ".join(list(self._numbers)[:20]),
            )
            self.state.report(Problem("warning", str(identifier), cause, f"Give an id: {ids}"))
            return 'no such mover: give {"id": …}'
        leader = self._leader_of(identifier)
        clock, rule = self._clocks[leader], self._rules[leader]
        direction = direction or (-1 if clock.is_open else 1)
        if rule.start == "loop":
            return "it loops"
        if rule.once and direction < 0:
            return "it never goes back"
        self._send(leader, direction)
        return None

    def _read(self, reading: str) -> Value:
        identifier, _, part = reading.rpartition(":")
        clock, (x, y, z) = (
            self._clocks[self._leader_of(identifier)],
            self._pivot(self._numbers[identifier]),
        )
        numbers = {"progress": clock.progress, "x": x, "y": y, "z": z}
        flags = {"moving": bool(clock.direction), "open": clock.is_open}
        flags["blocked"] = clock.is_blocked
        return portable(numbers[part]) if part in numbers else flags[part]

    def _riding(self) -> Value:
        under = solid_underfoot(self.state)
        is_carried = under and under.id in self.carriers
        return self.movers[self.carriers[under.id]].id if under and is_carried else None


def start_movers(state: State) -> Movers | None:
    return Movers(state) if state.level.movers else None

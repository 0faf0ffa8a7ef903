"""The player's abilities: the kit that rations them, and what a cast does."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from engine_runtime.level.gameplay.game_loop import Ability, Effects, GameLoop
from engine_runtime.play.events import PlaySound
from engine_runtime.play.snapshot_fields import load_fields, save_fields
from engine_runtime.play.state import State
from engine_runtime.play.system import HudLine
from engine_runtime.play.walking.box_walker import intent
from engine_runtime.records import Json, Point3

from .arena import Arena
from .ballistics import Ballistics, Projectile
from .kit import GroupState, Kit, Resource, SlotState
from .shot import Shot

# Blender's names for the keys. The preferences give the key that fires.
KEYS = {"fire": "", "ability1": "Q", "ability2": "X", "ability3": "V"}
_DASH_SECONDS = 0.2


@dataclass
class _Motion:
    dash_x: float = 0.0  # Metres a second.
    dash_z: float = 0.0
    dash_left: float = 0.0
    held: tuple[str, ...] = ()  # The actions of channelled abilities that were held last tick.


class Abilities:
    def __init__(self, state: State, loop: GameLoop, arena: Arena) -> None:
        self.all = {ability.id: ability for ability in loop.abilities}
        self.energy = Resource(loop.player.energy)
        self.kit = Kit(loop.abilities, loop.groups, self.energy)
        shots = {item.id: Shot(item.shot) for item in loop.abilities if item.shot}
        self.ballistics = Ballistics(shots, arena.scenery, arena)
        self._state, self._arena, self._player = state, arena, loop.player
        self._channelled = [item for item in loop.abilities if item.cast_type == "channel"]
        self._motion = _Motion()

    def start_run(self, effects: Effects) -> None:
        for name, ability in self.all.items():
            cooldown, cost = ability.cooldown_ms, ability.resource_cost
            self.kit.retune(name, cooldown * effects.cooldown, cost * effects.cost)
        self.refill()
        self.ballistics.flights, self._motion = [], _Motion()

    def refill(self, name: str | None = None) -> str | None:
        """One ability's charges, or else all of them and the energy."""
        self.kit.reset(name)
        if name is None:
            self.energy.amount = self._player.energy
        return None if name is None or name in self.all else "unknown-slot"

    def tick(self, dt: float, *, may_cast: bool) -> None:
        state, motion, energy = self._state, self._motion, self.energy
        self.kit.tick(dt)
        energy.amount = min(
            self._player.energy, energy.amount + self._player.energy_per_second * dt
        )
        held = [
            ability for ability in self._channelled if may_cast and ability.action in state.held
        ]
        for ability in held:
            if ability.action in motion.held:  # The first press casts through its command.
                self.cast(ability.id)
        motion.held = tuple(ability.action for ability in held)
        self.ballistics.tick(dt)
        if motion.dash_left > 0:
            self._dash(min(dt, motion.dash_left))

    def cast(self, name: str, *, free: bool = False) -> str | None:
        """Gives the reason if it cannot."""
        if refusal := self.kit.cast(name, math.inf if free else None):
            return refusal
        state, ability = self._state, self.all[name]
        if ability.shot:
            self.ballistics.fire(name, state.eye.position, state.camera.forward)
        if ability.dash:
            ahead, aside = intent(state.held)
            way = state.heading - math.atan2(aside, ahead or 0.0)
            speed = ability.dash / _DASH_SECONDS
            self._motion.dash_x, self._motion.dash_z = math.sin(way) * speed, math.cos(way) * speed
            self._motion.dash_left = _DASH_SECONDS
        self._arena.heal(ability.heal)
        if ability.sound:
            state.emit(PlaySound(ability.sound))
        return None

    def press(self, action: str) -> str | None:
        """Casts the first ability of that action that is ready."""
        bound = [name for name, ability in self.all.items() if ability.action == action]
        return self.cast(next((name for name in bound if not self.kit.refusal(name)), bound[0]))

    def arc(self) -> tuple[Ability, list[Point3]] | None:
        """The flight of the first ability that is ready to be lobbed."""
        state = self._state
        for name, shot in self.ballistics.shots.items():
            if shot.body and shot.body.gravity and not self.kit.refusal(name):
                points = self.ballistics.arc(name, state.eye.position, state.camera.forward)
                return self.all[name], points
        return None

    def hud(self) -> Iterator[HudLine]:
        if any(slot.resource_cost for slot in self.kit.slots.values()):
            energy = self.energy.amount
            yield HudLine("", "Energy", f"{energy:.0f}", energy / (self._player.energy or 1))
        for name, ability in self.all.items():
            view = self.kit.view(name)
            waiting = f"{math.ceil(view.cooldown_remaining_ms / 100) / 10:.1f} s"
            words = {"just-cast": "Cast", "cooldown": waiting, "no-resource": "No energy"}
            count = f" {view.charges:g}/{view.charges_max:g}" if view.charges_max > 1 else ""
            label = f"{name} ({KEYS[ability.action] or 'Fire'})"
            status = words.get(view.state, "Ready") + count
            yield HudLine("", label, status, 1 - view.cooldown_fraction)

    def snapshot(self) -> Json:
        return {
            "energy": save_fields(self.energy),
            "motion": save_fields(self._motion),
            "slots": list(map(save_fields, self.kit.slots.values())),
            "groups": list(map(save_fields, self.kit.groups.values())),
            "flights": list(map(save_fields, self.ballistics.flights)),
        }

    def restore(self, saved: Json) -> None:
        slots = [load_fields(SlotState, slot, largest=1e12) for slot in saved["slots"]]
        groups = [load_fields(GroupState, group, largest=1e12) for group in saved["groups"]]
        flights = [load_fields(Projectile, flight) for flight in saved["flights"]]
        is_known = all(flight.ability in self.ballistics.shots for flight in flights)
        if not (is_known and self.kit.restore(slots, groups)):
            raise ValueError
        self.energy.amount = load_fields(Resource, saved["energy"]).amount
        self.ballistics.flights, self._motion = flights, load_fields(_Motion, saved["motion"])

    def _dash(self, dt: float) -> None:
        state, motion = self._state, self._motion
        motion.dash_left -= dt
        if state.carrier is None:
            state.controller.shove(state.player, state.walk, motion.dash_x * dt, motion.dash_z * dt)

"""The game loop as a part of the game: runs begin and end here."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

from engine_runtime.collision.solids import RADIUS
from engine_runtime.ground.ground import Ground
from engine_runtime.level.gameplay.game_loop import (
    Bank,
    Change,
    Drop,
    Effects,
    GameLoop,
    Hazard,
    Pickup,
    Placed,
)
from engine_runtime.level.player import LARGEST, Player
from engine_runtime.play.events import PlaySound, VolumeEntered
from engine_runtime.play.player.flight import Flight
from engine_runtime.play.player.volumes import touches
from engine_runtime.play.snapshot_fields import load_fields, save_fields
from engine_runtime.play.state import State
from engine_runtime.play.system import Action, Command, HudLine, Phase, Readout, System
from engine_runtime.records import Json, Point3, decode

from .abilities import KEYS, Abilities
from .arena import PLAYER, Arena
from .checks import Mended
from .death import Death
from .events import EffectsChanged, Respawning
from .geometry import added, between, scaled
from .pickups import Loot, Pickups
from .report import hud_lines, loop_readings
from .runs import RunEnd, RunLoop, RunState

_CHOICE_KEYS = ("ONE", "TWO", "THREE", "FOUR")
_PULSE = 0.5  # Seconds between a hazard's blows.
_CAR_GIRTH = 1.0


@dataclass
class Ending:
    """How the last run ended, and when."""

    outcome: RunEnd
    amount: float
    at: float


class GameLoopSystem(System):
    name = "loop"
    phase = Phase.GAME

    def __init__(self, state: State, authored: GameLoop) -> None:
        super().__init__(state)
        mended = Mended(state.level, authored)
        for problem in mended.problems:
            state.report(problem)
        self.settings = loop = replace(
            mended.loop,
            pickups=_unburied(mended.loop.pickups, state.ground),
            targets=_unburied(mended.loop.targets, state.ground),
        )
        self.runs = self._new_runs()
        self.pickups = Pickups(loop.pickups)
        self.arena = Arena(state, loop, self._after_death)
        self.abilities = Abilities(state, loop, self.arena)
        self.items: Counter[str] = Counter()  # Collected in this run.
        self.ending: Ending | None = None
        self.volumes = {volume.id: volume for volume in state.level.document.volumes}
        self._next_pulse = 0.0
        state.listen(VolumeEntered, self._entered)
        if loop.targets:
            state.moving_boxes.append(self.arena.boxes_near)
        self.runs.choose(None)  # The first run is the level as it was authored.
        self._begin()

    @property
    def offered(self) -> list[Change]:
        """What the player must choose from before the next run."""
        is_choice = not self.runs.is_open and self.settings.choices > 1
        return self.runs.present(self.settings.choices) if is_choice else []

    def applies(self, part: Bank | Hazard) -> bool:
        return part.only_in in (None, self.runs.state.change_id)

    def tick(self, dt: float) -> None:
        state = self.state
        if not self.runs.is_open and not self.offered:
            self._choose(None)
        self.abilities.tick(dt, may_cast=self.runs.is_open)
        if self.runs.is_open and state.carrier != Flight.name:
            girth = _CAR_GIRTH if state.carrier else RADIUS
            for found in self.pickups.collect(state.player.position, girth, state.can_reach):
                self._take(found)
            self._suffer_hazards(dt)
            self.arena.tick(dt)
        if self.arena.health <= 0:
            self._lose(None)

    def snapshot(self) -> Json:
        return {
            "runs": save_fields(self.runs.state),
            "ending": self.ending and save_fields(self.ending),
            "items": dict(self.items),
            "nextPulse": self._next_pulse,
            "pickups": self.pickups.snapshot(),
            "arena": self.arena.snapshot(),
            "abilities": self.abilities.snapshot(),
        }

    def restore(self, saved: Json) -> None:
        self.runs = self._new_runs()  # The save brings its own seed.
        self.runs.restore(load_fields(RunState, saved["runs"], largest=1e30))
        ending = saved["ending"]
        self.ending = None if ending is None else load_fields(Ending, ending, largest=1e30)
        self.items = Counter(decode(dict[str, int], saved["items"], "items"))
        self._next_pulse = decode(float, saved["nextPulse"], "nextPulse")
        self._apply_effects()
        self.pickups.restore(saved["pickups"])
        self.arena.restore(saved["arena"])
        self.abilities.restore(saved["abilities"])

    def actions(self) -> list[Action]:
        loop = self.settings
        keys = _CHOICE_KEYS[: loop.choices] if loop.changes and loop.choices > 1 else ()
        choices = [Action(f"choice{index + 1}", key) for index, key in enumerate(keys)]
        return [
            Action(item.action, KEYS[item.action], item.id) for item in loop.abilities
        ] + choices

    def commands(self) -> Mapping[str, Command]:
        commands: dict[str, Command] = {
            "run.bank": lambda _given: self._settle("banked"),
            "run.lose": self._lose,
            "run.choose": self._choose,
            "player.heal": lambda _given: self.arena.heal(self.settings.player.health),
            "ability.refill": lambda given: self.abilities.refill(_id(given) if given else None),
            "ability.cast": self._cast,
        }
        for ability in self.settings.abilities:
            commands[ability.action] = partial(self._press, ability.action)
        for index in range(len(_CHOICE_KEYS)):
            commands[f"choice{index + 1}"] = partial(self._choose_offered, index)
        return commands

    def readings(self) -> Mapping[str, Readout]:
        return loop_readings(self)

    def hud(self) -> Iterator[HudLine]:
        return hud_lines(self)

    def _new_runs(self) -> RunLoop[Change]:
        seed = self.settings.seed
        return RunLoop(self.state.seed if seed is None else seed, self.settings.changes)

    def _unless_choosing(self) -> str | None:
        return None if self.runs.is_open else "no run is open"

    def _cast(self, given: Json) -> str | None:
        free = isinstance(given, dict) and given.get("free") is True
        return self._unless_choosing() or self.abilities.cast(_id(given), free=free)

    def _press(self, action: str, _given: Json) -> str | None:
        return self._unless_choosing() or self.abilities.press(action)

    def _choose_offered(self, index: int, _given: Json) -> str | None:
        offered = self.offered
        return self._choose({"id": offered[index].id}) if index < len(offered) else "not offered"

    def _choose(self, given: Json) -> str | None:
        """Start the next run with `{"id": …}`, offered or not, or else with the seeded draw."""
        if self.runs.is_open:
            return "a run is open"
        if given is None:
            self.runs.start()
        elif not self.runs.choose(_id(given)):
            return "unknown change"
        self._begin()
        run = self.runs.state
        self.state.log("run.started", {"run": run.run, "change": run.change_id})
        return None

    def _begin(self) -> None:
        self._apply_effects()
        self.items.clear()
        self.pickups.lay_out(self.runs.state.change_id)
        self.arena.lay_out(self.runs.state.change_id)
        self.abilities.start_run(self.arena.effects)

    def _apply_effects(self) -> None:
        change = self.runs.offer().change if self.runs.is_open else None
        effects = self.arena.effects = change.value if change else Effects()
        self.state.walk = _walking(self.state.level.player, effects)
        self.state.emit(EffectsChanged(effects))

    def _settle(self, outcome: RunEnd, multiplier: float = 1.0) -> str | None:
        if not self.runs.is_open:
            return self._unless_choosing()
        result = self.runs.settle(outcome, multiplier * self.arena.effects.bank)
        self.ending = Ending(outcome, result.banked + result.lost, self.state.seconds)
        self.state.log(f"run.{outcome}", {"run": self.runs.state.run, "amount": self.ending.amount})
        self.abilities.ballistics.flights = []
        self._apply_effects()
        return None

    def _lose(self, _given: Json) -> None:
        self.state.log("entity.died", {"id": PLAYER, "kind": PLAYER})
        self._settle("lost")
        self.arena.heal(self.settings.player.health)
        self.state.emit(Respawning())
        self.state.respawn()

    def _entered(self, event: VolumeEntered) -> None:
        for bank in self.settings.banks:
            if bank.volume == event.volume.id and self.applies(bank) and self.runs.state.haul:
                self._sound(bank.sound)
                self._settle("banked", bank.multiplier)
        for hazard in self.settings.hazards:
            if hazard.volume == event.volume.id and self.applies(hazard) and not hazard.damage:
                self._sound(hazard.sound)
                self._lose(None)

    def _suffer_hazards(self, dt: float) -> None:
        self._next_pulse = max(0.0, self._next_pulse - dt)
        if self._next_pulse > 1e-9:
            return
        for hazard in self.settings.hazards:
            volume, feet = self.volumes[hazard.volume], self.state.player.position
            if hazard.damage and self.applies(hazard) and touches(volume, feet):
                self._sound(hazard.sound)
                self.arena.hurt_player(hazard.damage, _PULSE, hazard.volume)
                self._next_pulse = _PULSE

    def _take(self, found: Pickup | Loot) -> None:
        if isinstance(found, Pickup):
            self._sound(found.sound)
            self._gain(found.id, found.worth)
        else:
            self.items[found.item] += found.count
            self._gain(found.item, found.worth)

    def _gain(self, source: str, worth: float) -> None:
        haul = self.runs.carry(worth * self.arena.effects.pickup_worth)
        self.state.log("run.carried", {"id": source, "haul": haul})

    def _after_death(self, death: Death[Drop]) -> None:
        for drop in death.granted:
            if drop.item:
                self.items[drop.item] += drop.count
            self._gain(drop.item or "currency", drop.worth * drop.count)
        for drop, landing in death.spawned:
            point = self._short_of_walls(death.position, landing)
            # The rule lands it level with the target's feet, which a slope may bury.
            y = max(point[1], self.arena.scenery.floor_under(added(point, (0, 0.5, 0)))[1])
            worth, spot = drop.worth * drop.count, (point[0], y, point[2])
            self.pickups.drop(Loot(drop.item or "", drop.count, worth, drop.model, spot))
        if death.command:
            self.commands()[death.command.name](death.command.args)

    def _short_of_walls(self, start: Point3, landing: Point3) -> Point3:
        """Loot in a wall of triangles, or behind one, could not be collected."""
        state, origin = self.state, added(start, (0, 0.5, 0))
        way, far = between(origin, (landing[0], origin[1], landing[2]))
        wall = state.level.mesh_collision and state.world.standing.solids.ray(origin, way, far)
        if not wall:
            return landing
        x, _, z = added(origin, scaled(way, max(0, wall.distance - RADIUS)))
        return x, landing[1], z

    def _sound(self, sound: str | None) -> None:
        if sound:
            self.state.emit(PlaySound(sound))


def _id(given: Json) -> str:
    return str(given.get("id")) if isinstance(given, dict) else ""


def _unburied[P: Placed](things: tuple[P, ...], ground: Ground) -> tuple[P, ...]:
    """The ground may have been raised since they were placed."""
    spots = (thing.position for thing in things)
    lifted = ((x, max(y, ground.height_under(x, y, z)), z) for x, y, z in spots)
    return tuple(replace(thing, position=spot) for thing, spot in zip(things, lifted, strict=True))


def _walking(player: Player, effects: Effects) -> Player:
    def times(value: float, factor: float) -> float:
        return max(-LARGEST, min(LARGEST, value * factor))

    physics = replace(
        player.physics,
        gravity=times(player.physics.gravity, effects.gravity),
        jump_velocity=times(player.physics.jump_velocity, effects.jump),
    )
    return replace(player, walk_speed=times(player.walk_speed, effects.walk_speed), physics=physics)


def start_game_loop(state: State) -> GameLoopSystem | None:
    return GameLoopSystem(state, state.level.game_loop) if state.level.game_loop else None

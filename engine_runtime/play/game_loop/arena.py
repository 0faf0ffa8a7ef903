"""Who can be hurt: the targets and the player. Shots and blasts land here."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from engine_runtime.collision.box_rules import Aabb
from engine_runtime.collision.solids import HEIGHT, RADIUS
from engine_runtime.javascript import round_half_up
from engine_runtime.level import Level
from engine_runtime.level.gameplay.combat import Defence, Reason
from engine_runtime.level.gameplay.game_loop import Drop, Effects, GameLoop, Target
from engine_runtime.level.gameplay.shots import Damage, Splash
from engine_runtime.play.events import PlaySound
from engine_runtime.play.model_sizes import model_size
from engine_runtime.play.snapshot_fields import load_fields, save_fields
from engine_runtime.play.state import State
from engine_runtime.records import Json, Point3, decode

from .damage import DamageRules, ZoneHit
from .death import Death, Deaths
from .geometry import Cylinder, Scenery, between
from .shot import Shot

PLAYER = "player"
STAND_IN_SIZE = (0.9, 1.8, 0.9)
_MOST_FLASHES = 64


@dataclass
class Life:
    health: float
    down_for: float = 0.0


@dataclass(frozen=True)
class Flash:
    """Something to draw for a moment. No rule reads it, so it is in no snapshot."""

    kind: Literal["streak", "burst", "hit"]
    at: float  # Game time.
    point: Point3
    end: Point3 = (0.0, 0.0, 0.0)  # Of a streak.
    size: float = 0.0  # A burst's radius, or a hit's damage.
    crit: bool = False


def target_shape(level: Level, target: Target) -> Cylinder:
    width, height, depth = model_size(level, target.model) or STAND_IN_SIZE
    radius, height = max(width, depth) / 2 * target.scale, height * target.scale
    return Cylinder(target.id, target.position, radius, max(0.01, height))


class Arena:
    def __init__(self, state: State, loop: GameLoop, died: Callable[[Death[Drop]], None]) -> None:
        self.targets = {target.id: target for target in loop.targets}
        self.shapes = {target.id: target_shape(state.level, target) for target in loop.targets}
        self.scenery = Scenery(state.solids)
        self.lives: dict[str, Life] = {}  # Of the targets that are in this run.
        self.health = loop.player.health
        self.effects = Effects()
        self.flashes: list[Flash] = []
        self._state, self._loop, self._died = state, loop, died
        self._rules = DamageRules(loop.damage, loop.zones)
        self._tables = {table.id: table.drops for table in loop.loot}
        self._deaths = Deaths(self.targets, self._roll, state.rng)
        self._mines = [target for target in loop.targets if target.blast]
        self._blasts: list[Target] = []  # Still to go off in this chain.

    def lay_out(self, change: str | None) -> None:
        self.health, self.lives = self._loop.player.health, {}
        for target in self.targets.values():
            self._deaths.revive(target.id)
            if target.only_in in (None, change):
                self.lives[target.id] = Life(self.full_health(target))

    def full_health(self, target: Target) -> float:
        return max(0.001, target.health * self.effects.target_health)

    def is_standing(self, name: str) -> bool:
        return name in self.lives and name not in self._deaths.dead

    def standing(self) -> list[Cylinder]:
        return [self.shapes[name] for name in self.lives if name not in self._deaths.dead]

    def boxes_near(self, x: float, z: float, reach: float) -> Iterator[Aabb]:
        for _, (cx, y, cz), radius, height in self.standing():
            if abs(cx - x) < reach + radius and abs(cz - z) < reach + radius:
                half = radius * 0.8
                yield cx - half, y, cz - half, cx + half, y + height, cz + half

    def tick(self, dt: float) -> None:
        for name in sorted(self._deaths.dead):
            life, target = self.lives[name], self.targets[name]
            if target.respawn_seconds is not None:
                life.down_for += dt
                if life.down_for >= target.respawn_seconds and self._deaths.revive(name):
                    self.lives[name] = Life(self.full_health(target))
        feet = self._state.player.position
        for mine in self._mines:
            is_near = mine.blast and math.dist(feet, mine.position) < mine.blast.trigger_radius
            if is_near and self.is_standing(mine.id) and self._state.can_reach(mine.position):
                self._kill(mine, "self")

    def strike(self, victim: Cylinder, shot: Shot, scale: float, point: Point3) -> None:
        if damage := shot.contact.damage:
            zone = self._rules.zone_at(max(0, (point[1] - victim.foot[1]) / victim.height))
            rolled = self._rules.roll_zone(zone, self._state.rng)
            self._hurt(victim.id, damage, scale * self.effects.damage_dealt, PLAYER, rolled)

    def burst(self, shot: Shot, scale: float, point: Point3, spared: str | None) -> None:
        damage, splash = shot.contact.damage, shot.contact.splash
        if damage and splash:
            self._splash(damage, splash, scale * self.effects.damage_dealt, point, PLAYER, spared)

    def streak(self, start: Point3, end: Point3) -> None:
        self._flash(Flash("streak", self._state.seconds, start, end))

    def hurt_player(self, damage: Damage, scale: float, source: str) -> None:
        amount = self._amount(self._loop.player.defence, damage, scale * self.effects.damage_taken)
        self.health = max(0.0, self.health - amount)
        self._log_damage(PLAYER, source, amount, self.health)

    def heal(self, amount: float) -> None:
        self.health = min(self._loop.player.health, self.health + amount)

    def snapshot(self) -> Json:
        lives = {name: save_fields(life) for name, life in self.lives.items()}
        return {"health": self.health, "lives": lives, "dead": sorted(self._deaths.dead)}

    def restore(self, saved: Json) -> None:
        self.health, self.flashes = decode(float, saved["health"], "health"), []
        names = [name for name in self.targets if name in saved["lives"]]
        self.lives = {name: load_fields(Life, saved["lives"][name], largest=1e12) for name in names}
        self._deaths.dead = {name for name in names if name in saved["dead"]}

    def _splash(
        self, damage: Damage, splash: Splash, scale: float, at: Point3, by: str, spared: str | None
    ) -> None:
        self._flash(Flash("burst", self._state.seconds, at, size=splash.radius))
        player = Cylinder(PLAYER, self._state.player.position, RADIUS, HEIGHT)
        for victim in [*self.standing(), player]:
            distance = victim.distance_to(at)
            if distance >= splash.radius or victim.id == spared:
                continue
            if self.scenery.solids.ray(at, *between(at, victim.middle)):
                continue
            part = 1 - distance / splash.radius if splash.falloff == "linear" else 1
            if victim is player:
                self.hurt_player(damage, scale * splash.damage_scale * part, by)
            else:
                self._hurt(victim.id, damage, scale * splash.damage_scale * part, by)

    def _amount(
        self, defence: Defence, damage: Damage, scale: float, zone: ZoneHit | None = None
    ) -> float:
        zone = zone or self._rules.zone(None, crit=False)
        return max(0.0, self._rules.hit(defence, damage.type, damage.base * scale, zone).damage)

    def _hurt(
        self, name: str, damage: Damage, scale: float, by: str, zone: ZoneHit | None = None
    ) -> None:
        if not self.is_standing(name):
            return
        target, life = self.targets[name], self.lives[name]
        amount = self._amount(target.defence, damage, scale, zone)
        life.health = max(0.0, life.health - amount)
        self._log_damage(name, by, amount, life.health)
        crit = bool(zone and zone.crit)
        self._flash(
            Flash("hit", self._state.seconds, self.shapes[name].middle, size=amount, crit=crit)
        )
        if life.health <= 0:
            self._kill(target, "player_kill" if by == PLAYER else "environment")

    def _kill(self, target: Target, reason: Reason) -> None:
        death = self._deaths.die(target.id, reason, target.position, target.on_death)
        if isinstance(death, str):
            return
        self.lives[target.id].health = 0.0
        self._state.log("entity.died", {"id": target.id, "kind": "target"})
        if target.sound:
            self._state.emit(PlaySound(target.sound, target.position))
        self._died(death)
        self._blasts.append(target)
        if len(self._blasts) > 1:
            return  # A queue rather than recursion, since a chain of barrels can be long.
        while self._blasts:
            source = self._blasts[0]
            if blast := source.blast:
                middle = self.shapes[source.id].middle
                self._splash(blast.damage, Splash(radius=blast.radius), 1, middle, source.id, None)
            del self._blasts[0]

    def _roll(self, table: str) -> list[Drop]:
        draw = self._state.rng
        return [drop for drop in self._tables[table] if drop.chance >= 1 or draw() < drop.chance]

    def _log_damage(self, victim: str, source: str, amount: float, left: float) -> None:
        amounts = (round_half_up(value * 100) / 100 for value in (min(amount, 1e15), left))
        values = dict(
            zip(("to", "from", "amount", "remaining"), (victim, source, *amounts), strict=True)
        )
        self._state.log("combat.damage", values | ({"lethal": True} if left <= 0 else {}))

    def _flash(self, flash: Flash) -> None:
        self.flashes = [*self.flashes[1 - _MOST_FLASHES :], flash]

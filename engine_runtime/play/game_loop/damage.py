"""The engine's damage formula: hit zones, critical hits, resistances and armour."""

import math
from typing import NamedTuple

from engine_runtime.errors import InputError
from engine_runtime.level.gameplay.combat import DamageTable, Defence, HitZones
from engine_runtime.rng import Draw


class ZoneHit(NamedTuple):
    zone: str
    crit: bool
    multiplier: float
    roll: float | None
    fallback: bool


class Hit(NamedTuple):
    zone: ZoneHit
    multiplier: float
    armor: float
    mitigation: float
    damage: float


class TimeToKill(NamedTuple):
    damage_per_shot: float
    shots: float
    seconds: float
    interval_seconds: float


class DamageRules:
    def __init__(self, table: DamageTable, zones: HitZones) -> None:
        self._table, self._zones = table, zones
        self._types = {kind.id: kind for kind in table.types}
        self._by_name = {zone.id: zone for zone in zones.zones}

    def zone_at(self, height: float) -> str | None:
        """The zone that starts highest below this part of a target's height."""
        below = [zone for zone in self._zones.zones if zone.above <= height]
        return max(below, key=lambda zone: zone.above).id if below else None

    def roll_zone(self, name: str | None, draw: Draw) -> ZoneHit:
        found = self.zone(name, crit=False)
        own = 0.0 if found.fallback else self._by_name[found.zone].crit_chance
        chance = self._zones.crit_chance + own
        if chance <= 0:
            return found
        roll = draw()
        return self.zone(name, crit=roll < chance)._replace(roll=roll)

    def zone(self, name: str | None, *, crit: bool) -> ZoneHit:
        fallback = name is not None and name not in self._by_name
        zone = self._by_name[self._zones.default_zone if name is None or fallback else name]
        multiplier = zone.multiplier
        if crit:
            own = zone.crit_multiplier
            multiplier = self._zones.crit_multiplier if own is None else own
        return ZoneHit(zone.id, crit, multiplier, None, fallback)

    def hit(self, target: Defence, type_id: str, base: float, zone: ZoneHit) -> Hit:
        kind = self._types.get(type_id)
        if kind is None:
            raise InputError(type_id, "There is no such damage type", "Add it to the table")
        multiplier = kind.vs.get(target.resistance, self._table.default_multiplier)
        armor, curve = max(0, target.armor), self._table.armor
        mitigation = 0.0
        if not kind.bypass_armor:
            most = max(0, min(1, curve.max_mitigation))
            mitigation = min(most, armor / (armor + max(1e-6, curve.half_value)))
        damage = base * zone.multiplier * (multiplier * (1 - mitigation))
        return Hit(zone, multiplier, armor, mitigation, damage)


def time_to_kill(damage: float, health: float, interval: float) -> TimeToKill:
    interval = max(0, interval)
    if not damage > 0:
        return TimeToKill(damage, math.inf, math.inf, interval)
    shots = math.ceil(max(0, health) / damage - 1e-9)
    return TimeToKill(damage, shots, max(0, shots - 1) * interval, interval)

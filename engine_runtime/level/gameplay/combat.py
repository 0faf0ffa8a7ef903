"""Abilities, damage and what a death leaves behind, in the engine's own shapes."""

import math
from dataclasses import field
from typing import Literal

from engine_runtime.errors import InputError
from engine_runtime.records import Json, Record
from engine_runtime.records.validation import require_range, require_unique

type Reason = Literal["player_kill", "environment", "self"]


class Slot(Record):
    id: str
    cooldown_ms: float
    charges_max: float = 1.0
    resource_cost: float = 0.0
    cast_type: str = "instant"
    flash_ms: float = 220.0
    groups: tuple[str, ...] = ()


class CooldownGroup(Record):
    """Casting one of a group's abilities blocks them all for a while."""

    id: str
    cooldown_ms: float


class DamageType(Record):
    id: str
    vs: dict[str, float] = field(default_factory=dict)  # A multiplier by resistance.
    bypass_armor: bool = False

    def __post_init__(self) -> None:
        for resistance, multiplier in self.vs.items():
            if not 0 <= multiplier < math.inf:
                raise InputError(f"vs.{resistance}", "This is no multiplier", "Write 0 or more")


class ArmorCurve(Record):
    half_value: float = 100.0
    max_mitigation: float = 0.9


class DamageTable(Record):
    types: tuple[DamageType, ...] = ()
    default_multiplier: float = 1.0
    armor: ArmorCurve = ArmorCurve()

    def __post_init__(self) -> None:
        require_unique("types", (kind.id for kind in self.types))
        require_range(self, 0, math.inf, "default_multiplier")


class HitZone(Record):
    """`above` is Fieldwalk's own: the part of a target's height at which the zone starts."""

    id: str
    multiplier: float = 1.0
    crit_chance: float = 0.0
    crit_multiplier: float | None = None
    above: float = 0.0


class HitZones(Record):
    zones: tuple[HitZone, ...]
    default_zone: str
    crit_chance: float = 0.0
    crit_multiplier: float = 2.0

    def __post_init__(self) -> None:
        require_unique("zones", (zone.id for zone in self.zones))
        if all(zone.id != self.default_zone for zone in self.zones):
            cause = f'There is no hit zone "{self.default_zone}"'
            raise InputError("defaultZone", cause, "Choose one of the zones")


class Defence(Record):
    resistance: str = ""
    armor: float = 0.0


class When(Record):
    reason: Literal["any", "player_kill", "environment", "self"]


class DropRule(Record):
    table: str
    when: When | None = None


class CommandRule(Record):
    name: str
    args: Json = None
    when: When | None = None


class DropScatter(Record):
    radius: float
    min_radius: float = 0.0
    height: float = 0.0


class OnDeath(Record):
    drops: str | tuple[DropRule, ...] = ()
    command: str | CommandRule | None = None
    drop_mode: Literal["grant", "world"] = "grant"
    scatter: DropScatter = DropScatter(radius=1.5, min_radius=0.4)

    @property
    def drop_rules(self) -> tuple[DropRule, ...]:
        return (DropRule(table=self.drops),) if isinstance(self.drops, str) else self.drops

    @property
    def command_rule(self) -> CommandRule | None:
        return CommandRule(name=self.command) if isinstance(self.command, str) else self.command

"""What there is to collect, bank, dodge and shoot, and how one run differs from the last."""

from typing import Literal

from engine_runtime.errors import InputError
from engine_runtime.records import Point3, Record
from engine_runtime.records.validation import require_in_world, require_range, require_unique

from .combat import CooldownGroup, DamageTable, Defence, HitZone, HitZones, OnDeath, Slot
from .shots import Body, Damage, ShotSpec

MOST = 1e9  # Of any amount, so that sums stay exact and finite.


class Effects(Record):
    """What a change multiplies for the length of a run."""

    walk_speed: float = 1.0
    jump: float = 1.0
    gravity: float = 1.0
    pickup_worth: float = 1.0
    bank: float = 1.0
    damage_dealt: float = 1.0
    damage_taken: float = 1.0
    target_health: float = 1.0
    cooldown: float = 1.0
    cost: float = 1.0
    traffic_speed: float = 1.0
    grip: float = 1.0

    def __post_init__(self) -> None:
        require_range(self, 0, 100, *(name for name in vars(self) if name != "extra"))


class Change(Record):
    """Its id is what the player is shown. It is offered once `after` runs are over."""

    id: str
    value: Effects = Effects()
    weight: float = 1.0
    after: int = 0


class Placed(Record):
    """Without a model, a stand-in is drawn. With `only_in`, it exists only under that change."""

    id: str
    position: Point3
    rotation_y: float = 0.0
    model: str | None = None
    scale: float = 1.0
    only_in: str | None = None
    sound: str | None = None

    def __post_init__(self) -> None:
        require_in_world("position", self.position)
        require_range(self, 0.001, 1000, "scale")


class Pickup(Placed):
    worth: float = 10.0
    radius: float = 1.2

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range(self, 0, MOST, "worth", "radius")


class Blast(Record):
    """Goes off when its target dies, which a player within `trigger_radius` makes it do."""

    damage: Damage
    radius: float = 5.0
    trigger_radius: float = 0.0

    def __post_init__(self) -> None:
        require_range(self, 0, 1000, "radius", "trigger_radius")


class Target(Placed):
    """It is hit as the upright cylinder that fits its model."""

    health: float = 60.0
    defence: Defence = Defence()
    on_death: OnDeath = OnDeath()
    respawn_seconds: float | None = None  # Absent, it stays down until the next run.
    blast: Blast | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range(self, 0.001, MOST, "health")


class Bank(Record):
    volume: str  # One of the document's.
    multiplier: float = 1.0
    only_in: str | None = None
    sound: str | None = None

    def __post_init__(self) -> None:
        require_range(self, 0, 1000, "multiplier")


class Hazard(Record):
    volume: str
    damage: Damage | None = None  # Each second. Without it, entering ends the run.
    only_in: str | None = None
    sound: str | None = None


class Drop(Record):
    """A row of a loot table. With no item it is currency, which goes straight to the haul."""

    item: str | None = None
    count: int = 1
    worth: float = 10.0  # Of each.
    chance: float = 1.0
    model: str | None = None

    def __post_init__(self) -> None:
        require_range(self, 0, MOST, "count", "worth")


class LootTable(Record):
    id: str
    drops: tuple[Drop, ...] = ()


class Ability(Slot):
    """A slot and what casting it does. One whose cast type is `channel` repeats while held."""

    action: Literal["fire", "ability1", "ability2", "ability3"] = "fire"
    shot: ShotSpec | None = None
    dash: float = 0.0  # Metres.
    heal: float = 0.0
    sound: str | None = None

    def __post_init__(self) -> None:
        require_range(self, 0, 1000, "dash", "charges_max")
        require_range(self, 0, MOST, "heal", "cooldown_ms", "resource_cost")
        if self.shot and isinstance(body := self.shot.delivery, Body):
            try:
                require_range(body, 0, 1e5, "speed", "gravity", "drag", "radius")
            except InputError as error:
                raise InputError(f"shot.delivery.{error.place}", error.cause, error.cure) from None


class Vitals(Record):
    health: float = 100.0
    defence: Defence = Defence()
    energy: float = 100.0  # The resource that abilities cost.
    energy_per_second: float = 12.0

    def __post_init__(self) -> None:
        require_range(self, 0.001, MOST, "health")
        require_range(self, 0, MOST, "energy", "energy_per_second")


class GameLoop(Record):
    seed: str | float | None = None  # Of the changes offered. Absent, the game's.
    choices: int = 3  # With fewer than two, each run's change is drawn.
    changes: tuple[Change, ...] = ()
    player: Vitals = Vitals()
    pickups: tuple[Pickup, ...] = ()
    banks: tuple[Bank, ...] = ()
    hazards: tuple[Hazard, ...] = ()
    abilities: tuple[Ability, ...] = ()
    groups: tuple[CooldownGroup, ...] = ()
    targets: tuple[Target, ...] = ()
    loot: tuple[LootTable, ...] = ()
    damage: DamageTable = DamageTable()
    zones: HitZones = HitZones(zones=(HitZone(id="Body"),), default_zone="Body")

    def __post_init__(self) -> None:
        require_range(self, 0, 4, "choices")
        for key in ("changes", "pickups", "abilities", "groups", "targets", "loot"):
            require_unique(key, (item.id for item in getattr(self, key)))

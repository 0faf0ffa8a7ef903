"""The settings of damage types, hit zones, armour and what a death leaves behind."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, IntProperty, PointerProperty, StringProperty

from blender_addon.core.properties.makers import fraction, length, number, switch
from blender_addon.core.properties.mirror import OpenMirror
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space, tidy
from engine_runtime.level.gameplay import combat
from engine_runtime.level.gameplay.game_loop import GameLoop
from engine_runtime.play.game_loop.checks import COMMANDS
from engine_runtime.records import Record

from .naming import Named, reference

REFILL = "ability.refill"


def _resistances(_self: Any, context: bpy.types.Context, _typed: str) -> list[str]:
    types = context.scene.fieldwalk_loop.damage.types
    return sorted({row.name for kind in types for row in kind.vs})


class MultiplierProperties(bpy.types.PropertyGroup):
    first_name = "Wood"
    name: StringProperty(
        name="Resistance", description="What a target is made of", search=_resistances
    )
    factor: number("Factor", "Multiplies this type's damage against it", 1)


class DamageTypeProperties(Named, bpy.types.PropertyGroup):
    mirrors, listed_in, first_name = combat.DamageType, "damage.types", "Damage Type"
    own_fields = ("vs",)
    vs: CollectionProperty(type=MultiplierProperties)
    bypass_armor: switch("Bypass Armor", "Armor does not lessen it")

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        return {"vs": {row.name: tidy(row.factor) for row in self.vs}}

    def write_own(self, record: Any, space: Space, restoring: Restoring | None) -> None:
        for name, factor in record.vs.items():
            row = self.vs.add()
            row.name, row.factor = name, factor


class ArmorProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = combat.ArmorCurve
    half_value: number("Halving Armor", "The armor that stops half of the damage", 100, max=1e6)
    max_mitigation: fraction("Most Stopped", "No armor stops more than this part", 0.9)


class DamageTableProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = combat.DamageTable
    types: CollectionProperty(type=DamageTypeProperties)
    active_types: IntProperty(name="Active Damage Type", min=0)
    default_multiplier: number(
        "Unlisted Factor", "Against a resistance that a type does not list", 1
    )
    armor: PointerProperty(type=ArmorProperties)


class HitZoneProperties(Named, bpy.types.PropertyGroup):
    mirrors, listed_in, first_name = combat.HitZone, "zones.zones", "Zone"
    above: fraction("From Height", "The part of a target's height at which the zone starts", 0)
    multiplier: number("Factor", "Multiplies the damage of a hit here", 1)
    crit_chance: number("Critical Chance", "Added to the common chance", 0, min=-1, max=1)
    use_crit_multiplier: switch("Own Critical Factor", "Replace the common critical factor")
    crit_multiplier: number("Critical Factor", "Replaces Factor on a critical hit", 3)


class HitZonesProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = combat.HitZones
    own_fields = ("zones", "default_zone")
    refers = {"default_zone": "zones.zones"}
    zones: CollectionProperty(type=HitZoneProperties)
    active_zones: IntProperty(name="Active Hit Zone", min=0)
    default_zone: reference(
        "Default Zone", "Takes splash and hazards. Leave empty for the first", "zones.zones"
    )
    crit_chance: fraction("Critical Chance", "Of a direct hit in any zone", 0)
    crit_multiplier: number("Critical Factor", "Replaces a zone's factor on a critical hit", 2)

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        zones = tuple(zone.to_record(space) for zone in self.zones) or GameLoop.zones.zones
        default = self.default_zone if self.default_zone in self.zones else zones[0].id
        return {"zones": zones, "default_zone": default}

    def write_own(self, record: Any, space: Space, restoring: Restoring | None) -> None:
        for zone in record.zones:
            self.zones.add().from_record(zone, space)
        self.default_zone = record.default_zone


class DefenceProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = combat.Defence
    armor: number("Armor", "Lessens damage. At first, 100 halves it", 0, max=1e6)
    resistance: StringProperty(
        name="Resistance",
        description="What it is made of, which each damage type may have a factor against",
        search=_resistances,
    )


class Conditional(OpenMirror):
    """A mix-in for a rule that applies to some deaths."""

    own_fields = ("when",)
    when: EnumProperty(
        name="When",
        items=(
            ("ALWAYS", "No Condition", "Any death, but only the player's kills deliver loot"),
            ("PLAYER_KILL", "Player's Kill", "The player's shot or its splash killed it"),
            ("ENVIRONMENT", "Another's Blast", "Another target's blast killed it"),
            ("SELF", "Set Itself Off", "The player came within its trigger radius"),
            ("ANY", "Any Death", "Loot that is dropped in the world falls whatever killed it"),
        ),
    )

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        return {} if self.when == "ALWAYS" else {"when": combat.When(reason=self.when.lower())}

    def write_own(self, record: Any, space: Space, restoring: Restoring | None) -> None:
        self.when = record.when.reason.upper() if record.when else "ALWAYS"


class DropRuleProperties(Conditional, bpy.types.PropertyGroup):
    mirrors = combat.DropRule
    refers = {"table": "loot"}
    table: reference("Loot Table", "The table to roll", "loot")


class CommandProperties(Conditional, bpy.types.PropertyGroup):
    mirrors = combat.CommandRule
    name: StringProperty(
        name="Command",
        description="Bank or lose the haul, heal the player, or refill the abilities",
        default=REFILL,
        search=lambda _self, _context, _typed: COMMANDS,
        search_options={"SORT"},
    )
    refers = {"ability": "abilities"}
    ability: reference("Ability", "The one to refill. Leave empty for all", "abilities")

    def to_record(self, space: Space, reading: Reading | None = None, **given: Any) -> Any:
        record = super().to_record(space, reading, **given)
        is_given = self.ability and self.name == REFILL
        return replace(record, args={"id": self.ability}) if is_given else record

    def from_record(self, record: Any, space: Space, restoring: Restoring | None = None) -> None:
        match record.name, record.args:
            case "ability.refill", {"id": str(ability), **others} if not others:
                self.ability, record = ability, replace(record, args=None)
        super().from_record(record, space, restoring)


class DropScatterProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = combat.DropScatter
    radius: length("Scatter", "The furthest that an item lands from the target", 1.5)
    min_radius: length("At Least", "The nearest that it lands", 0.4)
    height: length("Height", "How far above the target's feet it is left", 0)


class DeathProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = combat.OnDeath
    drops: CollectionProperty(type=DropRuleProperties)
    drop_mode: EnumProperty(
        name="Items",
        items=(
            ("WORLD", "Drop", "They land around it, to be picked up"),
            ("GRANT", "Grant", "They go straight to the haul"),
        ),
        default="WORLD",
    )
    scatter: PointerProperty(type=DropScatterProperties)
    use_command: switch("Command", "Run a command when it dies")
    command: PointerProperty(type=CommandProperties)

    def from_record(self, record: Record, space: Space, restoring: Restoring | None = None) -> None:
        if isinstance(record, combat.OnDeath):  # The engine also has a short form of each.
            record = replace(record, drops=record.drop_rules, command=record.command_rule)
        super().from_record(record, space, restoring)

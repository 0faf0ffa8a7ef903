"""What the scene stores of the game loop: changes, abilities, loot and the player."""

from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, IntProperty, PointerProperty, StringProperty

from blender_addon.audio.library import sound_property
from blender_addon.core.properties.makers import fraction, length, number, seconds, switch
from blender_addon.core.properties.mirror import OpenMirror
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space
from blender_addon.models.choice import ModelChoiceProperties
from engine_runtime.level.gameplay import combat, game_loop
from engine_runtime.play.game_loop.abilities import KEYS
from engine_runtime.rng import seed_text

from .combat import DamageTableProperties, DefenceProperties, HitZonesProperties
from .naming import Named, reference
from .objects import Sounding
from .shots import ShotProperties


def _factor(name: str, what: str) -> Any:
    return number(name, f"Multiplies {what} during the run", 1, max=100, soft_max=4)


def _amount(name: str, description: str, default: float, least: float = 0) -> Any:
    return number(name, description, default, min=least, max=1e6, precision=0, step=100)


class EffectProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = game_loop.Effects
    walk_speed: _factor("Walk Speed", "the player's speed on foot")
    jump: _factor("Jump", "the speed at which a jump starts")
    gravity: _factor("Gravity", "the gravity on the player")
    pickup_worth: _factor("Pickup Worth", "what pickups and loot add to the haul")
    bank: _factor("Bank", "what a bank pays")
    damage_dealt: _factor("Damage Dealt", "the damage of the player's shots")
    damage_taken: _factor("Damage Taken", "the damage to the player")
    target_health: _factor("Target Health", "the targets' health")
    cooldown: _factor("Cooldowns", "each ability's cooldown")
    cost: _factor("Energy Costs", "each ability's cost")
    traffic_speed: _factor("Traffic Speed", "the cars' cruising speed")
    grip: _factor("Grip", "every car's grip")


class ChangeProperties(Named, bpy.types.PropertyGroup):
    mirrors, listed_in, first_name = game_loop.Change, "changes", "Change"
    weight: number("Weight", "How likely it is to be offered. Zero is never", 1)
    after: IntProperty(name="After Runs", description="How many runs must be over first", min=0)
    value: PointerProperty(type=EffectProperties)


class GroupProperties(Named, bpy.types.PropertyGroup):
    mirrors, listed_in, first_name = combat.CooldownGroup, "groups", "Group"
    cooldown: seconds("Cooldown", "How long casting one of its abilities blocks them all", 0.5)


class MembershipProperties(bpy.types.PropertyGroup):
    refers = {"name": "groups"}
    name: reference("Group", "A cooldown group that this ability starts and waits for", "groups")


class AbilityProperties(Sounding, Named, bpy.types.PropertyGroup):
    mirrors, listed_in, first_name = game_loop.Ability, "abilities", "Ability"
    own_fields = ("groups", "sound")
    action: EnumProperty(
        name="Key",
        items=[
            (action.upper(), key or "Fire", f'The action "{action}"')
            for action, key in KEYS.items()
        ],
    )
    cast_type: EnumProperty(
        name="Cast",
        items=(("INSTANT", "On Press", "Once a press"), ("CHANNEL", "While Held", "It repeats")),
    )
    cooldown: seconds("Cooldown", "How long one charge takes to come back", 1)
    charges_max: IntProperty(
        name="Charges", description="The casts that it can store", default=1, min=1, max=1000
    )
    resource_cost: _amount("Energy Cost", "The energy that a cast takes", 0)
    flash: seconds("Flash", "How long the HUD shows that it was just cast", 0.22)
    groups: CollectionProperty(type=MembershipProperties)
    dash: length("Dash", "How far it throws the player, the way they are moving", 0)
    heal: _amount("Heal", "The health that it gives back", 0)
    use_shot: switch("Shot", "It shoots where the player aims")
    shot: PointerProperty(type=ShotProperties)
    sound: sound_property(description="Played when it is cast")

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        groups = tuple(dict.fromkeys(row.name for row in self.groups if row.name))
        return super().read_own(space, reading) | {"groups": groups}

    def write_own(self, record: Any, space: Space, restoring: Restoring | None) -> None:
        super().write_own(record, space, restoring)
        for name in record.groups:
            self.groups.add().name = name


class DropProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = game_loop.Drop
    own_fields = ("model",)
    item: StringProperty(
        name="Item", description="Its name. Leave empty for currency, which is never dropped"
    )
    count: IntProperty(name="Count", description="How many", default=1, min=0, max=10**6)
    worth: _amount("Worth", "What each adds to the haul", 10)
    chance: fraction("Chance", "How likely a roll is to give it", 1)
    model: PointerProperty(type=ModelChoiceProperties)

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        return {"model": self.model.read(reading) if reading else None}

    def write_own(self, record: Any, space: Space, restoring: Restoring | None) -> None:
        if restoring and record.model is not None:
            self.model.restore(restoring, record.model)


class LootProperties(Named, bpy.types.PropertyGroup):
    mirrors, listed_in, first_name = game_loop.LootTable, "loot", "Loot"
    drops: CollectionProperty(type=DropProperties)


class VitalProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = game_loop.Vitals
    health: _amount("Health", "The damage that ends a run", 100, 0.01)
    defence: PointerProperty(type=DefenceProperties)
    energy: _amount("Energy", "What abilities are paid for with", 100)
    energy_per_second: number("Recovery", "The energy that comes back in a second", 12, max=1e6)


class LoopProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = game_loop.GameLoop
    own_fields = ("seed", "pickups", "targets", "banks", "hazards")
    seed: StringProperty(
        name="Seed", description="Decides which changes are offered. Leave empty for play's seed"
    )
    choices: IntProperty(
        name="Choices",
        description="How many changes are offered after a run. With one, it is simply drawn",
        default=3,
        min=1,
        max=4,
    )
    changes: CollectionProperty(type=ChangeProperties)
    active_changes: IntProperty(name="Active Change", min=0)
    abilities: CollectionProperty(type=AbilityProperties)
    active_abilities: IntProperty(name="Active Ability", min=0)
    groups: CollectionProperty(type=GroupProperties)
    loot: CollectionProperty(type=LootProperties)
    active_loot: IntProperty(name="Active Loot Table", min=0)
    player: PointerProperty(type=VitalProperties)
    damage: PointerProperty(type=DamageTableProperties)
    zones: PointerProperty(type=HitZonesProperties)

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        return {"seed": self.seed or None}

    def write_own(self, record: Any, space: Space, restoring: Restoring | None) -> None:
        self.seed = "" if record.seed is None else seed_text(record.seed)

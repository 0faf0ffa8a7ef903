"""What pickups, targets, banks and hazards store."""

from typing import Any

import bpy
from bpy.props import PointerProperty

from blender_addon.audio.library import restored_sound, sound_id, sound_property
from blender_addon.core.properties.makers import length, number, seconds, switch
from blender_addon.core.properties.mirror import OpenMirror
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space
from blender_addon.gameplay.game_loop.stand_ins import barrel_mesh, coin_mesh, dummy_mesh
from blender_addon.gameplay.stand_in_objects import PLACED_FIELDS, Actor
from blender_addon.models.tagging import reporting_changes
from engine_runtime.level.gameplay import game_loop

from .combat import DeathProperties, DefenceProperties
from .naming import reference
from .shots import DamageProperties

PICKUP, TARGET = "pickup", "target"
COLLECTION = "Game Loop"


class Sounding(OpenMirror):
    """A mix-in for settings with a `sound`."""

    sound: Any

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        sound = sound_id(reading, self.sound) if reading else None
        return super().read_own(space, reading) | {"sound": sound}

    def write_own(self, record: Any, space: Space, restoring: Restoring | None) -> None:
        super().write_own(record, space, restoring)
        self.sound = restored_sound(restoring, record.sound) if restoring else None


class InSomeRuns(Sounding):
    refers = {"only_in": "changes"}
    only_in: reference("Only In", "Leave it out of all runs but those with this change", "changes")


class PickupProperties(InSomeRuns, Actor, bpy.types.PropertyGroup):
    mirrors = game_loop.Pickup
    own_fields = (*PLACED_FIELDS, "sound")
    worth: number("Worth", "What it adds to the haul", 10, max=1e6, precision=0, step=100)
    radius: length("Reach", "How near the player must come", 1.2)
    sound: sound_property(description="Played when it is collected")

    def stand_in(self, space: Space) -> bpy.types.Mesh:
        return coin_mesh(space)


class BlastProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = game_loop.Blast
    damage: PointerProperty(type=DamageProperties)
    radius: length("Radius", "The damage fades to nothing at this distance", 5)
    trigger_radius: length("Trigger", "It sets itself off when the player is this near", 0)


@reporting_changes
class TargetProperties(InSomeRuns, Actor, bpy.types.PropertyGroup):
    mirrors = game_loop.Target
    own_fields = (*PLACED_FIELDS, "sound")
    health: number(
        "Health", "The damage that kills it", 60, min=0.01, max=1e6, precision=0, step=100
    )
    defence: PointerProperty(type=DefenceProperties)
    on_death: PointerProperty(type=DeathProperties)
    use_respawn_seconds: switch("Respawn", "Otherwise it stays down until the next run")
    respawn_seconds: seconds("Respawn", "How long it stays down", 10)
    use_blast: switch("Blast", "It explodes when it dies")
    blast: PointerProperty(type=BlastProperties)
    sound: sound_property(description="Played when it dies")

    def stand_in_key(self) -> str:
        return "barrel" if self.use_blast else ""

    def stand_in(self, space: Space) -> bpy.types.Mesh:
        return (barrel_mesh if self.use_blast else dummy_mesh)(space)


class OfVolume(InSomeRuns):
    own_fields = ("volume", "sound")
    id_data: bpy.types.Object

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        volume = reading.id_of(self.id_data) if reading else ""
        return super().read_own(space, reading) | {"volume": volume}


class BankProperties(OfVolume, bpy.types.PropertyGroup):
    mirrors = game_loop.Bank
    multiplier: number("Multiplier", "Multiplies the haul that is banked here", 1)
    sound: sound_property(description="Played when a haul is banked")


class HazardProperties(OfVolume, bpy.types.PropertyGroup):
    mirrors = game_loop.Hazard
    use_damage: switch("Gradual", "It does damage each second, instead of ending the run at once")
    damage: PointerProperty(type=DamageProperties)
    sound: sound_property(description="Played when it hurts the player")


class LoopVolumeProperties(OpenMirror, bpy.types.PropertyGroup):
    use_bank: switch("Bank", "Entering with a haul banks it and ends the run")
    bank: PointerProperty(type=BankProperties)
    use_hazard: switch("Hazard", "It kills the player, who loses the haul")
    hazard: PointerProperty(type=HazardProperties)

"""A shot's settings."""

import math
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty, PointerProperty

from blender_addon.core.properties.makers import length, number, seconds, switch
from blender_addon.core.properties.mirror import OpenMirror
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space, tidy
from engine_runtime.level.gameplay import shots
from engine_runtime.records import Record

from .naming import reference


class DamageProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = shots.Damage
    refers = {"type": "damage.types"}
    base: number("Damage", "Before zones, resistances and armor", 25, max=1e6)
    type: reference("Type", "A damage type. Leave empty for plain damage", refers["type"])


class FalloffProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = shots.DamageFalloff
    start: length("Start", "It does full damage up to this distance", 15)
    end: length("End", "It is at its weakest from this distance", 60)
    end_scale: number("End Scale", "The part of its damage that is left then", 0.4, soft_max=1)


class PenetrationProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = shots.Penetration
    count: IntProperty(name="Targets", description="How many it passes through", default=1, min=0)
    keep_damage: switch("Keep Damage", "It also hurts the targets behind the first", True)


class SplashProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = shots.Splash
    radius: length("Radius", "It hurts all within this of where it ends, the player too", 4)
    falloff: EnumProperty(
        name="Falloff",
        items=(("LINEAR", "Linear", "Fades to nothing at the edge"), ("NONE", "None", "Even")),
    )
    damage_scale: number("Damage Scale", "Multiplies the shot's damage", 1)


class RicochetProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = shots.Ricochet
    count: IntProperty(name="Bounces", description="The most that it makes", default=1, min=0)
    angle: number(
        "Angle", "It glances off a surface that it meets this flat", math.pi / 4, subtype="ANGLE"
    )
    damage_scale: number("Damage Scale", "The part of its damage left after each bounce", 0.5)


class ContactProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = shots.Contact
    use_damage: switch("Damage", "It hurts what it hits", True)
    damage: PointerProperty(type=DamageProperties)
    use_falloff: switch("Falloff", "It weakens with distance")
    falloff: PointerProperty(type=FalloffProperties)
    use_penetration: switch("Penetration", "It passes through targets")
    penetration: PointerProperty(type=PenetrationProperties)
    use_splash: switch("Splash", "It bursts where it ends")
    splash: PointerProperty(type=SplashProperties)
    use_ricochet: switch("Ricochet", "It glances off the ground and props")
    ricochet: PointerProperty(type=RicochetProperties)


class DeliveryProperties(OpenMirror, bpy.types.PropertyGroup):
    own_fields = ("fuse",)
    kind: EnumProperty(
        name="Delivery",
        items=(("TRACE", "Traced", "Arrives at once"), ("BODY", "Thrown", "Flies through the air")),
    )
    range: length("Range", "The furthest that it goes", 100, min=0.01)
    speed: number("Speed", "As it leaves", 15, min=0.01, unit="VELOCITY")
    gravity: number("Gravity", "As a multiple of Earth's. Above zero its arc is drawn", 1)
    drag: number("Drag", "The speed lost each second, as a part", 0)
    radius: length("Radius", "How near a target counts as a hit", 0.2)
    homing: number("Homing", "The angle it turns towards a target in a second", 0, subtype="ANGLE")
    use_lifetime: switch("Own Lifetime", "Otherwise it lasts for its range over its speed")
    lifetime: number("Lifetime", "It vanishes after this", 5, min=0.01, unit="TIME_ABSOLUTE")
    use_fuse: switch("Fuse", "It bounces and goes off after a time, instead of on impact")
    fuse: seconds("Fuse", "The time until it goes off", 2)

    def record_type(self) -> type[Record]:
        return shots.Body if self.kind == "BODY" else shots.Trace

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        return {"fuse": tidy(self.fuse)} if self.kind == "BODY" and self.use_fuse else {}

    def write_own(self, record: Any, space: Space, restoring: Restoring | None) -> None:
        self.use_fuse = getattr(record, "fuse", "impact") != "impact"
        if self.use_fuse:
            self.fuse = record.fuse


class ShotProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = shots.ShotSpec
    contact: PointerProperty(type=ContactProperties)
    delivery: PointerProperty(type=DeliveryProperties)

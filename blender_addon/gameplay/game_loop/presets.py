"""Abilities, changes and loot to start from."""

from engine_runtime.level.gameplay.combat import HitZone, HitZones
from engine_runtime.level.gameplay.game_loop import Ability, Change, Drop, Effects, LootTable
from engine_runtime.level.gameplay.shots import (
    Body,
    Contact,
    Damage,
    DamageFalloff,
    Penetration,
    ShotSpec,
    Splash,
    Trace,
)

_BULLET = Contact(
    damage=Damage(type="", base=25),
    falloff=DamageFalloff(start=15, end=60, end_scale=0.4),
    penetration=Penetration(count=1),
)


def _bursting(damage: float, radius: float, flight: Body) -> ShotSpec:
    contact = Contact(damage=Damage(type="", base=damage), splash=Splash(radius=radius))
    return ShotSpec(contact=contact, delivery=flight)


ABILITIES = {
    "RIFLE": (
        Ability(
            id="Rifle",
            cooldown_ms=250,
            flash_ms=80,
            cast_type="channel",
            shot=ShotSpec(contact=_BULLET, delivery=Trace()),
        ),
        "A traced shot that weakens with distance and passes through one target",
    ),
    "GRENADE": (
        Ability(
            id="Grenade",
            cooldown_ms=4000,
            charges_max=2,
            shot=_bursting(90, 4.5, Body(speed=16, gravity=1, radius=0.2)),
        ),
        "A throw with a drawn arc that bursts where it lands",
    ),
    "ROCKET": (
        Ability(
            id="Rocket",
            cooldown_ms=1000,
            resource_cost=45,
            shot=_bursting(70, 3, Body(speed=24, radius=0.2, homing=1.2)),
        ),
        "A homing shot that costs energy",
    ),
    "DASH": (
        Ability(id="Dash", cooldown_ms=2500, charges_max=2, resource_cost=20, dash=6),
        "A burst of speed",
    ),
    "HEAL": (
        Ability(id="Heal", cooldown_ms=8000, resource_cost=50, heal=40),
        "Gives health back",
    ),
}

CHANGES = {
    "BLANK": (Change(id="Change"), "Alters nothing until you set its effects"),
    "LOW_GRAVITY": (Change(id="Low Gravity", value=Effects(gravity=0.35)), "Long, high jumps"),
    "FLEET_FOOT": (
        Change(id="Fleet Foot", value=Effects(walk_speed=1.6, pickup_worth=0.8)),
        "Faster, for a smaller haul",
    ),
    "HIGH_STAKES": (
        Change(id="High Stakes", value=Effects(bank=2, damage_taken=3)),
        "The bank pays double, and the player is frail",
    ),
    "RUSH_HOUR": (
        Change(id="Rush Hour", value=Effects(traffic_speed=1.6, grip=0.6)),
        "Fast traffic on slippery roads",
    ),
    "TOUGH_TARGETS": (
        Change(id="Tough Targets", value=Effects(target_health=2, pickup_worth=1.5)),
        "Harder kills, for a larger haul",
    ),
}

LOOT = LootTable(id="Loot", drops=(Drop(item="Gem", worth=25), Drop(worth=5, chance=0.5)))
ZONES = HitZones(
    zones=(HitZone(id="Body"), HitZone(id="Head", multiplier=2, above=0.8)), default_zone="Body"
)

"""What the rules make of the settings, for showing beside them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import bpy

from blender_addon.core.space import Space
from engine_runtime.errors import InputError
from engine_runtime.level.gameplay.combat import DamageType
from engine_runtime.play.game_loop.damage import DamageRules, time_to_kill
from engine_runtime.play.game_loop.shot import Shot
from engine_runtime.play.walking.box_walker import EYE_HEIGHT


def kills(scene: bpy.types.Scene, target: Any) -> Iterator[str]:
    """For each ability, how long this target lasts under close hits in the default zone."""
    loop, space = scene.fieldwalk_loop, Space.of(scene)
    table = loop.damage.to_record(space)
    table = replace(table, types=(*table.types, DamageType(id="")))  # For plain damage.
    rules = DamageRules(table, loop.zones.to_record(space))
    defence, zone = target.defence.to_record(space), rules.zone(None, crit=False)
    for ability in loop.abilities:
        if ability.use_shot and ability.shot.contact.use_damage:
            damage = ability.shot.contact.damage
            try:
                each = rules.hit(defence, damage.type, damage.base, zone).damage
            except InputError:
                continue  # Problems names the missing type.
            kill = time_to_kill(each, target.health, ability.cooldown)
            hits = f"{kill.shots:g} hit{'s' * (kill.shots != 1)}, {kill.seconds:.1f} s"
            yield f"{ability.name}: {hits if each > 0 else 'harmless'}"


def throw(scene: bpy.types.Scene, shot: Any) -> str:
    """A throw at 45° over level ground, without drag."""
    direction = (0, math.sqrt(0.5), math.sqrt(0.5))
    arc = Shot(shot.to_record(Space.of(scene))).arc((0, EYE_HEIGHT, 0), direction)
    return f"At 45°: {arc.landing[2]:.0f} m far, {arc.apex:.0f} m up, {arc.flight_time:.1f} s"

"""The walk settings of a scene, as the level's player."""

import json
import math
from dataclasses import replace

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import tidy
from engine_runtime.level.player import LARGEST, Feel, Movement, Physics, Player, SlopeSlide, Swim
from engine_runtime.play.walking.box_walker import METRES_PER_SPEED_UNIT
from engine_runtime.records import Json, Record, decode, encode

_FEEL = (
    "run_multiplier",
    "crouch_multiplier",
    "ground_acceleration",
    "air_acceleration",
    "ground_friction",
)


def _number(name: str, description: str, default: float, soft_max: float, **more: object) -> object:
    limits = {"min": 0, "max": LARGEST, "soft_max": soft_max} | more
    return FloatProperty(name=name, description=description, default=default, **limits)


class PlayerProperties(bpy.types.PropertyGroup):
    """Lengths are in metres whatever the Unit Scale, since the player's body is too."""

    walk_speed: _number(
        "Speed (m/s)", "On level ground", Player.walk_speed * METRES_PER_SPEED_UNIT, 20
    )
    run_multiplier: _number("Sprint", "Times the speed", Feel.run_multiplier, 5)
    crouch_multiplier: _number("Crouch", "Times the speed", Feel.crouch_multiplier, 1)
    backpedal_mult: _number("Backwards", "Times the speed", Movement.backpedal_mult, 1)
    jump_velocity: _number(
        "Jump (m/s)", "The speed of leaving the ground", Physics.jump_velocity, 20
    )
    gravity: _number("Gravity (m/s²)", "Downwards", -Physics.gravity, 50, min=-LARGEST, soft_min=1)
    step_height: _number(
        "Step (m)", "The highest step walked up without a jump", Movement.step_height, 2
    )
    collide_objects: BoolProperty(
        name="Collide with Props",
        description="Stop at props, and stand on them",
        default=True,
    )
    ground_acceleration: _number(
        "Acceleration",
        "How quickly the speed is reached on the ground",
        Feel.ground_acceleration,
        60,
    )
    air_acceleration: _number(
        "In the Air", "How quickly a jump is steered", Feel.air_acceleration, 60
    )
    ground_friction: _number("Friction", "How quickly the player stops", Feel.ground_friction, 60)

    use_swim: BoolProperty(
        name="Swim", description="Float where the ground is below the water level", default=True
    )
    swim: _number("Swim", "Times the speed", Swim.speed_multiplier, 1)
    use_slope_slide: BoolProperty(name="Slide Above", description="Slide down steep ground")
    slope_slide: _number(
        "Slide Above",
        "The steepest ground to stand on",
        math.radians(50),
        math.pi / 2,
        max=math.pi / 2,
        subtype="ANGLE",
    )
    use_max_climb_grade: BoolProperty(name="Steepest Climb", description="Stop at steep ground")
    max_climb_grade: _number("Steepest Climb", "Rise over run, so that 1 is 45°", 1, 5)
    use_turn_speed: BoolProperty(
        name="Body Turn",
        description="Turn the body gradually to where it is going. The view is not slowed",
    )
    turn_speed: _number("Body Turn", "The angle turned in a second", 2.4, 20, subtype="ANGLE")

    imported: StringProperty(options={"HIDDEN"})  # As JSON, for the keys that have no property.


def read(reading: Reading) -> None:
    settings = reading.scene.fieldwalk_player
    base = decode(Player, json.loads(settings.imported or "{}"))
    old = base.movement

    def numbers(*names: str) -> dict[str, Json]:
        return {name: tidy(getattr(settings, name)) for name in names}

    def optional(name: str) -> float | None:
        return tidy(getattr(settings, name)) if getattr(settings, f"use_{name}") else None

    slope, swim = math.cos(settings.slope_slide), tidy(settings.swim)
    movement = replace(
        old,
        collide_objects=settings.collide_objects,
        turn_speed=optional("turn_speed"),
        max_climb_grade=optional("max_climb_grade"),
        slope_slide=_switch(
            settings.use_slope_slide, old.slope_slide, SlopeSlide(), max_climb_slope=slope
        ),
        swim=_switch(settings.use_swim, old.swim, Swim(), speed_multiplier=swim),
        feel=replace(old.feel, **numbers(*_FEEL)),
        **numbers("step_height", "backpedal_mult"),
    )
    physics = replace(base.physics, gravity=tidy(-settings.gravity), **numbers("jump_velocity"))
    speed = tidy(settings.walk_speed / METRES_PER_SPEED_UNIT)
    reading.update(player=replace(base, walk_speed=speed, physics=physics, movement=movement))


def restore(restoring: Restoring) -> None:
    settings, player = restoring.scene.fieldwalk_player, restoring.level.player
    movement = player.movement
    settings.imported = json.dumps(encode(player))
    settings.walk_speed = player.walk_speed * METRES_PER_SPEED_UNIT
    settings.gravity, settings.jump_velocity = -player.physics.gravity, player.physics.jump_velocity
    for name in _FEEL:
        setattr(settings, name, getattr(movement.feel, name))
    for name in ("step_height", "backpedal_mult", "collide_objects"):
        setattr(settings, name, getattr(movement, name))
    for name in ("turn_speed", "max_climb_grade"):
        if (value := getattr(movement, name)) is not None:
            setattr(settings, name, value)
        setattr(settings, f"use_{name}", value is not None)
    settings.use_swim, settings.use_slope_slide = bool(movement.swim), bool(movement.slope_slide)
    if isinstance(movement.swim, Swim):
        settings.swim = movement.swim.speed_multiplier
    if isinstance(movement.slope_slide, SlopeSlide):
        settings.slope_slide = math.acos(min(1, movement.slope_slide.max_climb_slope))


def _switch[R: Record](
    on: bool, old: R | bool | None, default: R, **number: float
) -> R | bool | None:
    """The engine's form for a feature with one number: absent, `true`, or an object."""
    if not on:
        return False if old is False else None
    record = old if isinstance(old, Record) else default
    ((name, value),) = number.items()
    if abs(getattr(record, name) - value) < 1e-6:
        return old or True
    changed: Json = {name: max(0.0, tidy(value))}
    return replace(record, **changed)

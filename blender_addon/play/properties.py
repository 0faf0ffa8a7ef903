"""What a scene stores about play: the player's walk, and where recordings go."""

import math
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from blender_addon.core.properties.makers import number
from blender_addon.core.properties.mirror import Mirror
from engine_runtime.level.player import LARGEST, Feel, Movement, Physics, Player, Swim
from engine_runtime.play.walking.box_walker import METRES_PER_SPEED_UNIT


def _number(name: str, description: str, default: float, soft_max: float, **more: Any) -> Any:
    more |= {"soft_max": soft_max, "options": {"ANIMATABLE"}}
    return number(name, description, default, **{"max": LARGEST} | more)


class PlayerProperties(Mirror, bpy.types.PropertyGroup):
    """Lengths are in metres whatever the Unit Scale, since the player's body is too."""

    own_fields = ("gravity", "swim", "slope_slide")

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


class PlayProperties(bpy.types.PropertyGroup):
    folder: StringProperty(
        name="Folder",
        description="Where recorded walks and saves are written. None is ever overwritten",
        subtype="DIR_PATH",
        default="//play/",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    seed: StringProperty(
        name="Seed", description="Decides all that is random in play. Empty uses the level's name"
    )

"""How a car and its driver are tuned."""

from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, PointerProperty

from blender_addon.core.properties.makers import fraction, length, number, seconds, switch
from blender_addon.core.properties.mirror import OpenMirror
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space, tidy
from engine_runtime.level.gameplay import driving

DIFFICULTIES = (
    ("EASY", "Easy", "Reacts in 0.9 s and wanders"),
    ("STANDARD", "Standard", "Reacts in 0.35 s"),
    ("EXPERT", "Expert", "Reacts in 0.08 s and holds its line"),
)


def speed(name: str, description: str, default: float, **options: Any) -> Any:
    return number(name, description, default, unit="VELOCITY", **options)


class DriverOverridesProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = driving.Overrides
    use_reaction_seconds: switch("Own Reaction", "Replace the difficulty's reaction time")
    reaction_seconds: seconds("Reaction", "How old the driver's view of the road is", 0.35)
    use_execution_jitter: switch("Own Jitter", "Replace the difficulty's jitter")
    execution_jitter: fraction("Jitter", "How much of the wander angle the driver uses", 0.12)


class DriverProfileProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = driving.Profile
    tier: EnumProperty(name="Difficulty", items=DIFFICULTIES, default="STANDARD", options=set())
    overrides: PointerProperty(type=DriverOverridesProperties)


class PaceProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = driving.PaceBand
    margin: length("Margin", "How far ahead to stay. Negative stays behind", 0, min=-1e7)
    tolerance: length("Tolerance", "How far from the margin it may be and keep its speed", 5)
    ease: fraction("Ease", "The part of its speed that it gives up when too far ahead", 0.6)
    ease_at: length("Ease Over", "The further lead at which it has eased in full", 30)
    push: number("Push", "The part that it adds when behind, up to the driver's limit", 0.6)
    push_at: length("Push Over", "The further lag at which it pushes in full", 30)
    scale: number("Strength", "Multiplies both Ease and Push", 1, soft_max=2)


class DriverProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = driving.DriverTuning
    max_speed: speed("Limit", "The most that the driver asks for, even when pushing", 24)
    steer_gain: number("Steering", "How hard it steers for an error in its heading", 2)
    corner_slowdown: fraction("Corner Slowdown", "The speed it gives up for a right angle", 0.75)
    arrive_radius: length("Stop Within", "How near the end of its route it stops", 4)
    brake_margin: length("Brake Margin", "The gap that it keeps to what is ahead", 6)
    jitter_interval_seconds: seconds("Wander Every", "How often its steering error changes", 0.35)
    jitter_scale_radians: number(
        "Wander Angle", "The error at a jitter of 1", 0.35, subtype="ANGLE"
    )
    stuck_speed: speed("Stuck Below", "Slower than this under throttle, it is grinding", 0.8)
    stuck_seconds: seconds("Stuck After", "How long it grinds before it backs out", 1.5)
    reverse_seconds: seconds("Back Out For", "How long it reverses", 1.1)


class GripPointProperties(bpy.types.PropertyGroup):
    slip: number("Slip", "Sideways speed over forward speed", 1)
    grip: number("Grip", "The part of its grip that is left at this slip", 0.5)


class GripProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = driving.Grip
    own_fields = ("points",)
    points: CollectionProperty(type=GripPointProperties)

    def read_own(self, space: Space, reading: Reading | None) -> dict[str, Any]:
        points = tuple(sorted((tidy(point.slip), tidy(point.grip)) for point in self.points))
        return {"points": points} if points else {}

    def write_own(self, record: Any, space: Space, restoring: Restoring | None) -> None:
        self.points.clear()
        for slip, grip in record.points:
            point = self.points.add()
            point.slip, point.grip = slip, grip


class VehicleProperties(OpenMirror, bpy.types.PropertyGroup):
    mirrors = driving.VehicleTuning
    engine_accel: number("Acceleration", "At full throttle", 9, unit="ACCELERATION")
    brake_accel: number("Braking", "At full brake", 22, unit="ACCELERATION")
    top_speed: speed("Top Speed", "Where the engine stops pushing", 28)
    reverse_speed: speed("Reverse Speed", "The top speed backwards", 7)
    turn_rate: number(
        "Turn Rate", "The angle turned in a second at full lock", 2.2, subtype="ANGLE"
    )
    turn_speed_ref: speed("Full Turn From", "Below this speed it turns more slowly", 6, min=0.01)
    grip_strength: number("Grip", "How fast a sideways slide dies away", 9)
    handbrake_grip: fraction("Handbrake Grip", "The grip that is left under the handbrake", 0.3)
    rolling_resistance: number("Rolling Resistance", "The speed lost each second, as a part", 0.05)
    grip: PointerProperty(type=GripProperties)

"""What any placed object stores, and what a repeat along a curve does."""

from typing import Literal

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty

from blender_addon.core.properties.mirror import Mirror
from blender_addon.models.choice import ModelChoiceProperties
from blender_addon.models.tagging import reporting_changes
from engine_runtime.records import Record

REPEAT = "repeat"
REPEAT_MODES = (
    ("POSTS", "Posts", "One at every step, such as lamps"),
    ("SPANS", "End to End", "One from each step to the next, such as the panels of a fence"),
)


@reporting_changes
class PropProperties(bpy.types.PropertyGroup):
    on_ground: BoolProperty(
        name="Stay on Ground",
        description="Keep the object on the ground when it is moved or the terrain changes",
    )
    ground_offset: FloatProperty(
        name="Offset",
        description="Height of the object's origin above the ground",
        subtype="DISTANCE",
    )
    imported: StringProperty(options={"HIDDEN"})  # See imported_values.py.


def prop_of(obj: bpy.types.Object) -> PropProperties:
    return obj.fieldwalk_prop


class RepeatLayout(Record):
    mode: Literal["POSTS", "SPANS"]
    spacing: float
    pivot: float
    stretch: bool
    tilt: bool
    side_offset: float
    both_sides: bool
    rotation: float
    on_ground: bool
    height_offset: float


@reporting_changes
class RepeatProperties(Mirror, bpy.types.PropertyGroup):
    mirrors = RepeatLayout

    model: PointerProperty(type=ModelChoiceProperties)
    along: PointerProperty(
        name="Along",
        description="The curve to follow, such as a road",
        type=bpy.types.Object,
        poll=lambda _self, obj: obj.type == "CURVE",
    )
    mode: EnumProperty(name="Mode", items=REPEAT_MODES)
    spacing: FloatProperty(
        name="Spacing",
        description="The step along the curve. It is adjusted so that whole steps fill the curve",
        default=4,
        min=0.001,
        subtype="DISTANCE",
    )
    pivot: FloatProperty(
        name="Origin At",
        description="Where the model's origin lies, from its start (0) to its end (1)",
        default=0.5,
        soft_min=0,
        soft_max=1,
        subtype="FACTOR",
    )
    stretch: BoolProperty(
        name="Stretch",
        description="Scale each copy along the curve, to close the gaps",
        default=True,
    )
    tilt: BoolProperty(name="Tilt", description="Tilt each copy with the slope", default=True)
    side_offset: FloatProperty(
        name="Side Offset", description="Distance to the right of the curve", subtype="DISTANCE"
    )
    both_sides: BoolProperty(name="Both Sides", description="Add a second row, facing the first")
    rotation: FloatProperty(
        name="Rotation",
        description="Turn of each copy. At zero its X runs along the curve",
        subtype="ANGLE",
    )
    on_ground: BoolProperty(
        name="On Ground",
        description="Take each copy's height from the ground, not from the curve",
        default=True,
    )
    height_offset: FloatProperty(name="Height Offset", subtype="DISTANCE")


def repeat_of(obj: bpy.types.Object) -> RepeatProperties:
    return obj.fieldwalk_repeat


class BridgeProperties(bpy.types.PropertyGroup):
    model: PointerProperty(type=ModelChoiceProperties)


def bridge_model_of(road: bpy.types.Object) -> ModelChoiceProperties:
    return road.fieldwalk_bridge.model

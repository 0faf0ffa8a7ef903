"""What a scatter curve stores. The names follow `ScatterSettings` of the rules."""

import math

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from blender_addon.core.properties.mirror import Mirror
from blender_addon.models.choice import ModelChoiceProperties
from blender_addon.models.tagging import reporting_changes
from engine_runtime.instances.scatter import ScatterSettings

ROLE = "scatter"


@reporting_changes
class SpeciesProperties(bpy.types.PropertyGroup):
    model: PointerProperty(type=ModelChoiceProperties)
    weight: FloatProperty(
        name="Weight",
        description="How common it is beside the others",
        default=1,
        min=0,
        soft_max=10,
    )


@reporting_changes
class ScatterProperties(Mirror, bpy.types.PropertyGroup):
    mirrors = ScatterSettings
    own_fields = ("species", "max_slope")

    species: CollectionProperty(name="Species", type=SpeciesProperties)
    active_species: IntProperty(name="Active Species", min=0)

    density: FloatProperty(
        name="Density",
        description="Places tried for each square metre",
        min=0,
        soft_max=2,
        step=1,
        precision=3,
    )
    min_spacing: FloatProperty(
        name="Spacing",
        description="No two stand closer than this",
        min=0,
        subtype="DISTANCE",
    )
    jitter: FloatProperty(
        name="Jitter",
        description="Zero gives the rows of an orchard",
        soft_min=0,
        soft_max=1,
        subtype="FACTOR",
    )
    seed: StringProperty(name="Seed", description="Any text. Another gives another arrangement")

    min_scale: FloatProperty(name="Scale Min", soft_min=0)
    max_scale: FloatProperty(name="Max", soft_min=0)
    min_yaw: FloatProperty(name="Rotation Min", subtype="ANGLE")
    max_yaw: FloatProperty(name="Max", subtype="ANGLE")
    vertical_offset: FloatProperty(
        name="Height Offset",
        description="Below zero sinks them into the ground",
        subtype="DISTANCE",
    )
    align_to_normal: BoolProperty(
        name="Record Normals",
        description="Give the game the ground's normal at each. They are still drawn upright",
    )

    max_slope: FloatProperty(
        name="Max Slope",
        description="Leave steeper ground bare. Zero for no limit",
        min=0,
        max=math.radians(89.9),
        subtype="ANGLE",
    )
    use_min_height: BoolProperty(name="Use Min Height")
    min_height: FloatProperty(
        name="Min Height", description="Leave lower ground bare", subtype="DISTANCE"
    )
    use_max_height: BoolProperty(name="Use Max Height")
    max_height: FloatProperty(
        name="Max Height", description="Leave higher ground bare", default=50, subtype="DISTANCE"
    )
    edge_falloff: FloatProperty(
        name="Edge Falloff",
        description="Thin out over this distance from the outline",
        min=0,
        subtype="DISTANCE",
    )

    auto_avoid: BoolProperty(
        name="Clearings",
        description="Keep off the terrain's clearings, and the clearance of markers and volumes",
    )
    avoid_roads: BoolProperty(name="Roads", description="Keep off roads and tracks", default=True)
    avoid_rivers: BoolProperty(name="Rivers", description="Keep out of rivers", default=True)
    margin: FloatProperty(
        name="Margin",
        description="Bare ground beside roads and rivers",
        default=1,
        min=0,
        subtype="DISTANCE",
    )


def scatter_of(obj: bpy.types.Object) -> ScatterProperties:
    return obj.fieldwalk_scatter

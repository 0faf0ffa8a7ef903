"""What a scatter stores. The names follow `ScatterRule` and the engine's `ScatterSettings`."""

import math
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from blender_addon.core.properties.makers import (
    any_number,
    choice,
    define,
    fraction,
    length,
    length_in_metres,
    switch,
)
from blender_addon.core.properties.mirror import Mirror
from blender_addon.ground.properties.layers import layer_by_name, layer_choice
from blender_addon.models.choice import ModelChoiceProperties
from blender_addon.models.tagging import reporting_changes
from engine_runtime.instances.scatter import ScatterSettings

ROLE = "scatter"
_GROWS_THERE = "Grow only where this ground layer shows"
RULES = (
    ("ENGINE", "jgengine", "Exactly what jgengine places along a curve, up to 20,000 in a level"),
    ("OWN", "Fieldwalk", "Any area, masks and a brush, and millions of instances"),
)
AREAS = (
    ("CURVE", "Curve", "Inside its closed curve"),
    ("TERRAIN", "Terrain", "The whole terrain"),
    ("LAYER", "Layer", "Where one ground layer shows"),
    ("MESH", "Mesh", "The surface of a mesh"),
)


class DabProperties(bpy.types.PropertyGroup):
    location: FloatVectorProperty(subtype="XYZ")
    brush: FloatVectorProperty()  # The radius, the density to paint, and the strength.


class SpotProperties(bpy.types.PropertyGroup):
    location: FloatVectorProperty(subtype="XYZ")


def _object(name: str, description: str, *roles: str) -> Any:
    def is_fit(_owner: Any, obj: bpy.types.Object) -> bool:
        return obj.fieldwalk.role in roles

    return define(PointerProperty, name, description, type=bpy.types.Object, poll=is_fit)


@reporting_changes
class SpeciesProperties(bpy.types.PropertyGroup):
    model: PointerProperty(type=ModelChoiceProperties)
    weight: FloatProperty(
        name="Weight",
        description="How common it is beside the others",
        default=1,
        min=0,
        soft_max=10,
        precision=1,
    )
    draw_distance: length(
        "Draw Distance", "They thin out from half of this on. Zero suits it to the model's size"
    )


@reporting_changes
class ScatterProperties(Mirror, bpy.types.PropertyGroup):
    mirrors = ScatterSettings
    own_fields = ("species", "max_slope", "dabs", "removed")

    # Files of release 1 store no rule, and so have the first.
    rule: choice("Rule", "What decides where the instances stand", RULES)
    area: choice("Area", "What it covers", AREAS)
    surface: _object("Surface", "The mesh that it covers", "")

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
    clumping: fraction("Clumping", "At zero the species mix evenly. At one they grow in patches")
    clump_size: length_in_metres("Patch Size", "About how wide a patch of one species is", 15)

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
    align: fraction(
        "Align to Slope", "At zero they stand upright. At one they lean with the ground"
    )
    sink: switch("Sink Roots", "Lower each until no part of its foot hangs in the air", True)

    layer: layer_choice(_GROWS_THERE)
    layer_name: layer_by_name("layer", _GROWS_THERE)
    invert_layer: switch("Invert", "Grow only where the layer does not show")
    region: _object("Region", "Grow only inside this region", "region")
    invert_region: switch("Invert", "Grow only outside the region")
    min_slope: any_number(
        "Min Slope", "Leave gentler ground bare", subtype="ANGLE", min=0, max=math.pi / 2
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
    avoid_rivers: BoolProperty(
        name="Water",
        description="Keep out of rivers, and by Fieldwalk's rule out of lakes and the sea",
        default=True,
    )
    avoid_props: switch("Props", "Keep off props and out of buildings", True)
    avoid_scatters: switch("Larger Plants", "Keep off those of other scatters", True)
    margin: FloatProperty(
        name="Margin",
        description="Bare ground beside roads and rivers",
        default=1,
        min=0,
        subtype="DISTANCE",
    )

    painted_only: switch("Only Where Painted", "Start from bare ground")
    brush_radius: length_in_metres("Radius", "Of the brush", 5)
    brush_density: fraction("Share", "How much of the scatter's Density the brush paints", 1)
    brush_strength: fraction("Strength", "How far one pass goes towards that", 1)
    dabs: CollectionProperty(type=DabProperties, options={"HIDDEN"})
    removed: CollectionProperty(type=SpotProperties, options={"HIDDEN"})


def has_own_rule(obj: bpy.types.Object | None) -> bool:
    return bool(obj and obj.fieldwalk.role == ROLE and scatter_of(obj).rule == "OWN")


def scatter_of(obj: bpy.types.Object) -> ScatterProperties:
    return obj.fieldwalk_scatter

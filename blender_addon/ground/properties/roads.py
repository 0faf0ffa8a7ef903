"""A road's settings."""

import bpy
from bpy import props

from blender_addon.core.properties.makers import (
    any_length,
    any_number,
    choice,
    colour,
    count,
    hidden_text,
    length_in_metres,
    on_change,
    switch,
)
from blender_addon.core.properties.mirror import Mirror
from blender_addon.ground.current import settings_changed
from engine_runtime.authoring.plan import Join, RoadSettings, Span

from .layers import layer_by_name, layer_choice
from .style import IMPORTED, MATERIAL_ITEMS

PRESET_ITEMS = [
    ("ROAD", "Road", "Asphalt with kerbs and markings, on levelled ground", "AUTO", 0),
    ("TRAIL", "Trail", "A narrow strip of levelled ground, painted as sand", "TRACKING", 1),
    ("RIVER", "River", "A channel with water that only runs downhill", "MOD_OCEAN", 2),
    ("RAMP", "Ramp", "An even grade between the ground at its two ends", "IPO_LINEAR", 3),
    ("LAKE", "Lake", "Still water inside a closed curve, at the curve's height", "MATFLUID", 4),
]
_HEIGHT_MODES = [
    ("GROUND", "Follow Ground", "Level from side to side, at the height of the ground"),
    ("FIXED", "Fixed Level", "One height all along"),
    ("GRADE", "Even Grade", "A steady climb from one end to the other"),
    ("CURVE", "Curve", "The heights of the curve itself"),
    ("DOWNHILL", "Downhill", "Follow the ground from the higher end, and cut through each rise"),
]

_BRIDGE_STYLES = [
    ("BUILT", "Built In", "A deck with walls and piers"),
    ("REPEAT", "Repeat a Model", "Copies of your own model, end to end"),
    ("STRETCH", "Stretch a Model", "One copy of your own model, from end to end"),
]


class JoinProperties(Mirror, bpy.types.PropertyGroup):
    mirrors = Join

    spline: props.IntProperty()
    is_end: props.BoolProperty()
    road: hidden_text()
    road_spline: props.IntProperty()
    place: props.FloatProperty()
    count: props.IntProperty()
    owner: hidden_text()  # The id of the road that it was made for.
    anchor: props.FloatVectorProperty(size=2)  # Where its end then was, in the curve's own space.


@on_change(settings_changed)
class SpanProperties(Mirror, bpy.types.PropertyGroup):
    mirrors = Span

    start: any_length("From", "The distance along the road where it starts", min=0)
    end: any_length("To", "The distance along the road where it ends", min=0)


@on_change(settings_changed)
class RoadProperties(Mirror, bpy.types.PropertyGroup):
    mirrors = RoadSettings

    order: count("Order", "Of two roads that meet, the one with the higher number is the later")
    width: any_length("Width", "Without sidewalks and shoulders", min=0, soft_min=0.5)
    tolerance: any_length("Tolerance", "How far the road may stray from its curve", min=0.001)
    max_grade: any_number(
        "Max Grade",
        "Warn about anything steeper",
        subtype="PERCENTAGE",
        min=0,
        soft_max=100,
        precision=0,
    )

    use_curve: switch("Use Curve", "Take materials, width and banking from the curve's own")
    use_joins: switch("Join Ends", "Snap its ends to the roads that they lie on, and theirs to it")
    corner_radius: length_in_metres("Corner Radius", "Of the junctions at its ends", 4)
    joins: props.CollectionProperty(type=JoinProperties)

    use_carve: switch("Carve Ground", "Shape the ground under the road")
    bed_width: any_length("Bed Width", "What is levelled. Zero: the road with its sidewalks", min=0)
    shoulder: any_length("Shoulder", "The blend into the ground on each side", min=0)
    height_mode: choice("Height", "Where heights come from", _HEIGHT_MODES)
    smoothing: any_length("Smoothing", "Even out bumps shorter than this", min=0)
    level: any_length("Level", "The height all along")
    use_ground_ends: switch("Ends on Ground", "Start and end on the ground")
    start_height: any_length("Start", "The height at the first point")
    end_height: any_length("End", "The height at the last point")
    depth: any_length("Channel Depth", "How far the centre line lies below the edges", min=0)
    use_max_cut: switch("Limit Cut", "Limit how far the ground is lowered")
    max_cut: any_length("Max Cut", "The most that the ground is lowered", min=0)
    use_max_fill: switch("Limit Fill", "Limit how far the ground is raised")
    max_fill: any_length("Max Fill", "The most that the ground is raised", min=0)
    wall_height: any_length("Wall Height", "A retaining wall. Zero: none", min=0)
    wall_threshold: any_length("Threshold", "The cut or fill at which the wall begins", min=0)
    wall_taper: any_length(
        "Taper", "The further cut or fill over which it reaches its height", min=0
    )

    use_surface: switch("Surface", "Draw asphalt with kerbs")
    color: colour("Color", "The asphalt's colour")
    elevation: any_length("Elevation", "The step up onto the road", soft_min=0)
    use_markings: switch("Markings", "Draw a dashed centre line")
    marking_color: colour("Marking Color", "The centre line's colour")
    use_sidewalk: switch("Sidewalks", "Draw a sidewalk on each side")
    sidewalk_width: any_length("Sidewalk Width", "Of each sidewalk", min=0)
    sidewalk_color: colour("Sidewalk Color", "The sidewalks' colour")
    texture_size: any_length("Texture Size", "Of one repeat. Zero: the road's width", min=0)
    sidewalk_texture_size: length_in_metres("Side Texture Size", "On kerbs and sidewalks", 2)

    use_paint: switch("Paint Ground", "Give the ground along it a material")
    material: choice("Material", "The ground's colours", MATERIAL_ITEMS)
    ground_layer: layer_choice()
    layer_name: layer_by_name("ground_layer")
    paint_falloff: any_length("Falloff", "The blend beyond each edge", min=0)

    use_water: switch("Water", "Fill the channel with water")
    water_fill: any_number("Fill", "How full the channel is", subtype="FACTOR", min=0, max=1)
    use_lake: switch("Closed Is Lake", "Fill a closed curve with a lake, at the curve's height")

    use_river_bridges: switch("Over Rivers", "Bridge each river crossed")
    bridges: props.CollectionProperty(type=SpanProperties)
    bridge_style: choice("Style", "What its bridges are made of", _BRIDGE_STYLES)
    tunnels: props.CollectionProperty(type=SpanProperties)
    tunnel_height: length_in_metres("Height", "The headroom in the middle of its tunnels", 5)
    source: hidden_text(IMPORTED)


def road_of(obj: bpy.types.Object) -> RoadProperties:
    return obj.fieldwalk_road

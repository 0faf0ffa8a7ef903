"""A road's settings."""

import bpy
from bpy import props

from engine_runtime.authoring.plan import RoadSettings, Span

from .fields import MATERIAL_ITEMS, Fields, source_property

_span, _f = Fields(Span()), Fields(RoadSettings())

PRESET_ITEMS = [
    ("ROAD", "Road", "Asphalt with kerbs and markings, on levelled ground", "AUTO", 0),
    ("TRAIL", "Trail", "A narrow strip of levelled ground, painted as sand", "TRACKING", 1),
    ("RIVER", "River", "A channel with water that only runs downhill", "MOD_OCEAN", 2),
    ("RAMP", "Ramp", "An even grade between the ground at its two ends", "IPO_LINEAR", 3),
]
_HEIGHT_MODES = [
    ("GROUND", "Follow Ground", "Level from side to side, at the height of the ground"),
    ("FIXED", "Fixed Level", "One height all along"),
    ("GRADE", "Even Grade", "A steady climb from one end to the other"),
    ("CURVE", "Curve", "The heights of the curve itself"),
    ("DOWNHILL", "Downhill", "Follow the ground from the higher end, and cut through each rise"),
]


class SpanProperties(bpy.types.PropertyGroup):
    start: _span.length("start", "From", "The distance along the road where it starts", min=0)
    end: _span.length("end", "To", "The distance along the road where it ends", min=0)


class RoadProperties(bpy.types.PropertyGroup):
    order: _f.count("order", "Order", "Where roads cross, the higher number shapes the ground")
    width: _f.length("width", "Width", "Without sidewalks and shoulders", min=0, soft_min=0.5)
    tolerance: _f.length(
        "tolerance", "Tolerance", "How far the polyline may stray from the curve", min=0.001
    )
    max_grade: _f.number(
        "max_grade",
        "Max Grade",
        "Warn about anything steeper",
        subtype="PERCENTAGE",
        min=0,
        soft_max=100,
        precision=0,
    )

    use_carve: _f.switch("use_carve", "Carve Ground", "Shape the ground under the road")
    bed_width: _f.length(
        "bed_width", "Bed Width", "What is levelled. Zero: the road with its sidewalks", min=0
    )
    shoulder: _f.length("shoulder", "Shoulder", "The blend into the ground on each side", min=0)
    height_mode: _f.choice("height_mode", "Height", "Where heights come from", _HEIGHT_MODES)
    smoothing: _f.length("smoothing", "Smoothing", "Even out bumps shorter than this", min=0)
    level: _f.length("level", "Level", "The height all along")
    use_ground_ends: _f.switch("use_ground_ends", "Ends on Ground", "Start and end on the ground")
    start_height: _f.length("start_height", "Start", "The height at the first point")
    end_height: _f.length("end_height", "End", "The height at the last point")
    depth: _f.length(
        "depth", "Channel Depth", "How far the centre line lies below the edges", min=0
    )
    use_max_cut: _f.switch("use_max_cut", "Limit Cut", "Limit how far the ground is lowered")
    max_cut: _f.length("max_cut", "Max Cut", "The most that the ground is lowered", min=0)
    use_max_fill: _f.switch("use_max_fill", "Limit Fill", "Limit how far the ground is raised")
    max_fill: _f.length("max_fill", "Max Fill", "The most that the ground is raised", min=0)
    wall_height: _f.length("wall_height", "Wall Height", "A retaining wall. Zero: none", min=0)
    wall_threshold: _f.length(
        "wall_threshold", "Threshold", "The cut or fill at which the wall begins", min=0
    )
    wall_taper: _f.length(
        "wall_taper", "Taper", "The further cut or fill over which it reaches its height", min=0
    )

    use_surface: _f.switch("use_surface", "Surface", "Draw asphalt with kerbs")
    color: _f.colour("color", "Color", "The asphalt's colour")
    elevation: _f.length("elevation", "Elevation", "The step up onto the road", soft_min=0)
    use_markings: _f.switch("use_markings", "Markings", "Draw a dashed centre line")
    marking_color: _f.colour("marking_color", "Marking Color", "The centre line's colour")
    use_sidewalk: _f.switch("use_sidewalk", "Sidewalks", "Draw a sidewalk on each side")
    sidewalk_width: _f.length("sidewalk_width", "Sidewalk Width", "Of each sidewalk", min=0)
    sidewalk_color: _f.colour("sidewalk_color", "Sidewalk Color", "The sidewalks' colour")

    use_paint: _f.switch("use_paint", "Paint Ground", "Give the ground along it a material")
    material: _f.choice("material", "Material", "The ground's colours", MATERIAL_ITEMS)
    paint_falloff: _f.length("paint_falloff", "Falloff", "The blend beyond each edge", min=0)

    use_water: _f.switch("use_water", "Water", "Fill the channel with water")
    water_fill: _f.number(
        "water_fill", "Fill", "How full the channel is", subtype="FACTOR", min=0, max=1
    )

    use_river_bridges: _f.switch("use_river_bridges", "Over Rivers", "Bridge each river crossed")
    bridges: props.CollectionProperty(type=SpanProperties)
    source: source_property()

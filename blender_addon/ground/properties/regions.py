"""The settings of a material region, a flatten pad or a clearing."""

import bpy
from bpy import props

from blender_addon.ground.current import settings_changed
from blender_addon.ground.objects import show_shape
from engine_runtime.authoring.plan import AreaSettings

from .fields import Fields, StyleProperties

_f = Fields(AreaSettings())

SHAPE_ITEMS = [
    ("CIRCLE", "Circle", "A circle, as wide as the object's larger scale", "MESH_CIRCLE", 0),
    ("RECT", "Rectangle", "A rectangle that turns and scales with the object", "MESH_PLANE", 1),
    ("LINE", "Line", "A band along a curve", "CURVE_DATA", 2),
]


def _shape_changed(settings: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    show_shape(settings.id_data)
    settings_changed(settings)


class RegionProperties(StyleProperties, bpy.types.PropertyGroup):
    order: _f.count("order", "Order", "Where they overlap, the higher number is on top")
    shape: props.EnumProperty(name="Shape", items=SHAPE_ITEMS, update=_shape_changed, options=set())
    width: _f.length("width", "Width", "Of the band along the curve", min=0)
    use_falloff: _f.switch("use_falloff", "Custom Falloff", "Without, it follows the size")
    falloff: _f.length("falloff", "Falloff", "The width of the blend at the edge", min=0)
    use_height: _f.switch(
        "use_height",
        "Own Height",
        "Level at the object's height, not the ground's under its centre",
    )

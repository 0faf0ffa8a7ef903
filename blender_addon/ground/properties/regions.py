"""The settings of a material region, a flatten pad or a clearing."""

import bpy
from bpy import props

from blender_addon.core.properties.makers import any_length, count, on_change, switch
from blender_addon.ground.current import settings_changed
from blender_addon.ground.objects import show_shape
from engine_runtime.authoring.plan import AreaSettings

from .layers import layer_by_name, layer_choice
from .style import StyleProperties

SHAPE_ITEMS = [
    ("CIRCLE", "Circle", "A circle, as wide as the object's larger scale", "MESH_CIRCLE", 0),
    ("RECT", "Rectangle", "A rectangle that turns and scales with the object", "MESH_PLANE", 1),
    ("LINE", "Line", "A band along a curve", "CURVE_DATA", 2),
]


def _shape_changed(settings: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    show_shape(settings.id_data)
    settings_changed(settings)


@on_change(settings_changed)
class RegionProperties(StyleProperties, bpy.types.PropertyGroup):
    mirrors = AreaSettings

    order: count("Order", "Where they overlap, the higher number is on top")
    shape: props.EnumProperty(name="Shape", items=SHAPE_ITEMS, update=_shape_changed, options=set())
    width: any_length("Width", "Of the band along the curve", min=0)
    use_falloff: switch("Custom Falloff", "Without, it follows the size")
    falloff: any_length("Falloff", "The width of the blend at the edge", min=0)
    ground_layer: layer_choice()
    layer_name: layer_by_name("ground_layer")
    is_hole: switch("Hole", "Cut the ground and its collision away, as over a cellar")
    use_height: switch(
        "Own Height",
        "Level at the object's height, not the ground's under its centre",
    )


def region_of(obj: bpy.types.Object) -> RegionProperties:
    return obj.fieldwalk_region

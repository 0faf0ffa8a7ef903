"""Material regions, flatten pads and clearings. They are read and restored with the ground."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.ground.properties import regions

from . import operators, overlay, panels


def _draw_add_menu(layout: bpy.types.UILayout) -> None:
    for shape, name, _, icon, _ in regions.SHAPE_ITEMS:
        layout.operator("fieldwalk.add_region", text=f"{name} Region", icon=icon).shape = shape
    layout.operator("fieldwalk.add_pad", text="Flatten Pad", icon="SNAP_FACE")
    layout.operator("fieldwalk.add_clearing", text="Clearing", icon="SNAP_FACE_CENTER")


FEATURE = Feature(
    classes=classes_in(regions, operators, panels),
    properties=(
        (bpy.types.Object, "fieldwalk_region", PointerProperty(type=regions.RegionProperties)),
    ),
    overlays=(overlay.draw_outlines,),
    add_menu=_draw_add_menu,
)

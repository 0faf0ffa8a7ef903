"""Material regions, flatten pads and clearings. They are read and restored with the ground."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.ground.properties import regions
from blender_addon.ground.properties.terrain import has_terrain

from . import operators, overlay, panels


def _draw_add_menu(layout: bpy.types.UILayout) -> None:
    if has_terrain(bpy.context.scene):
        layout.menu(panels.FIELDWALK_MT_add_region.__name__, icon="MOD_DYNAMICPAINT")


FEATURE = Feature(
    classes=classes_in(regions, operators, panels),
    properties=(
        (bpy.types.Object, "fieldwalk_region", PointerProperty(type=regions.RegionProperties)),
    ),
    overlays=(overlay.draw_outlines,),
    add_menu=_draw_add_menu,
)

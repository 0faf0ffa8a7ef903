"""Roads, trails, rivers and ramps. They are read and restored with the ground."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.ground.properties import roads
from blender_addon.ground.properties.terrain import has_terrain

from . import panels, sliding
from .operators import adding, drawing, spans


def _draw_add_menu(layout: bpy.types.UILayout) -> None:
    for preset, name, _, icon, _ in roads.PRESET_ITEMS if has_terrain(bpy.context.scene) else ():
        added = layout.operator("fieldwalk.add_road", text=name, icon=icon)
        added.preset, added.use_layer = preset, True


FEATURE = Feature(
    classes=classes_in(roads, adding, drawing, spans, panels),
    properties=((bpy.types.Object, "fieldwalk_road", PointerProperty(type=roads.RoadProperties)),),
    on_edit=sliding.slide_edited,
    add_menu=_draw_add_menu,
)

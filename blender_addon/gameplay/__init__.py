"""What cars, pickups and targets share: a chosen model or a stand-in, in the scene and in play."""

import bpy

from blender_addon.core.feature import Feature, classes_in
from blender_addon.core.ui import widgets

from . import stand_in_objects


def _draw_add_menu(layout: bpy.types.UILayout) -> None:
    layout.separator()
    layout.menu("FIELDWALK_MT_add_gameplay", icon="COMMUNITY")


FEATURE = Feature(
    add_menu=_draw_add_menu,
    classes=classes_in(widgets),
    on_edit=stand_in_objects.refresh_edited,
)

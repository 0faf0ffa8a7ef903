"""Props: the scene's ordinary objects, dropping them to the ground, and repeats along curves."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in

from . import conversion, following, operators, panels, properties

FEATURE = Feature(
    classes=classes_in(properties, operators, panels),
    properties=(
        (bpy.types.Object, "fieldwalk_prop", PointerProperty(type=properties.PropProperties)),
        (bpy.types.Object, "fieldwalk_repeat", PointerProperty(type=properties.RepeatProperties)),
        (bpy.types.Object, "fieldwalk_bridge", PointerProperty(type=properties.BridgeProperties)),
    ),
    handlers=(("save_pre", following.before_saving),),
    menus=(("VIEW3D_MT_object", panels.draw_object_menu),),
    add_menu=panels.draw_add_menu,
    on_edit=following.settle_edited,
    on_ground_change=following.settle_all,
    read=conversion.read,
    restore=conversion.restore,
)

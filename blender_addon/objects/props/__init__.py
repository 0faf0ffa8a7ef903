"""Props: the scene's ordinary objects, dropping them to the ground, and repeats along curves."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.ground.current import on_ground_change

from . import conversion, following, operators, panels, properties

on_ground_change.append(following.settle_all)

FEATURE = Feature(
    classes=classes_in(properties, operators, panels),
    properties=(
        (bpy.types.Object, "fieldwalk_prop", PointerProperty(type=properties.PropProperties)),
        (bpy.types.Object, "fieldwalk_repeat", PointerProperty(type=properties.RepeatProperties)),
    ),
    handlers=(
        ("depsgraph_update_post", following.on_update),
        ("save_pre", following.before_saving),
    ),
    menus=(("VIEW3D_MT_object", panels.draw_object_menu),),
    add_menu=panels.draw_add_menu,
    read=conversion.read,
    restore=conversion.restore,
)

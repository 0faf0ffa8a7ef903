"""Props: the scene's ordinary objects, dropping them to the ground, and repeats along curves."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.ground.current import on_ground_change

from . import following, operators, panels, properties
from .conversion import reading as placing
from .conversion import repeats
from .conversion import restoring as restore


def _read(reading: Reading) -> None:
    placing.read(reading)
    repeats.read(reading)


def _restore(restoring: Restoring) -> None:
    repeats.restore(restoring)
    restore.restore(restoring)


on_ground_change.append(following.settle_all)

FEATURE = Feature(
    classes=classes_in(properties, operators, panels),
    properties=(
        (bpy.types.Object, "fieldwalk_prop", PointerProperty(type=properties.PropSettings)),
        (bpy.types.Object, "fieldwalk_repeat", PointerProperty(type=properties.RepeatSettings)),
    ),
    handlers=(
        ("depsgraph_update_post", following.on_update),
        ("save_pre", following.before_saving),
    ),
    menus=(("VIEW3D_MT_object", panels.draw_object_menu),),
    add_menu=panels.draw_add_menu,
    read=_read,
    restore=_restore,
)

"""What is solid in a level that collides by meshes. It is read last, when all models are known."""

import bpy
from bpy.props import PointerProperty

from blender_addon.core.feature import Feature, classes_in
from blender_addon.models import level_collision
from blender_addon.models.level_collision import LevelCollisionProperties

from . import gizmos, operators, overlay, panels
from .conversion import reading, restoring

FEATURE = Feature(
    classes=classes_in(level_collision, operators, panels, gizmos),
    properties=(
        (bpy.types.Scene, "fieldwalk_collision", PointerProperty(type=LevelCollisionProperties)),
    ),
    overlays=(overlay.draw_boxes,),
    upgrades=((2, level_collision.choose_boxes_unless_chosen),),
    read=reading.read,
    restore=restoring.restore,
)

"""What is solid in a level that collides by meshes. It is read last, when all models are known."""

import bpy
from bpy.props import PointerProperty

from ...core.feature import Feature
from ..level_collision import LevelCollision
from . import reading, restoring

FEATURE = Feature(
    classes=(LevelCollision,),
    properties=((bpy.types.Scene, "fieldwalk_collision", PointerProperty(type=LevelCollision)),),
    read=reading.read,
    restore=restoring.restore,
)

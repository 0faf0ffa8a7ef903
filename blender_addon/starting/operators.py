"""Add Terrain and Add Spawn."""

import bpy

from blender_addon.core.scene import is_level, select_only
from blender_addon.core.ui.base import LevelOperator
from blender_addon.ground.layers.conversion import start as start_layers
from blender_addon.ground.properties.terrain import has_terrain
from blender_addon.objects.markers.properties import MARKER, item_of
from blender_addon.play.viewport import Viewport
from engine_runtime.level.level import SPAWN_KINDS

from .setting_up import add_spawn, add_terrain


def has_spawn(scene: bpy.types.Scene) -> bool:
    """Quick enough for a panel, since only an empty can be one."""
    empties = (obj for obj in scene.objects if obj.type == "EMPTY") if is_level(scene) else ()
    return any(obj.fieldwalk.role == MARKER and item_of(obj).kind in SPAWN_KINDS for obj in empties)


def _in_viewport(context: bpy.types.Context) -> bool:
    return bool(context.area and context.area.type == "VIEW_3D")


class FIELDWALK_OT_add_terrain(LevelOperator):
    """Add terrain round the scene. It is level under what is there, and buries none of it"""

    bl_idname = "fieldwalk.add_terrain"
    bl_label = "Add Terrain"

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return (
            "The level has terrain" if has_terrain(context.scene) else super().unavailable(context)
        )

    def run(self, context: bpy.types.Context) -> None:
        add_terrain(context.scene)
        start_layers(context.scene)


class FIELDWALK_OT_add_spawn(LevelOperator):
    """Mark where the player starts: on the floor below the view, or else on a clear floor"""

    bl_idname = "fieldwalk.add_spawn"
    bl_label = "Add Spawn"

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "The level has a spawn" if has_spawn(context.scene) else super().unavailable(context)

    def run(self, context: bpy.types.Context) -> None:
        view = None
        if _in_viewport(context):
            view = Viewport(context.window, context.area).current_camera()
        select_only(context, add_spawn(context.scene, view))

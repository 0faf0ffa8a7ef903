"""Add Terrain, Add Sun and Add Spawn."""

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

from blender_addon.core.scene import is_level, select_only, world_matrix
from blender_addon.core.space import Space
from blender_addon.core.ui.base import LevelOperator, viewports
from blender_addon.ground.layers.conversion import start as start_layers
from blender_addon.ground.properties.terrain import has_terrain
from blender_addon.level.operators import clip_for_outdoors
from blender_addon.lighting.reading import suns_among
from blender_addon.lighting.restoring import add_daylight
from blender_addon.objects.markers.properties import MARKER, item_of
from blender_addon.play.viewport import Viewport
from engine_runtime.level.level import SPAWN_KINDS

from .setting_up import add_spawn, add_terrain


def has_spawn(scene: bpy.types.Scene) -> bool:
    """Quick enough for a panel, since only an empty can be one."""
    empties = (obj for obj in scene.objects if obj.type == "EMPTY") if is_level(scene) else ()
    return any(obj.fieldwalk.role == MARKER and item_of(obj).kind in SPAWN_KINDS for obj in empties)


def lacks_sun(scene: bpy.types.Scene) -> bool:
    """Whether it has lamps, and so none of Fieldwalk's daylight, but nothing to light hills."""
    lamps = [obj for obj in scene.objects if obj.type == "LIGHT" and not obj.hide_render]
    return bool(lamps) and not suns_among(lamps)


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
        for viewport in viewports(context.screen) if context.screen else ():
            clip_for_outdoors(viewport, Space.of(context.scene))


class FIELDWALK_OT_add_sun(LevelOperator):
    """Add an afternoon sun to light the terrain, and a sky unless the scene has its own"""

    bl_idname = "fieldwalk.add_sun"
    bl_label = "Add Sun"

    def run(self, context: bpy.types.Context) -> None:
        add_daylight(context.scene)


class FIELDWALK_OT_add_spawn(LevelOperator):
    """Mark where the player starts: on the floor close below the view, or else on a clear floor"""

    bl_idname = "fieldwalk.add_spawn"
    bl_label = "Add Spawn"

    @classmethod
    def unavailable(cls, context: bpy.types.Context) -> str:
        return "The level has a spawn" if has_spawn(context.scene) else super().unavailable(context)

    def run(self, context: bpy.types.Context) -> None:
        viewport = Viewport(context.window, context.area) if _in_viewport(context) else None
        spawn = add_spawn(context.scene, viewport.current_camera() if viewport else None)
        select_only(context, spawn)
        if viewport:
            _bring_into_view(viewport, spawn)


def _bring_into_view(viewport: Viewport, obj: bpy.types.Object) -> None:
    """The floor below the eye is seldom in the picture."""
    region, view, location = viewport.region, viewport.view, world_matrix(obj).translation
    at = location_3d_to_region_2d(region, view, location)
    if not (at and 0.2 < at.x / region.width < 0.7 and 0.2 < at.y / region.height < 0.8):
        view.view_location = location
        if view.view_perspective == "CAMERA":
            view.view_perspective = "PERSP"

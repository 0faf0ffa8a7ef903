"""Builds the whole valley in the open scene."""

import math
from collections.abc import Callable

import bpy
from mathutils import Vector

from blender_addon.core.scene import select_only
from blender_addon.core.ui.base import viewports
from blender_addon.ground.preview import show_ground_colours
from blender_addon.ground.properties.terrain import terrain_of
from blender_addon.lighting.properties import lighting_of

from . import land, life, scenery, soundscape
from .layout import WALK, on_ground


def build_valley(progress: Callable[[str, float], None]) -> None:
    bpy.context.scene.name = "Valley"
    stages = (
        bpy.ops.fieldwalk.new_level,
        land.shape_ground,
        land.lay_roads,
        land.paint_regions,
        scenery.build_kit,
        scenery.build_village,
        scenery.plant,
        scenery.give_lods,
        soundscape.add_sounds,
        life.add_traffic,
        life.add_villagers,
        life.add_errand,
        _welcome,
    )
    for done, stage in enumerate(stages):
        progress("Building the valley", done / len(stages))
        stage()


def _welcome() -> None:
    """Put the spawn where the walk starts, and have the file open on a view of the valley."""
    spawn, (x, y), (next_x, next_y) = bpy.data.objects["Spawn"], *WALK[:2]
    spawn.location, spawn.rotation_euler.z = on_ground((x, y)), math.atan2(next_x - x, y - next_y)
    select_only(bpy.context, spawn)
    terrain_of(bpy.context.scene).show_outlines = False
    lighting_of(bpy.context.scene).enabled = True
    for screen in bpy.data.screens:
        for viewport in viewports(screen):
            viewport.clip_start, viewport.clip_end = 0.5, 3000
            viewport.overlay.show_floor = False
            show_ground_colours(bpy.context.scene, viewport.shading)
            view = viewport.region_3d
            view.view_location, view.view_distance = (10, -10, 0), 150
            view.view_rotation = Vector((0.5, 1, -0.55)).to_track_quat("-Z", "Y")

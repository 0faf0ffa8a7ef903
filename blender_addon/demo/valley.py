"""Builds the whole valley in the open scene."""

import math
from collections.abc import Callable

import bpy
from mathutils import Vector

from blender_addon.audio.properties.sounds import audio_of
from blender_addon.core.ui.base import viewports
from blender_addon.ground.preview import show_ground_colours
from blender_addon.ground.properties.terrain import terrain_of
from blender_addon.lighting.properties import lighting_of
from blender_addon.lighting.worlds import sky_gradient
from engine_runtime.colour import hex_to_linear

from . import land, life, planting, soundscape, village
from .layout import START, on_ground

_TO_THE_SUN = (-0.72, -0.66, 0.27)
_HORIZON, _ZENITH = "#e8b48c", "#3d5488"
_HIDDEN = ("Kit", "Terrain", "Audio")  # Collections whose wires would clutter the view.


def build_valley(progress: Callable[[str, float], None]) -> None:
    bpy.context.scene.name = "Valley"
    stages = (
        bpy.ops.fieldwalk.new_level,
        # An operator that works on a model reads the whole scene, so these come while it is small.
        *(village.build_kit, planting.prepare_species),
        *(land.shape_ground, village.level_plots, land.lay_roads, land.paint_ground),
        *(village.build_village, village.build_inn, village.build_portals),
        planting.plant,
        soundscape.add_sounds,
        *(life.add_traffic, life.add_villagers),
        _bring_evening,
        _welcome,
    )
    for done, stage in enumerate(stages):
        progress("Building the valley", done / len(stages))
        stage()


def _bring_evening() -> None:
    scene, sun = bpy.context.scene, bpy.data.objects["Sun"]
    sun.rotation_mode = "XYZ"
    sun.rotation_euler = Vector(_TO_THE_SUN).to_track_quat("Z", "Y").to_euler()
    sun.data.color, sun.data.energy = hex_to_linear("#ffb878"), 3.6
    gradient = sky_gradient(scene.world)
    assert gradient
    for stop, colour in zip(gradient.elements, (_HORIZON, _ZENITH), strict=True):
        stop.color = (*hex_to_linear(colour), 1)
    lighting_of(scene).enabled = True


def _welcome() -> None:
    """Put the spawn where the walk starts, and have the file open on a clear view of the valley."""
    scene, spawn = bpy.context.scene, bpy.data.objects["Spawn"]
    spawn.location, spawn.rotation_euler.z = on_ground(START), math.pi / 2
    bpy.ops.object.select_all(action="DESELECT")
    bpy.context.view_layer.objects.active = None
    terrain_of(scene).show_outlines = audio_of(scene).show_zones = False
    for name in _HIDDEN:
        bpy.context.view_layer.layer_collection.children[name].hide_viewport = True
    for viewport in (it for screen in bpy.data.screens for it in viewports(screen)):
        viewport.clip_start, viewport.clip_end = 0.5, 3000
        overlay, shading, view = viewport.overlay, viewport.shading, viewport.region_3d
        overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = False
        overlay.show_relationship_lines = False
        show_ground_colours(scene, shading)
        shading.type, shading.use_scene_lights, shading.use_scene_world = "MATERIAL", True, True
        view.view_location, view.view_distance = (0, -6, 0), 125
        view.view_rotation = Vector((0.45, 1, -0.5)).to_track_quat("-Z", "Y")

"""Keeps the points of a road on the ground while they are moved in Edit Mode."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from blender_addon.core.curves import move_point, selected_points
from blender_addon.core.scene import role_of
from blender_addon.core.space import Space
from blender_addon.core.watching import Edit, edited_objects
from blender_addon.ground.current import tracker_of
from blender_addon.ground.objects import ROAD
from engine_runtime.authoring.sculpting import wanted_stages
from engine_runtime.ground.batches import in_batches

_NEAR_ENOUGH = 0.01


def slide_edited(scene: bpy.types.Scene, edits: Sequence[Edit]) -> None:
    """On the ground as it is before roads carve it, or a point would chase its own road."""
    roads = [it for it in edited_objects(edits) if it.mode == "EDIT" and it.type == "CURVE"]
    roads = [it for it in roads if role_of(it) == ROAD and it.fieldwalk_road.use_curve]
    if not (roads and (landscape := tracker_of(scene).landscape) and landscape.wanted):
        return
    space, bare = Space.of(scene), replace(landscape.wanted, path_profiles=())
    ground = wanted_stages(bare, landscape.plan.relief).flattened
    for obj in roads:
        matrix, points = obj.matrix_world, _sliding_points(obj)
        x, y, z = space.points(np.reshape([matrix @ it.co.xyz for it in points], (-1, 3))).T
        upward = matrix.to_3x3().inverted_safe() @ Vector((0, 0, space.units(1)))
        for point, rise in zip(points, in_batches(ground, x, z) - y if points else (), strict=True):
            if _NEAR_ENOUGH < abs(rise) < np.inf:
                move_point(point, upward * float(rise))


def _sliding_points(obj: bpy.types.Object) -> list[Any]:
    road = obj.fieldwalk_road
    if road.height_mode == "CURVE" or obj.data.dimensions == "2D":
        return []
    has_lakes = road.use_water and road.use_lake
    splines = (it for it in obj.data.splines if not (has_lakes and it.use_cyclic_u))
    return [point for spline in splines for point in selected_points(spline)]

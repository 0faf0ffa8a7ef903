"""Putting new things on the ground."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from bpy import props
from bpy_extras import view3d_utils

from blender_addon.core.curves import smooth_spline
from blender_addon.core.space import Space, directions
from blender_addon.models.level_collision import collides_by_meshes
from engine_runtime.geometry.splines import Spline
from engine_runtime.records import Point3

from .current import current_ground

_REACH = 5000.0
_BENDS = (-40, 0), (-20, -6), (0, 6), (20, 0)
_RING = (-22, 0), (-8, -15), (14, -13), (24, 3), (2, 15)


def has_ground(scene: bpy.types.Scene) -> bool:
    """As `World.has_ground`, without reading the scene."""
    return not collides_by_meshes(scene) or current_ground(scene).environment.terrain is not None


def above_ground(scene: bpy.types.Scene, point: Point3) -> Point3:
    x, y, z = point
    return x, max(y, current_ground(scene).height(x, z)) if has_ground(scene) else y, z


class CurvePointProperties(bpy.types.PropertyGroup):
    co: props.FloatVectorProperty(name="Location", subtype="XYZ")


class CurveArguments:
    """A script passes `points=[{"name": "", "co": (x, y, z)}, ...]`, or gets a default curve."""

    points: props.CollectionProperty(type=CurvePointProperties, options={"HIDDEN", "SKIP_SAVE"})
    smooth: props.BoolProperty(
        name="Smooth", description="A Bezier curve in place of straight pieces", default=True
    )
    cyclic: props.BoolProperty(name="Cyclic", options={"SKIP_SAVE"})

    def spline(
        self, scene: bpy.types.Scene, *, on_the_ground: bool = True, is_round: bool = False
    ) -> Spline:
        space = Space.of(scene)
        points = [space.point(point.co) for point in self.points]
        if not points:
            x, y, z = space.point(scene.cursor.location)
            points = [(x + east, y, z + south) for east, south in (_RING if is_round else _BENDS)]
        if (on_the_ground or not self.points) and has_ground(scene):
            ground = current_ground(scene)
            points = [(x, round(ground.height(x, z), 3), z) for x, _, z in points]
        if self.smooth:
            return smooth_spline(points, cyclic=self.cyclic)
        return Spline(points=tuple(points), cyclic=self.cyclic)


def given(operator: Any, name: str, otherwise: Any) -> Any:
    """An argument whose default depends on the scene. The redo panel then shows the value used."""
    if not operator.properties.is_property_set(name):
        setattr(operator, name, otherwise)
    return getattr(operator, name)


def ground_under_pointer(
    scene: bpy.types.Scene, region: bpy.types.Region, pointer: Sequence[float]
) -> Point3 | None:
    space, ground = Space.of(scene), current_ground(scene)
    view = region, region.data, pointer
    origin = space.points(view3d_utils.region_2d_to_origin_3d(*view, clamp=space.units(_REACH / 3)))
    heading = directions(view3d_utils.region_2d_to_vector_3d(*view))
    distances = np.linspace(0, 1, 1500) ** 1.5 * _REACH
    for _ in range(3):
        x, y, z = (origin + distances[:, None] * heading).T
        is_above = y > ground.heights(x, z)
        enters = np.flatnonzero(is_above[:-1] & ~is_above[1:])
        if not len(enters):
            return None
        at = enters[0]
        distances = np.linspace(distances[at], distances[at + 1], 32)
    return float(x[at]), float(y[at]), float(z[at])

"""The scene's camera, which tells a level with no spawn where to start."""

import math
from collections.abc import Sequence

import bpy
import numpy as np

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import new_object, world_matrix
from blender_addon.core.space import directions, tidy
from engine_runtime.level.collision import Viewpoint
from engine_runtime.play.camera import Camera

from .eye import camera_rotation


def heading_of(matrix: Sequence[Sequence[float]]) -> float:
    """Of a camera or a view. Its right-hand side gives one even when it looks straight down."""
    right_x, _, right_z = directions([row[0] for row in matrix][:3])
    return math.atan2(right_z, -right_x)


def read(reading: Reading) -> None:
    level, camera = reading.level, reading.scene.camera
    if camera and level.mesh_collision and not level.spawn:
        matrix = world_matrix(camera)
        if np.abs(matrix).max() < 1e6:
            position, heading = reading.space.point(matrix.translation), heading_of(matrix)
            turn = tidy(round(heading, 4))
            turn = abs(turn) if abs(turn) > math.pi else turn  # Half a turn has two spellings.
            reading.update(camera=Viewpoint(position=position, rotation_y=turn))


def restore(restoring: Restoring) -> None:
    if stored := restoring.level.camera:
        data, point = bpy.data.cameras.new("Camera"), stored.position
        obj = new_object(restoring.scene, "Camera", "", collection="Level", data=data)
        obj.location = restoring.space.location(point)
        obj.rotation_euler = camera_rotation(Camera(point, stored.rotation_y, 0.0)).to_euler()
        restoring.scene.camera = obj

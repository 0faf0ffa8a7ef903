"""The game's camera, in Blender's terms."""

import math

from mathutils import Quaternion

from engine_runtime.play.camera import Camera

NEAR_CLIP = 0.1


def camera_rotation(camera: Camera) -> Quaternion:
    """Blender's cameras and views look down their -Z."""
    pitch = Quaternion((1, 0, 0), math.pi / 2 + camera.pitch)
    return Quaternion((0, 0, 1), camera.heading + math.pi) @ pitch

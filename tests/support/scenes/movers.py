"""Keyframed objects, and a floor to meet them on."""

import bpy
from bpy_extras.anim_utils import animdata_get_channelbag_for_assigned_slot
from mathutils import Matrix

from blender_addon.core.conversion import read_scene
from engine_runtime.play.game import Game
from tests.support.scenes.props import add


def block(name, low, high, origin=None):
    """A box between two corners, in Blender's axes."""
    middle = [(a + b) / 2 for a, b in zip(low, high, strict=True)]
    obj = add("cube", name, origin or middle, size=1)
    size = Matrix.Diagonal([*(b - a for a, b in zip(low, high, strict=True)), 1])
    obj.data.transform(Matrix.Translation(-obj.location) @ Matrix.Translation(middle) @ size)
    return obj


def curves(obj):
    return animdata_get_channelbag_for_assigned_slot(obj.animation_data).fcurves


def keyed(obj, path, values, interpolation="LINEAR", **settings):
    """`values` are by frame. There are 24 frames in a second."""
    for frame, value in values.items():
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)
    for key in (key for curve in curves(obj) for key in curve.keyframe_points):
        key.interpolation = interpolation
    for name, value in settings.items():
        setattr(obj.fieldwalk_mover, name, value)
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    return obj


def slid(obj, way, seconds=2, **settings):
    start = obj.location.copy()
    end = [a + b for a, b in zip(start, way, strict=True)]
    return keyed(obj, "location", {1: start, 1 + 24 * seconds: end}, **settings)


def hinged_door(name="Door", y=2, **settings):
    """It closes x from -0.5 to 0.5, and opens away from the origin in a second."""
    door = block(name, (-0.5, y, 0), (0.5, y + 0.06, 2.1), origin=(-0.5, y, 0))
    return keyed(door, "rotation_euler", {1: (0, 0, 0), 25: (0, 0, 1.6)}, "BEZIER", **settings)


def yard(scene, kind="MESHES"):
    scene.fieldwalk_terrain.use_terrain, scene.fieldwalk_collision.kind = False, kind
    block("Floor", (-20, -20, -1), (20, 20, 0))
    return scene


def playing(scene, x=0, y=0, z=0):
    """With the player at a place in Blender's axes, facing +Y."""
    game = Game.start(read_scene(scene))
    game.state.teleport((x, z, -y), 3.141592653589793)
    return game

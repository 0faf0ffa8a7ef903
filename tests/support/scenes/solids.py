"""Meshes for the tests of what is solid, and what a level makes of them."""

import bpy
import numpy as np
from mathutils import Euler, Matrix

from blender_addon.core.conversion import read_scene
from blender_addon.core.display.instancer import write_instances
from engine_runtime.world import World

_SQUARE = np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0.5, 0.5, 0), (-0.5, 0.5, 0)])
UPRIGHT = np.pi / 2


def quad(middle, size=(1, 1), turn=(0, 0, 0)):
    return _SQUARE * (*size, 1) @ np.array(Euler(turn).to_matrix()).T + middle


def crown(middle, count=150, size=0.4, reach=1.5, seed=0):
    random = np.random.default_rng(seed)
    return [
        quad(middle + random.uniform(-reach, reach, 3), (size, size), random.uniform(0, 6.3, 3))
        for _ in range(count)
    ]


def box_sides(middle, size):
    """Six quads that share no vertex."""
    corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) / 2
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return list((corners * size + middle)[np.array(sides)])


def sheets(name, quads, *, cut_out=False):
    mesh, points = bpy.data.meshes.new(name), np.reshape(quads, (-1, 3))
    mesh.from_pydata(points, [], np.arange(len(points)).reshape(-1, 4).tolist())
    if cut_out:
        mesh.materials.append(material := bpy.data.materials.new(name))
        nodes = material.node_tree.nodes
        alpha = nodes.new("ShaderNodeVertexColor").outputs["Alpha"]
        material.node_tree.links.new(alpha, nodes["Principled BSDF"].inputs["Alpha"])
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, mesh))
    return obj


def solid_corners(loaded=None):
    """By instance id, (triangles, 3, 3) in Blender's world."""
    loaded = loaded or read_scene(bpy.context.scene)
    world = World(loaded.level, loaded.assets)
    found = {
        identifier: (group.mesh.corners() @ basis.T + position)[..., (0, 2, 1)] * (1, -1, 1)
        for group in world.solid_groups
        for identifier, position, basis in zip(group.ids, group.positions, group.bases, strict=True)
    }
    assert world.problems == []
    return found


def instanced(source, places, turns=None, scales=None):
    source.hide_render = True
    turns = np.zeros((len(places), 3)) if turns is None else turns
    rows = zip(places, turns, scales or [1] * len(places), strict=True)
    matrices = [Matrix.LocRotScale(at, Euler(turn), np.ones(3) * it) for at, turn, it in rows]
    obj = bpy.data.objects.new(f"{source.name} Copies", bpy.data.meshes.new("Points"))
    bpy.context.scene.collection.objects.link(obj)
    write_instances(obj, [source], [0] * len(places), np.array(matrices))
    return obj


def solid_copies():
    names = [identifier.partition("-copies/")[0] for identifier in solid_corners()]
    return {name: names.count(name) for name in names}


def volume(corners):
    """Negative if the triangles face inwards."""
    return np.linalg.det(corners).sum() / 6


def bounds(corners):
    return np.round([corners.min(axis=(0, 1)), corners.max(axis=(0, 1))], 3).tolist()

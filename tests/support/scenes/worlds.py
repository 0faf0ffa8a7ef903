"""Meadows, objects with very many instances, and large terrains."""

import bpy
import numpy as np

from blender_addon.core.conversion import world_of
from engine_runtime.layers.pictures import periodic_noise
from engine_runtime.level.placements import Placements

from .props import add, paint, points


def tuft(name="Tuft"):
    """Seven blades, 40 cm high. It is only a source."""
    turns = np.arange(7) * 0.9
    ways = np.stack([np.cos(turns), np.sin(turns), 0 * turns], axis=1)
    sides = np.cross(ways, (0, 0, 0.015))
    corners = np.stack([0.04 * ways - sides, 0.04 * ways + sides, 0.15 * ways + (0, 0, 0.4)], 1)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners.reshape(-1, 3).tolist(), [], np.arange(21).reshape(-1, 3).tolist())
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    paint(obj, name, (0.15, 0.35, 0.05, 1))
    obj.hide_render = True
    return obj


def post(name="Post", radius=0.5, height=4.0):
    """A solid source that stands on its origin."""
    obj = add("cylinder", name, (0, 0, 0), vertices=8, radius=radius, depth=height)
    for vertex in obj.data.vertices:
        vertex.co.z += height / 2
    obj.hide_render = True
    return obj


def scatter(model, name="Scatter", *, corners=(), **settings):
    """Over the whole terrain, unless it has corners. Gives its settings."""
    given = {key: settings.pop(key) for key in ("surface", "area") if key in settings}
    given |= {"points": points(*corners), "smooth": False} if corners else {}
    bpy.ops.fieldwalk.add_scatter(name=name, model=model, **given or {"area": "TERRAIN"})
    own = bpy.context.object.fieldwalk_scatter
    for key, value in settings.items():
        setattr(own, key, value)
    return own


def on_vertices(source, count, side, name="Meadow"):
    """Instances on the vertices of a mesh, strewn over a square at the height of zero."""
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(count)
    places = np.random.default_rng(1).uniform(-side / 2, side / 2, (count, 3)) * (1, 1, 0)
    mesh.vertices.foreach_set("co", places.astype(np.float32).ravel())
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    obj.instance_type, source.parent, source.hide_render = "VERTS", obj, False
    return obj


def hills(samples):
    """16-bit samples, rough down to the last one."""
    broad = periodic_noise(1, 1024, 2, 200, 2.2)
    rows = np.arange(samples) * (1023 / 4096)
    low, share = rows.astype(int), rows % 1
    for _ in range(2):
        broad = (broad[low] * (1 - share[:, None]) + broad[low + (share > 0)] * share[:, None]).T
    rough = np.random.default_rng(2).integers(0, 40, broad.shape)
    return (broad * 65000 + rough).astype("<u2")


def open_heightmap(scene, path, values, height=120):
    """With a sample to the metre."""
    values.tofile(path)
    terrain = scene.fieldwalk_terrain
    terrain.width, terrain.depth = values.shape[1] - 1, len(values) - 1
    bpy.ops.fieldwalk.open_heightmap(filepath=str(path), width=values.shape[1])
    terrain.heightmap_high = height


def add_roads(count, side, length=500):
    chance = np.random.default_rng(3)
    for _ in range(count):
        turns = chance.uniform(0, 6.28) + np.cumsum(chance.uniform(-0.4, 0.4, 4))
        steps = np.stack([np.cos(turns), np.sin(turns)], axis=1) * length / 4
        line = np.vstack([[0, 0], np.cumsum(steps, axis=0)])
        line += chance.uniform(-side / 2 + 20 - line.min(axis=0), side / 2 - 20 - line.max(axis=0))
        bpy.ops.fieldwalk.add_road(points=points(*line.tolist()))


def everything(world, owner=""):
    """All its instances, also those in tiles, whose ids start so."""
    placed = world.instances + world.tiled.placements(world.level.models, 10**7)
    return placed.where([it.startswith(owner) for it in placed.ids]) if owner else placed


def grown(scene, owner="scatter/") -> Placements:
    return everything(world_of(scene), owner)

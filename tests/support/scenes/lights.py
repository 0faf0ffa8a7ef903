"""Lamps and Worlds."""

from pathlib import Path

import bpy

from tests.support.scenes.materials import Nodes

HDRI = Path(bpy.utils.system_resource("DATAFILES"), "studiolights/world/sunset.exr")


def lamp(kind, name, location=(0, 0, 0), **settings):
    obj = bpy.data.objects.new(name, bpy.data.lights.new(name, kind))
    obj.location = location
    for key, value in settings.items():
        setattr(obj.data, key, value)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def world_of_nodes(scene, wire):
    scene.world = bpy.data.worlds.new("Dusk")
    tree = scene.world.node_tree
    tree.nodes.remove(tree.nodes["Background"])
    tree.links.new(wire(Nodes(tree, None)), tree.nodes["World Output"].inputs["Surface"])


def hdri_world(scene, path=HDRI, strength=1.0):
    image = bpy.data.images.load(str(path))
    world_of_nodes(scene, lambda n: n.Background(n.TexEnvironment(image=image), strength))

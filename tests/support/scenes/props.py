"""Small scenes for the tests of props, models and scatter."""

import bpy
import numpy as np

from bake.gltf import read_bytes
from blender_addon.blend_files import start_empty_file
from blender_addon.core.conversion import read_scene, restore_scene
from blender_addon.core.scene import select_only
from engine_runtime.level import LazyAssets, LoadedLevel
from engine_runtime.level.urls import urls_in


def add(kind, name, location=(0, 0, 0), **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=location, **options)
    obj = bpy.context.object
    obj.name = obj.data.name = name
    return obj


def linked_copy(obj, name, location):
    copy = obj.copy()
    copy.name, copy.location = name, location
    bpy.context.scene.collection.objects.link(copy)
    return copy


def select(*objects):
    select_only(bpy.context, objects[-1])
    for obj in objects:
        obj.select_set(True)


def gather(name, *objects):
    """A collection that is not in the scene."""
    collection = bpy.data.collections.new(name)
    for obj in objects:
        for home in obj.users_collection:
            home.objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def instance(collection, name, location=(0, 0, 0)):
    obj = bpy.data.objects.new(name, None)
    obj.instance_type, obj.instance_collection, obj.location = "COLLECTION", collection, location
    bpy.context.scene.collection.objects.link(obj)
    return obj


def paint(obj, name, colour=(0.8, 0.2, 0.1, 1), image=None):
    material = bpy.data.materials.new(name)
    tree = material.node_tree
    base = tree.nodes["Principled BSDF"].inputs["Base Color"]
    base.default_value = colour
    if image:
        texture = tree.nodes.new("ShaderNodeTexImage")
        texture.image = image
        tree.links.new(texture.outputs[0], base)
    obj.data.materials.append(material)
    return material


def saved_image(path, colour):
    from PIL import Image

    Image.new("RGB", (8, 8), colour).save(path)
    return bpy.data.images.load(str(path))


def pick_instances(obj, collection):
    """Geometry Nodes that put one of the collection's objects on each of the object's points."""
    tree = bpy.data.node_groups.new("Pick", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput GeometryNodeCollectionInfo GeometryNodeInstanceOnPoints NodeGroupOutput"
    points, choices, on_points, output = map(tree.nodes.new, kinds.split())
    choices.inputs["Collection"].default_value = collection
    choices.inputs["Separate Children"].default_value = True
    choices.inputs["Reset Children"].default_value = True
    on_points.inputs["Pick Instance"].default_value = True
    on_points.inputs["Rotation"].default_value = (0.1, 0.2, 0.7)
    tree.links.new(points.outputs[0], on_points.inputs["Points"])
    tree.links.new(choices.outputs[0], on_points.inputs["Instance"])
    tree.links.new(on_points.outputs[0], output.inputs[0])
    obj.modifiers.new("Pick", "NODES").node_group = tree
    return tree


def document(loaded, model, lod=0):
    return read_bytes(loaded.assets.read(loaded.level.models[model].urls[lod]))


def drawn_matrices(keep=lambda instance: instance.is_instance):
    """Blender's own answer: each drawn mesh's name and world matrix."""
    return [
        (item.object.original.name, np.array(item.matrix_world))
        for item in bpy.context.evaluated_depsgraph_get().object_instances
        if item.object.type == "MESH" and len(item.object.data.polygons) and keep(item)
    ]


def block_counts():
    kinds = "objects meshes materials images scenes collections node_groups texts"
    return {kind: len(getattr(bpy.data, kind)) for kind in kinds.split()}


def imported(loaded):
    """Restore a level into a new file, and read that."""
    assets = LazyAssets()
    for url in urls_in(loaded.level):
        assets.add(url, lambda content=loaded.assets.read(url): content)  # noqa: B008
    scene = start_empty_file()
    assert restore_scene(scene, LoadedLevel(loaded.level, assets)) == []
    return read_scene(scene)


def points(*corners):
    """For operators that make a curve."""
    return [{"name": "", "co": (x, y, 0)} for x, y in corners]

"""What Blender really renders, asked of a render engine that draws nothing."""

import bpy
import numpy as np

from bake.gltf import placements
from blender_addon.core.space import Space
from tests.support.scenes.props import document


def rendered_meshes(scene):
    """Each mesh's vertices in the world."""
    found = []

    class Listing(bpy.types.RenderEngine):
        bl_idname = bl_label = "LISTING"

        def render(self, depsgraph):
            for item in depsgraph.object_instances:
                if item.object.type == "MESH" and item.show_self and item.object.data.polygons:
                    found.append([item.matrix_world @ it.co for it in item.object.data.vertices])

    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    bpy.utils.register_class(Listing)
    try:
        scene.render.engine, scene.camera = Listing.bl_idname, camera
        scene.render.resolution_x = scene.render.resolution_y = 4
        bpy.ops.render.render(scene=scene.name)
    finally:
        scene.render.engine = "BLENDER_EEVEE"
        bpy.utils.unregister_class(Listing)
        bpy.data.objects.remove(camera)
    return [np.array(points) for points in found]


def exported_meshes(loaded):
    """The same, from the level's placements and the GLB of each model."""
    level, space = loaded.level, Space()
    corners = {}
    for model in set(level.placements.models):
        file = document(loaded, model)
        corners[model] = [
            space.locations(points @ at[:3, :3].T + at[:3, 3])
            for placed in placements(file)
            for at in placed.matrices
            for primitive in file.items("meshes")[placed.mesh]["primitives"]
            for points in [file.floats(primitive["attributes"]["POSITION"])]
        ]
    matrices = space.matrices(level.placements.positions, level.placements.bases)
    return [
        points @ at[:3, :3].T + at[:3, 3]
        for model, at in zip(level.placements.models, matrices, strict=True)
        for points in corners[model]
    ]


def unmatched(ours, theirs):
    """The bounds of the meshes that only one side has."""
    left, extra = [np.r_[it.min(axis=0), it.max(axis=0)] for it in theirs], []
    for box in (np.r_[it.min(axis=0), it.max(axis=0)] for it in ours):
        gaps = np.abs(np.reshape(left, (-1, 6)) - box).max(axis=1)
        if len(gaps) and gaps.min() < 2e-3:
            left.pop(gaps.argmin())
        else:
            extra.append(box.round(3).tolist())
    return extra, [box.round(3).tolist() for box in left]


def emit(emitter, source, count=10, **settings):
    """Hair particles that are drawn as an object, or as those of a collection."""
    particles = emitter.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    particles.type, particles.count, particles.render_type = "HAIR", count, source.id_type
    setattr(particles, f"instance_{source.id_type.lower()}", source)
    for name, value in settings.items():
        setattr(particles, name, value)
    return particles


def posed_rig(name, location=(0, 0, 0)):
    bpy.ops.object.armature_add(location=location)
    rig = bpy.context.object
    rig.name, rig.pose.bones[0].location = name, (0.5, 1, 2)
    return rig


def skin(obj, rig):
    obj.vertex_groups.new(name="Bone").add(range(len(obj.data.vertices)), 1, "REPLACE")
    obj.modifiers.new("Rig", "ARMATURE").object = rig
    return obj

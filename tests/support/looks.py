"""Cycles' pictures of a scene and of its export, under one and the same light."""

import bpy
import numpy as np
from mathutils import Vector
from PIL import Image


def light_alike(scene, size=96, samples=32):
    """Direct light alone, so that one object's fault shows on no other."""
    for obj in [it for it in scene.objects if it.type in ("LIGHT", "CAMERA")]:
        bpy.data.objects.remove(obj)
    scene.world = bpy.data.worlds.new("Even")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.3, 0.3, 0.3, 1)
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.rotation_euler = 2, (0.7, 0, -0.4)
    scene.camera = bpy.data.objects.new("Eye", bpy.data.cameras.new("Eye"))
    scene.camera.data.type = "ORTHO"
    for obj in (sun, scene.camera):
        scene.collection.objects.link(obj)
    configure(scene, size, samples)


def configure(scene, size, samples):
    render, cycles, view = scene.render, scene.cycles, scene.view_settings
    render.engine, render.dither_intensity, render.use_persistent_data = "CYCLES", 0, True
    render.resolution_x, render.resolution_y, render.resolution_percentage = size, size, 100
    render.use_compositing = render.use_sequencer = render.use_border = False
    render.film_transparent, render.image_settings.media_type = False, "IMAGE"
    render.image_settings.file_format = "PNG"
    cycles.samples, cycles.use_denoising, cycles.use_adaptive_sampling = samples, False, False
    cycles.max_bounces, cycles.seed, cycles.transparent_max_bounces = 0, 0, 8
    if scene.world:  # Mapping its light at the usual size takes longer than a small picture.
        scene.world.cycles.sampling_method, scene.world.cycles.sample_map_resolution = "MANUAL", 256
    view.view_transform, view.look, view.exposure, view.gamma = "Standard", "None", 0, 1


def picture_of(scene, centre, width, path):
    """From above and in front, in sRGB steps."""
    away, camera = Vector((0.5, -1, 0.7)).normalized(), scene.camera
    camera.location, camera.data.ortho_scale = Vector(centre) + away * width * 2, width
    camera.rotation_euler, camera.data.clip_end = away.to_track_quat("Z", "Y").to_euler(), width * 4
    return rendered(scene, path)


def rendered(scene, path):
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True, scene=scene.name)
    return np.asarray(Image.open(path).convert("RGB"), float)


def rms(a, b):
    """Over the pixels where either shows more than the background."""
    is_shown = (np.abs(a - a[0, 0]).max(axis=2) > 0) | (np.abs(b - b[0, 0]).max(axis=2) > 0)
    return float(np.sqrt(np.mean((a - b)[is_shown] ** 2)))

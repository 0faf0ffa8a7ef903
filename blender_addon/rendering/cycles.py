"""An empty scene for Cycles, and the pixels that it makes."""

import os

import bpy
import numpy as np

type Pixels = np.typing.NDArray[np.float32]  # (height, width, 4), from the bottom row up.


def empty_scene(samples: int) -> bpy.types.Scene:
    for kind in ("objects", "meshes", "materials", "node_groups", "images", "worlds", "libraries"):
        bpy.data.batch_remove(list(getattr(bpy.data, kind)))
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.device = "CYCLES", "CPU"
    scene.cycles.samples, scene.cycles.use_adaptive_sampling = samples, False
    scene.cycles.use_denoising, scene.cycles.max_bounces = False, 0
    scene.render.threads_mode = "FIXED"
    scene.render.threads = max(1, (os.process_cpu_count() or 1) - 1)  # One is left for play.
    return scene


def pixels_of(image: bpy.types.Image) -> Pixels:
    width, height = image.size
    pixels = np.empty((height, width, 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return np.nan_to_num(pixels, copy=False, posinf=0, neginf=0)

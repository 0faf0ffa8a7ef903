"""Renders a World as an equirectangular picture."""

import math
from pathlib import Path

import bpy

from engine_runtime.errors import InputError
from engine_runtime.progress import Progress

from .cycles import empty_scene

_SAMPLES = 2


def bake_panorama(file: Path, width: int, frame: int, *, progress: Progress) -> bytes:
    """`file` holds one World. Gives a Radiance picture whose middle faces +X."""
    scene, picture = empty_scene(_SAMPLES), file.with_suffix(".hdr")
    with bpy.data.libraries.load(str(file)) as (stored, loaded):
        loaded.worlds = stored.worlds
    (scene.world,) = loaded.worlds
    _keep_backdrop(scene.world)
    lens = bpy.data.cameras.new("Round")
    lens.type, lens.panorama_type = "PANO", "EQUIRECTANGULAR"
    scene.camera = bpy.data.objects.new("Round", lens)
    scene.camera.rotation_euler = math.pi / 2, 0, -math.pi / 2
    scene.collection.objects.link(scene.camera)
    render, scene.frame_current, scene.cycles.filter_width = scene.render, frame, 1
    render.resolution_x, render.resolution_y, render.resolution_percentage = width, width // 2, 100
    render.image_settings.file_format, render.filepath = "HDR", str(picture)
    progress("Rendering", 0)
    try:
        bpy.ops.render.render(write_still=True)
    except RuntimeError as error:
        raise InputError("", str(error).strip()[-200:], "Mend its nodes") from None
    return picture.read_bytes()


def _keep_backdrop(world: bpy.types.World) -> None:
    """What EEVEE shows behind everything: no sun's disc, and nothing of the volume before it."""
    tree = world.node_tree
    output = tree.get_output_node("EEVEE")
    for node in [it for it in tree.nodes if it.type == "OUTPUT_WORLD" and it != output]:
        tree.nodes.remove(node)
    for link in output.inputs["Volume"].links:
        tree.links.remove(link)
    output.target, world.cycles.sampling_method = "ALL", "NONE"
    world.cycles_visibility.camera = True
    for node in (node for each in (tree, *bpy.data.node_groups) for node in each.nodes):
        if node.type == "TEX_SKY":
            node.sun_disc = False

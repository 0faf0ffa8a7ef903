"""How like their sources exported materials look, and what a bake costs.

./run bench materials [BLEND ...]    the tests' set-ups, and then each material of those files
"""

import os
import resource
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

import fieldwalk
from blender_addon.blend_files import open_blend, start_empty_file
from blender_addon.core.conversion import read_scene
from blender_addon.models.files.scene_assets import SceneAssets
from blender_addon.models.files.textures import baked_now
from blender_addon.models.materials.losses import texture_faults
from blender_addon.models.scene.digests import material_facts
from tests.support.looks import light_alike, picture_of, rms
from tests.support.scenes.materials import BAKED, SET_UPS, sample

SIDE = 1024
SAMPLES = 512  # With fewer, two renders of one model differ by their noise.


def cpu_seconds():
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(it.ru_utime + it.ru_stime for it in used)


def largest_users(scene):
    """By material: an object's name, and the middle and the width of its box."""
    found = {}
    for obj in (it for it in scene.objects if it.type == "MESH" and not it.hide_render):
        if obj.data.polygons and obj.visible_get():
            matrix = np.array(obj.matrix_world)
            corners = np.array(obj.bound_box) @ matrix[:3, :3].T + matrix[:3, 3]
            view = obj.name, corners.mean(axis=0), np.linalg.norm(np.ptp(corners, axis=0))
            for material in filter(None, (slot.material for slot in obj.material_slots)):
                found[material.name] = max(
                    found.get(material.name, view), view, key=lambda it: it[2]
                )
    return found


def lacks_an_image(name):
    """Blender renders it magenta."""
    return any(texture_faults(name, material_facts(bpy.data.materials[name])))


def pictures(scene, views, folder):
    """Of each object alone."""
    light_alike(scene, samples=SAMPLES)
    found = {}
    for material, (name, middle, width) in views.items():
        for obj in (it for it in scene.objects if it.type not in ("LIGHT", "CAMERA")):
            obj.hide_render = obj.name != name
        found[material] = picture_of(scene, middle, width, folder / "picture.png")
    return found


def imported(file):
    scene = start_empty_file()
    bpy.ops.import_scene.gltf(filepath=str(file))
    return scene


def compare(blend, folder):
    scene = open_blend(blend)
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for obj in scene.objects:  # So that only the materials differ.
        obj.animation_data_clear()
        for modifier in (it for it in obj.modifiers if it.type == "SUBSURF"):
            modifier.render_levels = modifier.levels
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "still.blend"), copy=True)
    bpy.ops.export_scene.gltf(filepath=str(folder / "peer.glb"), export_apply=True)
    views = largest_users(scene)
    for name in filter(lacks_an_image, list(views)):
        print(f"left out: {name} of {blend.name}, whose image is missing", file=sys.stderr)
        del views[name]
    source = pictures(scene, views, folder)
    fieldwalk.export_level(folder / "still.blend", folder / blend.stem, target="gltf")
    files = folder / blend.stem / "level.glb", folder / "peer.glb"
    sides = [pictures(imported(file), views, folder) for file in files]
    return {name: [rms(source[name], side[name]) for side in sides] for name in views}


def bake_seconds(name, folder):
    """Ours with its Blender's start, its unwrapping and its PNG; and Cycles' own bare bake."""
    scene = start_empty_file()
    scene.fieldwalk_baking.density, scene.fieldwalk_baking.largest = 4096, str(SIDE)
    obj = sample(name, SET_UPS[name], folder)
    (shape,) = SceneAssets(read_scene(scene).assets).shapes.values()
    started = cpu_seconds()
    baked_now(shape.texture_sources())
    ours, nodes = cpu_seconds() - started, obj.active_material.node_tree.nodes
    nodes.active = nodes.new("ShaderNodeTexImage")
    nodes.active.image, nodes.active.select = bpy.data.images.new("Peer", SIDE, SIDE), True
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 2, False
    started = cpu_seconds()
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"COLOR"})
    return len(shape.textures[0].plan.channels), ours, cpu_seconds() - started


def timings(folder):
    os.environ["FIELDWALK_CACHE"] = str(folder / "timed")
    yield f"CPU seconds at {SIDE} px: channels, ours for each, and a bare bake of one"
    for name in BAKED:
        channels, ours, peer = bake_seconds(name, folder)
        yield f"  {name:32} {channels} {ours / channels:6.1f} {peer:6.1f}"


def main(folder):
    lines, os.environ["FIELDWALK_CACHE"] = [], str(folder / "cache")
    start_empty_file()
    for number, (name, wire) in enumerate(SET_UPS.items()):
        sample(name, wire, folder, (20 * number, 0, 0.5))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "set-ups.blend"))
    for blend in (folder / "set-ups.blend", *map(Path, sys.argv[1:])):
        found = compare(blend, folder)
        lines.append(f"{blend.stem}: RMS in sRGB steps, ours and that of Blender's exporter")
        lines += [f"  {name:32} {ours:6.1f} {peer:6.1f}" for name, (ours, peer) in found.items()]
    print("\n".join([*lines, *timings(folder)]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

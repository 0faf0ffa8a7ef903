"""How much a level of detail looks like its source. Shares no code with the baker; needs bpy.

    python lookcheck.py SOURCE.glb LEVEL.glb [--size 256] [--png SHEET.png]

Both files go through Blender's glTF importer and are drawn by Cycles, in the rest pose, from six
fixed orthographic views framed on the source. Shading is a formula, so nothing is noisy: ambient
light, one low key light, a highlight and emission. It honours base colour, vertex colours, normal
maps, roughness, metalness, alpha and back-face culling. There are no shadows and no mipmaps.
The bpy wheel may be unable to import compressed files; give it the baker's plain level 0 instead.

Prints one JSON object. Errors are RMS differences in 8-bit sRGB steps, over a sky-blue background:
  rms          over the union of both silhouettes
  rms_quarter  the same, with the pictures scaled down four times (64 px by default)
  rms_inside   only where both are solid: texture and shading without the outline
  coverage     the level's silhouette area over the source's; coverage_worst is the worst view's
  holes_pct    the share of the source's silhouette where the level has a gap that it encloses
  triangles, primitives   as drawn, so each instance counts
"""

import argparse
import json
import math
import os
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Vector

VIEWS = ((20, 5), (80, 25), (145, 10), (205, 45), (262, -15), (320, 70))  # Azimuth, elevation.
LIGHT = Vector((-0.7, 0.55, 0.45)).normalized()  # Right, up, towards the eye.
BACKGROUND = np.array([0.35, 0.5, 0.75])


def load(path):
    """A fresh scene whose model is in a collection of its own, which is returned."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    model = bpy.data.collections.new("Model")
    bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True, loglevel=50)
    for thing in list(bpy.context.scene.objects):
        model.objects.link(thing)
        if thing.type == "MESH" and not thing.data.materials:
            thing.data.materials.append(bpy.data.materials.new("Plain"))
    for armature in bpy.data.armatures:
        armature.pose_position = "REST"
    for material in bpy.data.materials:
        shade(material)
    return model


def survey():
    """The drawn vertices in world space, and the counts of triangles and primitives."""
    points, triangles, primitives = [], 0, 0
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "MESH" and len((mesh := instance.object.data).polygons):
            local, slots = np.empty((len(mesh.vertices), 3)), np.empty(len(mesh.polygons), int)
            mesh.vertices.foreach_get("co", local.ravel())
            mesh.polygons.foreach_get("material_index", slots)
            matrix = np.array(instance.matrix_world)
            points.append(local @ matrix[:3, :3].T + matrix[:3, 3])
            triangles += len(mesh.loop_triangles)
            primitives += len(np.unique(slots))
    return np.concatenate(points), {"triangles": triangles, "primitives": primitives}


def shade(material):
    """Feeds the inputs of the importer's Principled BSDF to a formula. Unlit materials stay."""
    tree = material.node_tree
    output = next(n for n in tree.nodes if n.type == "OUTPUT_MATERIAL")
    bsdf = next((n for n in tree.nodes if n.type == "BSDF_PRINCIPLED"), None)

    def node(kind, *inputs, operation=None):
        made = tree.nodes.new(f"ShaderNode{kind}")
        if operation:
            made.operation = operation
        for socket, value in zip(made.inputs, inputs, strict=False):
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, socket)
            else:
                socket.default_value = value
        return made.outputs[1 if operation == "DOT_PRODUCT" else 0]

    def given(name):
        socket = bsdf.inputs[name]
        if socket.is_linked:
            return socket.links[0].from_socket
        return socket.default_value if socket.type == "VALUE" else socket.default_value[:3]

    def scalar(operation, *inputs):
        return node("Math", *inputs, operation=operation)

    def vector(operation, *inputs):
        return node("VectorMath", *inputs, operation=operation)

    def spread(value):
        return node("CombineXYZ", value, value, value)

    geometry = tree.nodes.new("ShaderNodeNewGeometry").outputs
    surface, alpha = output.inputs["Surface"].links[0].from_socket, 1.0
    if bsdf:
        normal = given("Normal") if bsdf.inputs["Normal"].is_linked else geometry["Normal"]
        half = (LIGHT + Vector((0, 0, 1))).normalized()
        diffuse, glint = (
            scalar("MAXIMUM", vector("DOT_PRODUCT", normal, d), 0) for d in (LIGHT, half)
        )
        gloss = scalar("SUBTRACT", 1, given("Roughness"))
        glint = scalar("MULTIPLY", scalar("POWER", glint, 24), scalar("MULTIPLY", gloss, gloss))
        light = scalar("MULTIPLY_ADD", diffuse, 0.9, 0.2)
        light = scalar("MULTIPLY_ADD", glint, given("Metallic"), light)
        colour = vector(
            "MULTIPLY_ADD",
            given("Base Color"),
            spread(light),
            spread(scalar("MULTIPLY", glint, 0.2)),
        )
        colour = vector(
            "MULTIPLY_ADD", given("Emission Color"), spread(given("Emission Strength")), colour
        )
        surface, alpha = node("Emission", colour), given("Alpha")
    if material.use_backface_culling:
        alpha = scalar("MULTIPLY", alpha, scalar("SUBTRACT", 1, geometry["Backfacing"]))
    tree.links.new(
        node("MixShader", alpha, node("BsdfTransparent"), surface), output.inputs["Surface"]
    )
    material.cycles.emission_sampling = "NONE"


def framings(points, views=VIEWS):
    """For each view, the matrix that puts the points in a unit square, to be seen from +Z."""
    for azimuth, elevation in views:
        turn = Matrix.Rotation(math.radians(elevation - 90), 4, "X") @ Matrix.Rotation(
            math.radians(-azimuth), 4, "Z"
        )
        seen = points @ np.array(turn)[:3, :3].T
        low, high = seen.min(axis=0), seen.max(axis=0)
        side = 1.15 * max(*(high - low)[:2], 0.02 * (high - low)[2])
        yield Matrix.Scale(1 / side, 4) @ Matrix.Translation(-(low + high) / 2) @ turn


def draw(model, frames, size):
    """All views side by side, as linear, premultiplied RGBA of shape (size, views × size, 4)."""
    scene = bpy.context.scene
    for thing in model.objects:
        if thing.type == "MESH":
            # Cycles would pass through both faces of a slab that has collapsed flat. Part them.
            lift = thing.modifiers.new("Lift", "DISPLACE")
            lift.direction, lift.mid_level = "CUSTOM_NORMAL", 0
            lift.strength = 2e-5 / max((frames[0] @ thing.matrix_world).median_scale, 1e-9)
    for thing in list(scene.collection.objects):
        scene.collection.objects.unlink(thing)
    for child in list(scene.collection.children):
        scene.collection.children.unlink(child)
    for number, frame in enumerate(frames):
        copy = bpy.data.objects.new("View", None)
        copy.instance_type, copy.instance_collection = "COLLECTION", model
        copy.matrix_world = Matrix.Translation((number - (len(frames) - 1) / 2, 0, 0)) @ frame
        scene.collection.objects.link(copy)
    scene.camera = bpy.data.objects.new("Eye", bpy.data.cameras.new("Eye"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location.z = 30
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", len(frames)

    render, cycles = scene.render, scene.cycles
    render.engine, render.film_transparent = "CYCLES", True
    render.resolution_x, render.resolution_y = size * len(frames), size
    render.threads_mode, render.threads = "FIXED", 1
    render.image_settings.file_format, render.image_settings.exr_codec = "OPEN_EXR", "NONE"
    cycles.samples = int(np.clip((512 // size) ** 2, 4, 64))
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.pixel_filter_type, cycles.max_bounces = "BOX", 0
    cycles.transparent_max_bounces = cycles.min_transparent_bounces = 256
    with tempfile.TemporaryDirectory() as folder:
        render.filepath = str(Path(folder, "views.exr"))
        bpy.ops.render.render(write_still=True)
        pixels = np.empty((size, size * len(frames), 4), np.float32)
        bpy.data.images.load(render.filepath).pixels.foreach_get(pixels.ravel())
    return pixels[::-1]


def shown(picture):
    """sRGB from 0 to 255, over the background."""
    linear = (picture[..., :3] + (1 - picture[..., 3:]) * BACKGROUND).clip(0, 1)
    return 255 * np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def quarter(picture):
    return picture.reshape(len(picture) // 4, 4, -1, 4, 4).mean(axis=(1, 3))


def holes(source, level):
    empty = level[..., 3] < 0.5
    outside, grown = None, np.pad(np.zeros_like(empty[1:-1, 1:-1]), 1, constant_values=True)
    while not np.array_equal(outside, grown):
        outside = grown
        grown = empty & np.any(
            [np.roll(outside, by, axis) for by in (-1, 0, 1) for axis in (0, 1)], axis=0
        )
    solid = source[..., 3] > 0.99
    return (empty & ~outside & solid).sum() / max(solid.sum(), 1)


def compare(source, level):
    def rms(a, b, inside=False):
        where = np.minimum(a, b)[..., 3] > 0.99 if inside else np.maximum(a, b)[..., 3] > 0.01
        return float(np.sqrt(np.square(shown(a) - shown(b))[where].mean())) if where.any() else 0.0

    before, after = (
        p[..., 3].reshape(len(p), -1, len(p)).sum(axis=(0, 2)) for p in (source, level)
    )
    ratios = (after + 1) / (before + 1)
    figures = {
        "rms": rms(source, level),
        "rms_quarter": rms(quarter(source), quarter(level)),
        "rms_inside": rms(source, level, inside=True),
        "coverage": after.sum() / before.sum(),
        "coverage_worst": ratios[np.abs(np.log(ratios)).argmax()],
        "holes_pct": 100 * holes(source, level),
    }
    return {name: round(float(value), 3) for name, value in figures.items()}


def save(pictures, path):
    colours = np.concatenate([shown(picture) for picture in pictures])[::-1] / 255
    image = bpy.data.images.new("Sheet", colours.shape[1], len(colours))
    image.pixels.foreach_set(
        np.dstack([colours, np.ones(colours.shape[:2])]).astype(np.float32).ravel()
    )
    image.save(filepath=str(path.resolve()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", type=Path)
    parser.add_argument("level", type=Path)
    parser.add_argument("--size", type=int, default=256, help="pixels a view, a multiple of 4")
    parser.add_argument("--png", type=Path, help="also write the views, the source's above")
    args = parser.parse_args()
    if args.size < 16 or args.size % 4:
        parser.error("--size must be a multiple of 4, and 16 or more")
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(sys.stderr.fileno(), 1)  # Blender's own chatter goes to stderr.

    model = load(args.source)
    points, source_counts = survey()
    frames = list(framings(points))
    source = draw(model, frames, args.size)
    model = load(args.level)
    counts = survey()[1]
    level = draw(model, frames, args.size)
    if args.png:
        save([source, level], args.png)
    result = {"size": args.size, **compare(source, level), **counts}
    result |= {f"source_{name}": count for name, count in source_counts.items()}
    print(json.dumps(result), file=answer, flush=True)


if __name__ == "__main__":
    main()

"""Builds a World from a sky or a panorama."""

from pathlib import PurePosixPath

import bpy
from mathutils import Vector

from engine_runtime.colour import hex_to_linear
from engine_runtime.errors import InputError
from engine_runtime.level import Assets
from engine_runtime.level.lighting import Panorama, Sky

_GRADIENT = "Fieldwalk Sky"


def sky_gradient(world: bpy.types.World | None) -> bpy.types.ColorRamp | None:
    node = world.node_tree.nodes.get(_GRADIENT) if world and world.node_tree else None
    return node.color_ramp if node else None


def sky_world(sky: Sky) -> bpy.types.World:
    world, background, direction = _new_world(sky.strength)
    world.color = hex_to_linear(sky.horizon)
    colour = add_sky_colour(world.node_tree, direction, sky)
    world.node_tree.links.new(colour, background.inputs["Color"])
    return world


def panorama_world(panorama: Panorama, assets: Assets) -> bpy.types.World:
    image = panorama_image(panorama, assets)
    world, background, direction = _new_world(panorama.strength)
    colour = add_panorama_colour(world.node_tree, direction, image, panorama.rotation_y)
    world.node_tree.links.new(colour, background.inputs["Color"])
    return world


def panorama_image(panorama: Panorama, assets: Assets) -> bpy.types.Image:
    """Packed, so that it needs no file."""
    content, suffix = assets.read(panorama.url), PurePosixPath(panorama.url).suffix
    image = bpy.data.images.new(f"Sky{suffix}", 1, 1)
    image.pack(data=content or b"\0", data_len=len(content) or 1)
    image.source, image.filepath_raw = "FILE", f"//{image.name}"
    image.colorspace_settings.name = "Linear Rec.709" if suffix in (".hdr", ".exr") else "sRGB"
    if not image.size[0]:
        bpy.data.images.remove(image)
        cause = "The panorama is cut off or of an unknown format"
        raise InputError(panorama.url, cause, "Copy the file again, or export again")
    return image


def _new_world(strength: float) -> tuple[bpy.types.World, bpy.types.Node, bpy.types.NodeSocket]:
    world = bpy.data.worlds.new("Sky")
    nodes = world.node_tree.nodes
    background = next(node for node in nodes if node.type == "BACKGROUND")
    background.inputs["Strength"].default_value = strength
    view = nodes.new("ShaderNodeTexCoord")
    view.location = (background.location.x - 1000, background.location.y)
    return world, background, view.outputs["Generated"]


def add_panorama_colour(
    tree: bpy.types.NodeTree, direction: bpy.types.NodeSocket, image: bpy.types.Image, turn: float
) -> bpy.types.NodeSocket:
    """Nodes for a panorama's colour in a direction."""
    mapping, texture = map(tree.nodes.new, ("ShaderNodeMapping", "ShaderNodeTexEnvironment"))
    for column, node in enumerate((mapping, texture), 1):
        node.location = direction.node.location + Vector((300 * column, 0))
    mapping.inputs["Rotation"].default_value[2], texture.image = -turn, image
    tree.links.new(direction, mapping.inputs["Vector"])
    tree.links.new(mapping.outputs[0], texture.inputs["Vector"])
    return texture.outputs["Color"]


def add_sky_colour(
    tree: bpy.types.NodeTree, direction: bpy.types.NodeSocket, sky: Sky
) -> bpy.types.NodeSocket:
    """Nodes for the sky's colour in a direction."""
    kinds = ("ShaderNodeSeparateXYZ", "ShaderNodeMapRange", "ShaderNodeValToRGB")
    axes, rise, ramp = map(tree.nodes.new, kinds)
    for column, node in enumerate((axes, rise, ramp), 1):
        node.location = direction.node.location + Vector((200 * column, 0))
    # The upper half of an S: quick from the horizon, then settling with no visible edge.
    rise.interpolation_type = "SMOOTHSTEP"
    for name, value in {"From Min": -0.7, "From Max": 0.7, "To Min": -1}.items():
        rise.inputs[name].default_value = value
    ramp.name = ramp.label = _GRADIENT
    for stop, colour in zip(ramp.color_ramp.elements, (sky.horizon, sky.zenith), strict=True):
        stop.color = (*hex_to_linear(colour), 1)
    tree.links.new(direction, axes.inputs[0])
    tree.links.new(axes.outputs["Z"], rise.inputs["Value"])
    tree.links.new(rise.outputs[0], ramp.inputs[0])
    return ramp.outputs["Color"]

"""Fades what is far away into the sky, which hides where culling begins."""

import math

import bpy
import numpy as np

from blender_addon.lighting.worlds import add_panorama_colour, add_sky_colour, panorama_image
from blender_addon.models.files.baking import Baking
from blender_addon.rendering.cycles import pixels_of
from engine_runtime.colour import hex_to_linear, srgb_to_linear
from engine_runtime.errors import InputError, Problem
from engine_runtime.level import LoadedLevel
from engine_runtime.level.lighting import Lighting, Panorama

_THICKENING = 2.2  # The power of the distance: clear nearby, and dense only near the end.
_BLURRED = (32, 16)  # The pixels of a panorama that the haze takes its colours from.
_BLOCK = 8  # Each is the median of this many squared, which leaves out the sun.


class Haze:
    """Works on copies of materials, in slots of play's own objects, so nothing authored changes."""

    def __init__(self, loaded: LoadedLevel, lighting: Lighting) -> None:
        self.problems: list[Problem] = []
        self._assets, haze, self._panorama = loaded.assets, lighting.haze, lighting.panorama
        self._copies: dict[int, bpy.types.Material] = {}
        self._distance = self._reach = (haze and haze.distance) or math.inf
        self._group = self._baking = self._blurred = None
        if haze and not haze.enabled:
            return
        if lighting.panorama and not (haze and haze.color):
            self._baking = Baking(loaded, {lighting.panorama.url})
            self._blurred = bpy.data.images.new("Haze", *_BLURRED, float_buffer=True)
        self._group = _build_group(lighting, self._blurred)
        self._is_clear = bool(self._baking)

    def reach(self, draw_distance: float) -> None:
        self._reach = min(self._distance, draw_distance)
        if self._group:
            share = self._group.nodes["Share"]
            share.inputs[1].default_value = math.inf if self._is_clear else self._reach

    def poll(self, *, wait: bool = False) -> None:
        """There is no haze until the panorama that colours it is baked."""
        if self._baking and wait:
            self._baking.wait()
        if not (self._baking and self._panorama and self._baking.step()):
            return
        self.problems, self._baking = self._baking.problems, None
        if not self.problems:
            self._blur(self._panorama)
            self.reach(self._reach)

    def close(self) -> None:
        if self._baking:
            self._baking.cancel()

    def _blur(self, panorama: Panorama) -> None:
        try:
            image = panorama_image(panorama, self._assets)
        except InputError as error:
            self.problems.append(Problem.of(error))
            return
        width, height = _BLURRED
        image.scale(width * _BLOCK, height * _BLOCK)
        pixels = pixels_of(image) if image.is_float else srgb_to_linear(pixels_of(image))
        bpy.data.images.remove(image)
        blocks = pixels.reshape(height, _BLOCK, width, _BLOCK, 4)
        if self._blurred:
            self._blurred.pixels.foreach_set(np.median(blocks, (1, 3)).astype(np.float32).ravel())
            self._blurred.update()
        self._is_clear = False

    def cover(self, obj: bpy.types.Object) -> None:
        for slot in obj.material_slots if self._group else ():
            if material := slot.material:
                slot.link, slot.material = "OBJECT", self.copy_of(material)

    def copy_of(self, material: bpy.types.Material) -> bpy.types.Material:
        if not self._group:
            return material
        if material.session_uid not in self._copies:
            hazy = self._hazy(material)
            self._copies[material.session_uid] = self._copies[hazy.session_uid] = hazy
        return self._copies[material.session_uid]

    def _hazy(self, material: bpy.types.Material) -> bpy.types.Material:
        """One whose holes cannot be found stays as it is, since haze would fill them."""
        tree = material.node_tree
        output = tree.get_output_node("EEVEE") if tree else None
        if not (output and output.inputs["Surface"].is_linked):
            return material
        last = output.inputs["Surface"].links[0].from_node
        if last.type != "BSDF_PRINCIPLED" and _may_have_holes(tree):
            return material

        copy = material.copy()
        nodes, links = copy.node_tree.nodes, copy.node_tree.links
        surface = nodes[output.name].inputs["Surface"]
        source, haze = surface.links[0].from_socket, nodes.new("ShaderNodeGroup")
        haze.node_tree = self._group
        links.new(source, haze.inputs[0])
        result = haze.outputs[0]
        if last.type == "BSDF_PRINCIPLED" and _has_alpha(source.node):
            alpha, mix = source.node.inputs["Alpha"], nodes.new("ShaderNodeMixShader")
            mix.inputs[0].default_value, alpha.default_value = alpha.default_value, 1.0
            for link in alpha.links:
                links.new(link.from_socket, mix.inputs[0])
                links.remove(link)
            links.new(nodes.new("ShaderNodeBsdfTransparent").outputs[0], mix.inputs[1])
            links.new(result, mix.inputs[2])
            result = mix.outputs[0]
        links.new(result, surface)
        return copy


def _has_alpha(principled: bpy.types.Node) -> bool:
    alpha = principled.inputs["Alpha"]
    return alpha.is_linked or alpha.default_value < 1


def _may_have_holes(tree: bpy.types.NodeTree) -> bool:
    return any(
        node.type == "BSDF_TRANSPARENT"
        or (node.type == "BSDF_PRINCIPLED" and _has_alpha(node))
        or (node.type == "GROUP" and node.node_tree and _may_have_holes(node.node_tree))
        for node in tree.nodes
    )


def _build_group(lighting: Lighting, blurred: bpy.types.Image | None) -> bpy.types.NodeTree:
    group = bpy.data.node_groups.new("Fieldwalk Haze", "ShaderNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Shader", in_out=side, socket_type="NodeSocketShader")
    new, link = group.nodes.new, group.links.new
    share, density = new("ShaderNodeMath"), new("ShaderNodeMath")
    share.name, share.operation, share.use_clamp = "Share", "DIVIDE", True
    density.operation, density.inputs[1].default_value = "POWER", _THICKENING
    link(new("ShaderNodeCameraData").outputs["View Distance"], share.inputs[0])
    link(share.outputs[0], density.inputs[0])

    mix = new("ShaderNodeMixShader")
    link(density.outputs[0], mix.inputs[0])
    link(new("NodeGroupInput").outputs[0], mix.inputs[1])
    link(_glow(group, lighting, blurred).outputs[0], mix.inputs[2])
    link(mix.outputs[0], new("NodeGroupOutput").inputs[0])
    return group


def _glow(
    group: bpy.types.NodeTree, lighting: Lighting, blurred: bpy.types.Image | None
) -> bpy.types.Node:
    """Unless the level has its own, that of the sky behind, so that a hill leaves no outline."""
    glow, link = group.nodes.new("ShaderNodeEmission"), group.links.new
    if lighting.haze and lighting.haze.color:
        glow.inputs["Color"].default_value = (*hex_to_linear(lighting.haze.color), 1)
        return glow
    away = group.nodes.new("ShaderNodeVectorMath")
    away.operation, away.inputs["Scale"].default_value = "SCALE", -1
    link(group.nodes.new("ShaderNodeNewGeometry").outputs["Incoming"], away.inputs[0])
    if panorama := lighting.panorama:
        colour = add_panorama_colour(group, away.outputs[0], blurred, panorama.rotation_y)
    else:
        colour = add_sky_colour(group, away.outputs[0], lighting.sky)
    glow.inputs["Strength"].default_value = (panorama or lighting.sky).strength
    link(colour, glow.inputs["Color"])
    return glow

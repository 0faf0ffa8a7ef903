"""Wires a copy of a material in the one way that Blender's glTF exporter is sure to follow."""

import math

import bpy
import numpy as np

from blender_addon.rendering.orders import ALPHA, COLOUR, EMISSION, NORMAL, ROUGHNESS

from .closures import CHANNELS, HEAD_ON, IOR, SPECULAR, TRANSMISSION, Surface
from .estimates import estimate
from .sayable import WHOLE_COLOUR, Layout, Said, Texture, said
from .terms import WHITE, Output, Rgb, Term, feed, grey
from .translation import own_principled

_FRAME_FIELDS = ("frame_duration", "frame_start", "frame_offset", "use_cyclic")


def rewire(copy: bpy.types.Material, surface: Surface, channels: dict[str, Said]) -> None:
    """A Principled BSDF of its own keeps the coat, sheen and so on that the exporter follows."""
    tree, own = copy.node_tree, own_principled(copy)
    output = tree.get_output_node("EEVEE") or tree.nodes.new("ShaderNodeOutputMaterial")
    for other in [it for it in tree.nodes if it.type == "OUTPUT_MATERIAL" and it != output]:
        tree.nodes.remove(other)
    output.target, output.is_active_output = "ALL", True
    wiring = _Wiring(tree)
    if surface.is_unlit:
        tree.links.new(wiring.unlit(channels[COLOUR], channels[ALPHA]), output.inputs["Surface"])
        return
    bsdf = own or tree.nodes.new("ShaderNodeBsdfPrincipled")
    tree.links.new(bsdf.outputs[0], output.inputs["Surface"])
    for name, term in surface.inputs.items():
        is_said = own and said(COLOUR if "Tint" in name else ROUGHNESS, term, ())
        if name not in CHANNELS and (isinstance(term, tuple) or not is_said):
            feed(bsdf.inputs[name], estimate(term))
    _move_ior_into_level(bsdf)
    for name, channel in channels.items():
        if name == NORMAL:
            wiring.normal(bsdf.inputs[name], channel)
        elif name == EMISSION:
            strength = max(1.0, *channel.factor)
            red, green, blue = (it / strength for it in channel.factor)
            feed(bsdf.inputs["Emission Strength"], grey(strength))
            feed(bsdf.inputs[name], wiring.colour(Said((red, green, blue), channel.texture)))
        else:
            wired = wiring.colour if name == COLOUR else wiring.number
            feed(bsdf.inputs[name], wired(channel))


def _move_ior_into_level(bsdf: bpy.types.Node) -> None:
    """The exporter leaves out the IOR of what is opaque, though it sets how much that reflects."""
    ior, level, clearness = (bsdf.inputs[name] for name in (IOR, SPECULAR, TRANSMISSION))
    if not (ior.is_linked or level.is_linked or clearness.is_linked or clearness.default_value):
        head_on = ((ior.default_value - 1) / (ior.default_value + 1)) ** 2
        level.default_value, ior.default_value = level.default_value * head_on / HEAD_ON, 1.5


class _Wiring:
    def __init__(self, tree: bpy.types.NodeTree) -> None:
        self._tree = tree
        self._images: dict[tuple[bpy.types.Image, Layout], bpy.types.Node] = {}

    def colour(self, channel: Said) -> Term:
        whole, *others = self._factors(channel)
        for other in others:
            node = self._node("ShaderNodeMix", data_type="RGBA", blend_type="MULTIPLY")
            whole = _through(node, WHITE, whole, other)
        return whole

    def number(self, channel: Said) -> Term:
        whole, *others = self._factors(channel)
        for other in others:
            whole = self._math("MULTIPLY", whole, other)
        if channel.cutoff is None:
            return whole
        return self._math("SUBTRACT", WHITE, self._math("LESS_THAN", whole, grey(channel.cutoff)))

    def normal(self, socket: bpy.types.NodeSocket, channel: Said) -> None:
        if not (texture := channel.texture):
            feed(socket, (0, 0, 0))
            return
        node = self._node("ShaderNodeNormalMap", uv_map=texture.layout.uv_map)
        feed(socket, _through(node, channel.factor, self._texture(texture)))

    def unlit(self, colour: Said, alpha: Said) -> bpy.types.NodeSocket:
        shader = _through(self._node("ShaderNodeBackground"), self.colour(colour), WHITE)
        if alpha != Said():
            clear = Output(self._node("ShaderNodeBsdfTransparent").outputs[0])
            shader = _through(self._node("ShaderNodeMixShader"), self.number(alpha), clear, shader)
        return shader.socket

    def _factors(self, channel: Said) -> list[Term]:
        found: list[Term] = [self._texture(channel.texture)] if channel.texture else []
        red, green, blue = np.clip(channel.factor, 0, 1).tolist()
        factor: Rgb = red, green, blue
        found += [factor] * (factor != WHITE)
        if channel.paint:
            node = self._node("ShaderNodeVertexColor", layer_name=channel.paint[0])
            found.append(Output(node.outputs[channel.paint[1]]))
        return found or [WHITE]

    def _texture(self, texture: Texture) -> Output:
        if (key := (texture.image, texture.layout)) not in self._images:
            self._images[key] = self._image_node(texture)
        outputs = self._images[key].outputs
        if texture.part in (WHOLE_COLOUR, "Alpha"):
            return Output(outputs[texture.part])
        split = self._node("ShaderNodeSeparateColor")
        self._tree.links.new(outputs[WHOLE_COLOUR], split.inputs[0])
        return Output(split.outputs[texture.part])

    def _image_node(self, texture: Texture) -> bpy.types.Node:
        node = self._node("ShaderNodeTexImage", image=texture.image, extension=texture.extension)
        node.interpolation = (texture.like or texture).interpolation
        if like := texture.like:
            for name in _FRAME_FIELDS:
                setattr(node.image_user, name, getattr(like.image_user, name))
        layout = texture.layout
        if layout != Layout():
            vector = Output(self._node("ShaderNodeUVMap", uv_map=layout.uv_map).outputs[0])
            feed(node.inputs[0], self._moved(vector, layout) if layout.is_moved else vector)
        return node

    def _moved(self, vector: Output, layout: Layout) -> Output:
        a, b, x, c, d, y = layout.rows
        width = math.hypot(a, c)
        turn, size = (0, 0, math.atan2(c, a)), (width, (a * d - b * c) / width, 1)
        return _through(self._node("ShaderNodeMapping"), vector, (x, y, 0), turn, size)

    def _math(self, operation: str, a: Term, b: Term) -> Output:
        return _through(self._node("ShaderNodeMath", operation=operation), a, b)

    def _node(self, kind: str, **settings: object) -> bpy.types.Node:
        node = self._tree.nodes.new(kind)
        for name, value in settings.items():
            setattr(node, name, value)
        return node


def _through(node: bpy.types.Node, *given: Term) -> Output:
    for socket, term in zip([it for it in node.inputs if it.enabled], given, strict=False):
        feed(socket, term)
    return Output(next(it for it in node.outputs if it.enabled))

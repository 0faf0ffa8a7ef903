"""Fades what is drawn into the sky towards the draw distance, which hides where culling begins."""

import bpy

from blender_addon.level.conversion import add_sky_colour
from engine_runtime.level.lighting import Sky

_THICKENING = 2.2  # The power of the distance: clear nearby, and dense only near the end.


class Haze:
    """Works on copies of materials, in slots of play's own objects, so nothing authored changes."""

    def __init__(self, sky: Sky) -> None:
        self._group = _build_group(sky)
        self._copies: dict[int, bpy.types.Material] = {}

    def reach(self, distance: float) -> None:
        self._group.nodes["Share"].inputs[1].default_value = distance

    def cover(self, obj: bpy.types.Object) -> None:
        for slot in obj.material_slots:
            if material := slot.material:
                slot.link, slot.material = "OBJECT", self.copy_of(material)

    def copy_of(self, material: bpy.types.Material) -> bpy.types.Material:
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


def _build_group(sky: Sky) -> bpy.types.NodeTree:
    group = bpy.data.node_groups.new("Fieldwalk Haze", "ShaderNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Shader", in_out=side, socket_type="NodeSocketShader")
    new, link = group.nodes.new, group.links.new

    share, density = new("ShaderNodeMath"), new("ShaderNodeMath")
    share.name, share.operation, share.use_clamp = "Share", "DIVIDE", True
    density.operation, density.inputs[1].default_value = "POWER", _THICKENING
    link(new("ShaderNodeCameraData").outputs["View Distance"], share.inputs[0])
    link(share.outputs[0], density.inputs[0])

    # The colour is that of the sky behind the point, so that a hill fades without an outline.
    away, glow = new("ShaderNodeVectorMath"), new("ShaderNodeEmission")
    away.operation, away.inputs["Scale"].default_value = "SCALE", -1
    glow.inputs["Strength"].default_value = sky.strength
    link(new("ShaderNodeNewGeometry").outputs["Incoming"], away.inputs[0])
    link(add_sky_colour(group, away.outputs[0], sky), glow.inputs["Color"])

    mix = new("ShaderNodeMixShader")
    link(density.outputs[0], mix.inputs[0])
    link(new("NodeGroupInput").outputs[0], mix.inputs[1])
    link(glow.outputs[0], mix.inputs[2])
    link(mix.outputs[0], new("NodeGroupOutput").inputs[0])
    return group

"""Materials that are one Principled BSDF, coloured evenly or by a mesh's vertices."""

from collections.abc import Mapping, Sequence

import bpy
import numpy as np
from numpy.typing import ArrayLike

from blender_addon.core.columns import set_column

COLOURS = "Color"


def plain_material(
    name: str,
    colour: Sequence[float] | None,
    *,
    roughness: float = 0.5,
    alpha: float = 1.0,
    inputs: Mapping[str, object] | None = None,
) -> bpy.types.Material:
    """A new one, of a linear colour or else of the vertices'. `inputs` are the shader's others."""
    material, shade = bpy.data.materials.new(name), (0.8,) * 3 if colour is None else colour[:3]
    material.diffuse_color, material.roughness = (*shade, alpha), roughness
    shader, values = shader_of(material), {"Base Color": (*shade, 1), "Roughness": roughness}
    for key, value in {**values, "Alpha": alpha, **(inputs or {})}.items():
        shader.inputs[key].default_value = value
    if alpha < 1:
        material.surface_render_method = "BLENDED"
    if colour is None:
        paint = material.node_tree.nodes.new("ShaderNodeVertexColor")
        paint.layer_name, paint.location = COLOURS, (shader.location.x - 220, shader.location.y)
        material.node_tree.links.new(paint.outputs["Color"], shader.inputs["Base Color"])
    return material


def shader_of(material: bpy.types.Material) -> bpy.types.Node:
    return next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def colour_vertices(mesh: bpy.types.Mesh, colours: ArrayLike) -> None:
    """One linear colour for each vertex, as a material without a colour of its own shows them."""
    layers, opaque = mesh.color_attributes, np.ones((len(mesh.vertices), 4), dtype=np.float32)
    if COLOURS not in layers:
        layers.new(COLOURS, "FLOAT_COLOR", "POINT")
        layers.active_color_name = layers.default_color_name = COLOURS
    opaque[:, :3] = colours
    set_column(layers[COLOURS].data, "color", opaque)

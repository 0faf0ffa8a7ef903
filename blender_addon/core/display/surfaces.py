"""A Surface as a Blender mesh with its material."""

import bpy
import numpy as np

from blender_addon.core.columns import set_column
from blender_addon.core.space import Space, blender_directions
from engine_runtime.geometry.surface import Surface

from .undoing import note_unrecorded_link

_COLOUR = "Color"


def surface_mesh(surface: Surface, space: Space) -> bpy.types.Mesh:
    """A new mesh. Its material is shared with like surfaces, so remove only the mesh."""
    mesh = bpy.data.meshes.new(surface.name)
    write_surface(mesh, surface, space)
    return mesh


def write_surface(
    mesh: bpy.types.Mesh, surface: Surface, space: Space, *, same_triangles: bool = False
) -> None:
    """Replace a mesh's content. Keeping the triangles is several times faster."""
    write_geometry(mesh, surface, space, same_triangles=same_triangles)
    material = surface_material(surface)
    if list(mesh.materials) != [material]:
        mesh.materials.clear()
        mesh.materials.append(material)
        note_unrecorded_link()


def write_geometry(
    mesh: bpy.types.Mesh, surface: Surface, space: Space, *, same_triangles: bool = False
) -> None:
    if not same_triangles:
        mesh.clear_geometry()
        mesh.vertices.add(len(surface.positions))
        mesh.loops.add(surface.triangles.size)
        mesh.polygons.add(len(surface.triangles))
        corners = surface.triangles.ravel()
        set_column(mesh.attributes[".corner_vert"].data, "value", corners)
        set_column(mesh.polygons, "loop_start", np.arange(0, len(corners), 3))
        mesh.update(calc_edges=True)
        if surface.normals is None:
            mesh.shade_flat()
    _write(mesh, "position", "FLOAT_VECTOR", space.locations(surface.positions))
    if surface.normals is not None:
        _write(mesh, "custom_normal", "FLOAT_VECTOR", blender_directions(surface.normals))
    if surface.colors is not None:
        colours = np.ones((len(surface.colors), 4), dtype=np.float32)
        colours[:, :3] = surface.colors * surface.base_color[:3]
        _write(mesh, _COLOUR, "FLOAT_COLOR", colours)
        if not same_triangles:
            mesh.color_attributes.active_color_name = _COLOUR
            mesh.color_attributes.default_color_name = _COLOUR
    mesh.update()


def surface_material(surface: Surface) -> bpy.types.Material:
    """Made when first needed, and never saved."""
    is_painted, alpha = surface.colors is not None, surface.base_color[3]
    colour = (0.8, 0.8, 0.8) if is_painted else surface.base_color[:3]
    look = " ".join(f"{value:.3g}" for value in (*colour, alpha, surface.roughness))
    name = f".Fieldwalk {'Painted' if is_painted else 'Plain'} {look}"
    if material := bpy.data.materials.get((name, None)):
        return material
    material = bpy.data.materials.new(name)
    material.is_runtime_data = True
    material.diffuse_color, material.roughness = (*colour, alpha), surface.roughness
    nodes, links = material.node_tree.nodes, material.node_tree.links
    shader = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = (*colour, 1)
    shader.inputs["Roughness"].default_value = surface.roughness
    # A sheen of sky would wash out the colours of matt ground.
    shader.inputs["Specular IOR Level"].default_value = min(0.5, 1 - surface.roughness)
    if is_painted:
        paint = nodes.new("ShaderNodeVertexColor")
        paint.layer_name = _COLOUR
        links.new(paint.outputs["Color"], shader.inputs["Base Color"])
    if alpha < 1:
        shader.inputs["Alpha"].default_value = alpha
        material.surface_render_method = "BLENDED"
        _add_ripples(material, shader)
    return material


def _add_ripples(material: bpy.types.Material, shader: bpy.types.Node) -> None:
    kinds = ("ShaderNodeNewGeometry", "ShaderNodeTexNoise", "ShaderNodeBump")
    place, noise, bump = map(material.node_tree.nodes.new, kinds)
    noise.inputs["Scale"].default_value, noise.inputs["Detail"].default_value = 1.1, 1
    bump.inputs["Strength"].default_value, bump.inputs["Distance"].default_value = 0.35, 0.12
    links = material.node_tree.links
    links.new(place.outputs["Position"], noise.inputs["Vector"])
    links.new(noise.outputs[0], bump.inputs["Height"])
    links.new(bump.outputs["Normal"], shader.inputs["Normal"])


def _write(mesh: bpy.types.Mesh, name: str, kind: str, values: np.typing.ArrayLike) -> None:
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, "POINT")
    set_column(attribute.data, "color" if kind == "FLOAT_COLOR" else "vector", values)

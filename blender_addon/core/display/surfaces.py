"""A Surface as a Blender mesh with its material."""

import bpy
import numpy as np

from blender_addon.core.columns import set_column
from blender_addon.core.space import Space, blender_directions
from engine_runtime.geometry.surface import Surface

from .materials import colour_vertices, plain_material, shader_of
from .undoing import point_at
from .water import FLOW, OPACITY, water_material


def surface_mesh(
    surface: Surface, space: Space, material: bpy.types.Material | None = None
) -> bpy.types.Mesh:
    """A new mesh. Its material is shared with like surfaces, so remove only the mesh."""
    mesh = bpy.data.meshes.new(surface.name)
    write_surface(mesh, surface, space, material)
    return mesh


def write_surface(
    mesh: bpy.types.Mesh,
    surface: Surface,
    space: Space,
    material: bpy.types.Material | None = None,
    *,
    same_triangles: bool = False,
) -> None:
    """Replace a mesh's content. Keeping the triangles and UVs is several times faster."""
    write_geometry(mesh, surface, space, same_triangles=same_triangles)
    wear(mesh, material or surface_material(surface))


def wear(mesh: bpy.types.Mesh, material: bpy.types.Material) -> None:
    if not mesh.materials:
        mesh.materials.append(material)
    elif mesh.materials[0] != material:
        point_at(mesh.materials, 0, material)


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
        if surface.uvs is not None:
            uvs = (surface.uvs * (1, -1) + (0, 1)).astype(np.float32)[corners]
            set_column(mesh.uv_layers.new(do_init=False).uv, "vector", uvs)
    _write(mesh, "position", space.locations(surface.positions))
    if surface.normals is not None:
        _write(mesh, "custom_normal", blender_directions(surface.normals))
    if surface.colors is not None:
        colour_vertices(mesh, surface.colors * surface.base_color[:3])
    if surface.flow is not None and surface.opacity is not None:
        _write(mesh, FLOW, blender_directions(np.insert(surface.flow, 1, 0, axis=1)))
        set_column(mesh.attributes.new(OPACITY, "FLOAT", "POINT").data, "value", surface.opacity)
    mesh.update()


def is_plain(material: bpy.types.Material) -> bool:
    return material.name.startswith((".Fieldwalk Painted", ".Fieldwalk Plain"))


def surface_material(surface: Surface) -> bpy.types.Material:
    """Made when first needed, and never saved."""
    if surface.flow is not None:
        return water_material(surface)
    is_painted, alpha = surface.colors is not None, surface.base_color[3]
    colour = surface.base_color[:3]
    if surface.colors is not None:  # Solid shading with textures shows just this one.
        is_mottled = surface.uvs is not None or not len(surface.triangles)
        colour = (0.8, 0.8, 0.8) if is_mottled else tuple(surface.colors[surface.triangles[0, 0]])
    look = " ".join(f"{value:.3g}" for value in (*colour, alpha, surface.roughness))
    name = f".Fieldwalk {'Painted' if is_painted else 'Plain'} {look}"
    if material := bpy.data.materials.get((name, None)):
        return material
    material = plain_material(
        name,
        None if is_painted else colour,
        roughness=surface.roughness,
        alpha=alpha,
        # A sheen of sky would wash out the colours of matt ground.
        inputs={"Specular IOR Level": min(0.5, 1 - surface.roughness)},
    )
    material.is_runtime_data, material.diffuse_color = True, (*colour, alpha)
    if alpha < 1:
        _add_ripples(material)
    return material


def _add_ripples(material: bpy.types.Material) -> None:
    kinds = ("ShaderNodeNewGeometry", "ShaderNodeTexNoise", "ShaderNodeBump")
    place, noise, bump = map(material.node_tree.nodes.new, kinds)
    noise.inputs["Scale"].default_value, noise.inputs["Detail"].default_value = 1.1, 1
    bump.inputs["Strength"].default_value, bump.inputs["Distance"].default_value = 0.35, 0.12
    links = material.node_tree.links
    links.new(place.outputs["Position"], noise.inputs["Vector"])
    links.new(noise.outputs[0], bump.inputs["Height"])
    links.new(bump.outputs["Normal"], shader_of(material).inputs["Normal"])


def _write(mesh: bpy.types.Mesh, name: str, values: np.typing.ArrayLike) -> None:
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, "FLOAT_VECTOR", "POINT")
    set_column(attribute.data, "vector", values)

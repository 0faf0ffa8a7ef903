"""Small meshes made of a few painted solids, in Blender's axes. The front is towards -Y."""

import math
from collections.abc import Sequence

import bpy
import bmesh
from mathutils import Matrix

from blender_addon.core.space import Space
from engine_runtime.colour import hex_to_linear


def paint(
    colour: str, *, roughness: float = 0.5, glow: float = 0.0, alpha: float = 1.0
) -> bpy.types.Material:
    """Shared by all that look the same."""
    name = f"Fieldwalk {colour} {roughness:g} {glow:g} {alpha:g}"
    if material := bpy.data.materials.get((name, None)):
        return material
    material, linear = bpy.data.materials.new(name), hex_to_linear(colour)
    material.diffuse_color, material.roughness = (*linear, alpha), roughness
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    values = {"Base Color": (*linear, 1), "Emission Color": (*linear, 1), "Alpha": alpha}
    for key, value in (values | {"Roughness": roughness, "Emission Strength": glow}).items():
        shader.inputs[key].default_value = value
    if alpha < 1:
        material.surface_render_method, material.use_transparent_shadow = "BLENDED", True
        # A veil only glows, and is not drawn from inside, where it would tint the whole view.
        shader.inputs["Base Color"].default_value = (0, 0, 0, 1)
        shader.inputs["Specular IOR Level"].default_value = 0
        material.use_backface_culling = True
    return material


class MeshBuilder:
    """Add solids in metres, then take the `mesh`."""

    def __init__(self) -> None:
        self._shape = bmesh.new()
        self._materials: list[bpy.types.Material] = []

    def box(
        self, material: bpy.types.Material, centre: Sequence[float], size: Sequence[float]
    ) -> None:
        matrix = Matrix.LocRotScale(centre, None, size)
        bmesh.ops.create_cube(self._shape, size=1, matrix=matrix)
        self._paint(material)

    def rod(
        self,
        material: bpy.types.Material,
        centre: Sequence[float],
        radius: float,
        depth: float,
        *,
        axis: str = "Z",
        end_radius: float | None = None,
        sides: int = 16,
    ) -> None:
        turn = Matrix.Rotation(math.pi / 2 * (axis != "Z"), 4, "Y" if axis == "X" else "X")
        bmesh.ops.create_cone(
            self._shape,
            cap_ends=True,
            segments=sides,
            radius1=radius,
            radius2=radius if end_radius is None else end_radius,
            depth=depth,
            matrix=Matrix.Translation(centre) @ turn,
        )
        self._paint(material)

    def ball(self, material: bpy.types.Material, centre: Sequence[float], radius: float) -> None:
        matrix = Matrix.Translation(centre)
        bmesh.ops.create_icosphere(self._shape, subdivisions=3, radius=radius, matrix=matrix)
        self._paint(material)

    def hull(
        self, material: bpy.types.Material, half: Sequence[tuple[float, float, float]]
    ) -> None:
        """The convex solid around these points and their mirror images in X."""
        corners = [self._shape.verts.new((x * side, y, z)) for x, y, z in half for side in (1, -1)]
        made = bmesh.ops.convex_hull(self._shape, input=corners)
        bmesh.ops.delete(self._shape, geom=made["geom_interior"], context="VERTS")
        self._paint(material)

    def mesh(self, name: str, space: Space) -> bpy.types.Mesh:
        mesh = bpy.data.meshes.new(name)
        self._shape.to_mesh(mesh)
        self._shape.free()
        mesh.transform(Matrix.Scale(space.units(1), 4))
        mesh.set_sharp_from_angle(angle=math.radians(28))
        for material in self._materials:
            mesh.materials.append(material)
        return mesh

    def _paint(self, material: bpy.types.Material) -> None:
        """New faces are those that are not smooth yet."""
        if material not in self._materials:
            self._materials.append(material)
        for face in self._shape.faces:
            if not face.smooth:
                face.material_index, face.smooth = self._materials.index(material), True

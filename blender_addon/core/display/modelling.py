"""Small meshes made of a few painted solids, in Blender's axes. The front is towards -Y."""

import math
from collections.abc import Sequence

import bpy
import bmesh
import numpy as np
from mathutils import Euler, Matrix
from numpy.typing import ArrayLike

from blender_addon.core.columns import set_column
from blender_addon.core.space import Space
from engine_runtime.colour import hex_to_linear
from engine_runtime.records import Floats

from .materials import colour_vertices, plain_material

type Paint = bpy.types.Material | ArrayLike  # Or linear colours: one in all, or one for each point.

PAINTED = "Painted"


def paint(
    colour: str, *, roughness: float = 0.5, glow: float = 0.0, alpha: float = 1.0
) -> bpy.types.Material:
    """Shared by all that look the same."""
    name = f"Fieldwalk {colour} {roughness:g} {glow:g} {alpha:g}"
    if material := bpy.data.materials.get((name, None)):
        return material
    linear = hex_to_linear(colour)
    inputs = {"Emission Color": (*linear, 1), "Emission Strength": glow}
    if alpha < 1:
        # A veil only glows, and is not drawn from inside, where it would tint the whole view.
        inputs |= {"Base Color": (0, 0, 0, 1), "Specular IOR Level": 0}
    material = plain_material(name, linear, roughness=roughness, alpha=alpha, inputs=inputs)
    material.use_backface_culling = alpha < 1
    return material


def sphere(subdivisions: int) -> tuple[Floats, list[list[int]]]:
    """The points and faces of one whose radius is 1."""
    shape = bmesh.new()
    bmesh.ops.create_icosphere(shape, subdivisions=subdivisions, radius=1)
    return _taken(shape)


class MeshBuilder:
    """Add solids in metres, then take the `mesh`. `materials` fixes the order of the slots."""

    def __init__(self, materials: Sequence[bpy.types.Material] = ()) -> None:
        self._materials = list(materials)
        self._points: list[Sequence[float]] = []
        self._colours: dict[int, Sequence[float]] = {}  # By point.
        self._faces: list[list[int]] = []
        self._slots: list[int] = []
        self._smooth: list[bool] = []

    def add(
        self, paint: Paint, points: Floats, faces: list[list[int]], *, smooth: bool = False
    ) -> None:
        first = len(self._points)
        if not isinstance(paint, bpy.types.Material):
            self._colours.update(enumerate(np.broadcast_to(paint, points.shape).tolist(), first))
            paint = bpy.data.materials.get(PAINTED) or plain_material(PAINTED, None, roughness=1)
        if paint not in self._materials:
            self._materials.append(paint)
        self._points += points.tolist()
        self._faces += [[first + corner for corner in face] for face in faces]
        self._slots += [self._materials.index(paint)] * len(faces)
        self._smooth += [smooth] * len(faces)

    def box(
        self,
        paint: Paint,
        centre: Sequence[float],
        size: Sequence[float],
        turn: Sequence[float] = (0, 0, 0),
    ) -> None:
        corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) / 2
        faces = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
        self.add(paint, (corners * size) @ np.array(Euler(turn).to_matrix()).T + centre, faces)

    def loft(self, paint: Paint, rings: Floats, *, smooth: bool = False) -> None:
        """Skin (rings, sides, 3) points that run anticlockwise and upward, and close both ends."""
        count, sides = rings.shape[:2]
        grid = np.arange(count * sides).reshape(count, sides)
        beside = np.roll(grid, -1, axis=1)
        faces = np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], axis=-1).reshape(-1, 4)
        ends = [grid[0, ::-1].tolist(), grid[-1].tolist()]
        if not isinstance(paint, bpy.types.Material):
            paint = np.broadcast_to(paint, rings.shape).reshape(-1, 3)
        self.add(paint, rings.reshape(-1, 3), faces.tolist() + ends, smooth=smooth)

    def rod(
        self,
        paint: Paint,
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
            shape := bmesh.new(),
            cap_ends=True,
            segments=sides,
            radius1=radius,
            radius2=radius if end_radius is None else end_radius,
            depth=depth,
            matrix=Matrix.Translation(centre) @ turn,
        )
        self.add(paint, *_taken(shape))

    def ball(self, paint: Paint, centre: Sequence[float], radius: float) -> None:
        points, faces = sphere(3)
        self.add(paint, points * radius + centre, faces)

    def hull(self, paint: Paint, half: Sequence[tuple[float, float, float]]) -> None:
        """The convex solid around these points and their mirror images in X."""
        shape = bmesh.new()
        corners = [shape.verts.new((x * side, y, z)) for x, y, z in half for side in (1, -1)]
        made = bmesh.ops.convex_hull(shape, input=corners)
        bmesh.ops.delete(shape, geom=made["geom_interior"], context="VERTS")
        self.add(paint, *_taken(shape))

    def mesh(self, name: str) -> bpy.types.Mesh:
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(self._points, [], self._faces)
        set_column(mesh.polygons, "use_smooth", self._smooth)
        if len(self._materials) > 1:
            set_column(mesh.polygons, "material_index", self._slots)
        for material in self._materials:
            mesh.materials.append(material)
        if self._colours:
            colour_vertices(
                mesh, [self._colours.get(n, (1, 1, 1)) for n in range(len(self._points))]
            )
        return mesh

    def stand_in(self, name: str, space: Space) -> bpy.types.Mesh:
        """The mesh in a scene's units, and smooth except at its corners."""
        mesh = self.mesh(name)
        mesh.transform(Matrix.Scale(space.units(1), 4))
        mesh.shade_smooth()
        mesh.set_sharp_from_angle(angle=math.radians(28))
        return mesh


def _taken(shape: bmesh.types.BMesh) -> tuple[Floats, list[list[int]]]:
    """Its points and faces. It is freed."""
    shape.verts.index_update()
    points = np.array([vertex.co for vertex in shape.verts])
    faces = [[vertex.index for vertex in face.verts] for face in shape.faces]
    shape.free()
    return points, faces

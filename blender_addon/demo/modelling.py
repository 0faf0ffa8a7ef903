"""A few vertex-coloured shapes, from which the demo's models are put together."""

import math
from collections.abc import Sequence

import bpy
import bmesh
import numpy as np
from mathutils import Euler, Vector, noise
from numpy.typing import ArrayLike

from blender_addon.core.columns import set_column
from engine_runtime.colour import hex_to_linear
from engine_runtime.records import Floats

_COLOURS = "Color"
_MATERIAL = "Painted"


def shades(dark: str, light: str, amounts: ArrayLike) -> Floats:
    """Linear colours between two hex ones."""
    low, high = np.array(hex_to_linear(dark)), np.array(hex_to_linear(light))
    return low + (high - low) * np.clip(np.asarray(amounts), 0, 1)[..., None]


def lumps(points: Floats, frequency: float, offset: float) -> Floats:
    return np.array([noise.noise(Vector(point * frequency + offset)) for point in points])


def sphere(subdivisions: int) -> tuple[Floats, list[list[int]]]:
    shape = bmesh.new()
    bmesh.ops.create_icosphere(shape, subdivisions=subdivisions, radius=1)
    points = np.array([vertex.co for vertex in shape.verts])
    faces = [[vertex.index for vertex in face.verts] for face in shape.faces]
    shape.free()
    return points, faces


class Modeller:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self._points: list[Sequence[float]] = []
        self._colours: list[Sequence[float]] = []
        self._faces: list[list[int]] = []
        self._smooth: list[bool] = []

    def add(
        self, points: Floats, faces: list[list[int]], colours: ArrayLike, *, smooth: bool = False
    ) -> None:
        first = len(self._points)
        self._points += points.tolist()
        self._colours += np.broadcast_to(colours, points.shape).tolist()
        self._faces += [[first + corner for corner in face] for face in faces]
        self._smooth += [smooth] * len(faces)

    def box(
        self,
        centre: Sequence[float],
        size: Sequence[float],
        colour: str,
        turn: Sequence[float] = (0, 0, 0),
        variety: float = 0.08,
    ) -> None:
        corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) / 2
        faces = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
        points = (corners * size) @ np.array(Euler(turn).to_matrix()).T + centre
        tone = 1 + self.random.uniform(-variety, variety)
        self.add(points, faces, np.minimum(np.array(hex_to_linear(colour)) * tone, 1))

    def loft(self, rings: Floats, colours: ArrayLike, *, smooth: bool = True) -> None:
        """Skin (rings, sides, 3) points that run anticlockwise and upward, and close both ends."""
        count, sides = rings.shape[:2]
        grid = np.arange(count * sides).reshape(count, sides)
        beside = np.roll(grid, -1, axis=1)
        faces = np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], axis=-1).reshape(-1, 4)
        ends = [grid[0, ::-1].tolist(), grid[-1].tolist()]
        painted = np.broadcast_to(colours, rings.shape).reshape(-1, 3)
        self.add(rings.reshape(-1, 3), faces.tolist() + ends, painted, smooth=smooth)

    def limb(
        self, path: ArrayLike, radii: ArrayLike, dark: str, light: str, sides: int = 8
    ) -> None:
        """A trunk, branch or post along a path that mostly rises."""
        around = np.linspace(0, math.tau, sides, endpoint=False)
        circle = np.stack([np.cos(around), np.sin(around), 0 * around], axis=-1)
        rings = np.asarray(path)[:, None] + np.asarray(radii)[:, None, None] * circle
        self.loft(rings, shades(dark, light, self.random.random(rings.shape[:2])))

    def finish(self, name: str) -> bpy.types.Mesh:
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(self._points, [], self._faces)
        set_column(mesh.polygons, "use_smooth", self._smooth)
        colours = mesh.color_attributes.new(_COLOURS, "FLOAT_COLOR", "POINT")
        opaque = np.pad(np.array(self._colours), ((0, 0), (0, 1)), constant_values=1)
        set_column(colours.data, "color", opaque)
        mesh.color_attributes.active_color = colours
        mesh.color_attributes.render_color_index = 0
        mesh.materials.append(bpy.data.materials.get(_MATERIAL) or _painted_material())
        return mesh


def _painted_material() -> bpy.types.Material:
    material = bpy.data.materials.new(_MATERIAL)
    nodes = material.node_tree.nodes
    surface = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")
    surface.inputs["Roughness"].default_value = 1
    paint = nodes.new("ShaderNodeVertexColor")
    paint.layer_name, paint.location = _COLOURS, (surface.location.x - 220, surface.location.y)
    material.node_tree.links.new(paint.outputs["Color"], surface.inputs["Base Color"])
    return material

"""A closed mesh as the few triangles of a zone's shape."""

import bpy
import numpy as np

from blender_addon.core.columns import column
from blender_addon.core.scene import caught_up, world_matrix
from blender_addon.core.space import Space
from blender_addon.core.visibility import view_layer_of
from engine_runtime.errors import InputError
from engine_runtime.level.audio import FARTHEST, MOST_ZONE_TRIANGLES
from engine_runtime.records import Floats

_MOST_OPEN = 0.1  # The area of its holes, as a share of its own.


def shaping_mesh(obj: bpy.types.Object, scene: bpy.types.Scene) -> bpy.types.Object | None:
    source = obj if obj.type == "MESH" else obj.fieldwalk_zone.mesh
    return source if source and scene.objects.get(source.name) == source else None


def zone_corners(source: bpy.types.Object, scene: bpy.types.Scene) -> Floats:
    """(triangles, 3, 3) in engine space, with its modifiers."""
    mesh, depsgraph = source.data, view_layer_of(scene).depsgraph
    if source.modifiers and depsgraph and not mesh.is_editmode:
        mesh = (caught_up(source) or source.evaluated_get(depsgraph)).data
    matrix = np.array(world_matrix(source))
    points = column(mesh.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
    points, triangles = Space.of(scene).points(points), column(mesh.loop_triangles, "vertices", 3)
    if not (len(triangles) and np.abs(points).max() < FARTHEST and np.ptp(points, axis=0).all()):
        raise InputError("", f'The mesh "{source.name}" encloses nothing', "Choose a closed one")
    corners, cell = points[triangles], np.ptp(points, axis=0).max() / 256
    while len(corners) > MOST_ZONE_TRIANGLES:
        corners, cell = _clustered(points, triangles, cell), cell * 1.25
    return corners.round(4) + 0.0


def is_open(corners: Floats) -> bool:
    """Whether its rims, and the edges between faces that are flipped, are too long to ignore."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    _, numbers = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    starts = numbers.reshape(-1, 3)
    edges = np.stack([starts, np.roll(starts, -1, axis=1)], axis=2).reshape(-1, 2)
    ways = np.sign(edges[:, 1] - edges[:, 0])
    _, alike = np.unique(np.sort(edges), axis=0, return_inverse=True)
    is_rim = np.bincount(alike.ravel(), ways)[alike.ravel()] != 0
    rim = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2).ravel()[is_rim].sum()
    return bool((rim / 4) ** 2 > _MOST_OPEN * np.linalg.norm(normals, axis=1).sum() / 2)


def mesh_of(name: str, corners: Floats, space: Space) -> bpy.types.Mesh:
    points, numbers = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(space.locations(points).tolist(), (), numbers.reshape(-1, 3).tolist())
    return mesh


def show_as_zone(obj: bpy.types.Object) -> None:
    obj.display_type, obj.hide_render = "WIRE", True


def _clustered(points: Floats, triangles: np.typing.NDArray[np.int32], cell: float) -> Floats:
    """The points of each cell become one, which keeps a closed surface closed."""
    _, numbers = np.unique(points // cell, axis=0, return_inverse=True)
    numbers = numbers.ravel()
    sums = np.column_stack([np.bincount(numbers, axis) for axis in points.T])
    joined = numbers[triangles]
    joined = joined[(joined != np.roll(joined, 1, axis=1)).all(axis=1)]
    return (sums / np.bincount(numbers)[:, None])[joined]

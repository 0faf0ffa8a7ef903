"""Convex shapes round a set of points: the tightest, or one of a rigid body's primitives."""

from itertools import product

import bpy  # noqa: F401  As a module, it is what makes bmesh importable.
import bmesh
import numpy as np
from mathutils.geometry import convex_hull_2d

from bake.geometry.arrays import Array, dot, equal_rows, extent, face_normals

_SIDES = 24
_FLAT = 1e-4  # Of its length. Blender's hull cannot tell the sides of anything thinner apart.


def hull(points: Array) -> tuple[Array, Array]:
    """Positions and outward triangles. A flat hull is one sheet, and a line has no triangles."""
    points = points[equal_rows([points])[0]].astype(np.float64)
    centred = points - points.mean(axis=0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1]
    reach = np.abs(along).max(axis=0)
    if reach[1] <= 1e-7 * reach[2]:
        return points, np.empty((0, 3), np.intp)
    if reach[0] <= _FLAT * reach[2]:
        ring = convex_hull_2d((along[:, 1:] / reach[1:]).tolist())
        triangles = np.array([(ring[0], *ring[n : n + 2]) for n in range(1, len(ring) - 1)])
    else:
        triangles = _blenders_hull(along / reach)
        inward = dot(face_normals(centred, triangles), centred[triangles[:, 0]]) < 0
        triangles[inward] = triangles[inward, ::-1]
    # In an order that does not depend on Blender's memory.
    first = triangles.argmin(axis=1)[:, None]
    return points, np.unique(np.take_along_axis(triangles, (first + np.arange(3)) % 3, 1), axis=0)


def _blenders_hull(points: Array) -> Array:
    mesh = bmesh.new()
    try:
        vertices = [mesh.verts.new(point) for point in points.tolist()]
        mesh.verts.index_update()
        bmesh.ops.convex_hull(mesh, input=vertices)
        return np.array([[vertex.index for vertex in face.verts] for face in mesh.faces])
    finally:
        mesh.free()


def primitive(form: str, points: Array) -> Array:
    """The corners of a shape that is sized by the points' bounds, and upright along Z."""
    if form == "BOX" and len(equal_rows([points])[0]) == 8 and _is_box(points):
        return points  # Its turn has been applied to the mesh.
    low, high = extent(points.astype(np.float64))
    middle, half = (low + high) / 2, (high - low) / 2
    if form == "BOX":
        return middle + half * np.array(list(product((-1, 1), repeat=3)))
    radius = half.max() if form == "SPHERE" else half[:2].max()
    if form in ("SPHERE", "CAPSULE"):
        straight = max(half[2] - radius, 0)
        rises = np.linspace(0, np.pi / 2, _SIDES // 4 + 1)
        upper = np.column_stack([radius * np.cos(rises), straight + radius * np.sin(rises)])
        profile = np.concatenate([upper, upper * (1, -1)])
    else:
        profile = np.array([(radius, -half[2]), (0 if form == "CONE" else radius, half[2])])
    turns = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
    rings = [(out * np.cos(turns), out * np.sin(turns), np.full(_SIDES, up)) for out, up in profile]
    return middle + np.round(np.concatenate([np.column_stack(ring) for ring in rings]), 9)


def _is_box(points: Array) -> bool:
    """Each corner of a box has the same distances to the rest, and one opposite it."""
    corners = points[equal_rows([points])[0]].astype(np.float64)
    distances = np.sort(np.linalg.norm(corners[:, None] - corners, axis=2), axis=1)
    diagonal = 2 * np.linalg.norm(corners - corners.mean(axis=0), axis=1)
    same = np.allclose(distances, distances[0], rtol=1e-3)
    return bool(same and np.allclose(distances[:, -1], diagonal, rtol=1e-3))

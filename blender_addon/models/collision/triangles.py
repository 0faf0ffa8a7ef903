"""Blender's meshes as solid triangles, in the engine's space."""

import numpy as np

from engine_runtime.collision.mesh_file import TriangleMesh

from ...core.space import Space
from ..digests import column
from ..shapes import Part


def part_mesh(part: Part, space: Space) -> TriangleMesh:
    piece, at = part
    triangles = column(piece.mesh.loop_triangles, "vertices", 3, np.int32).astype(np.uint32)
    points = space.points(piece.positions @ at[:3, :3].T + at[:3, 3])
    is_mirrored = np.linalg.det(at[:3, :3]) < 0
    return TriangleMesh(points.astype(np.float32), triangles[:, ::-1] if is_mirrored else triangles)

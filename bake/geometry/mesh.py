"""The triangles of a whole model in one set of arrays, in world space."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .arrays import Array, face_normals, length, spans


@dataclass(frozen=True)
class Mesh:
    triangles: Array  # (t, 3) int32
    positions: Array  # (v, 3) float32
    shading: Array  # (v, columns) float32. `Model.columns` names them.
    origin: Array  # (v,) The source vertex that gives each its part and its other attributes.
    anchor: Array  # (v,) The same for skin weights and morphs; equal where positions are.

    def areas(self) -> Array:
        return length(face_normals(self.positions, self.triangles)) / 2

    def with_triangles(self, triangles: Array) -> Self:
        """Those triangles, and only the vertices that they use."""
        used = np.zeros(len(self.positions), bool)
        used[triangles] = True
        if used.all():
            return replace(self, triangles=triangles.astype(np.int32, copy=False))
        renumbered = (np.cumsum(used, dtype=np.int32) - 1).take(triangles)
        return self.with_vertices(np.flatnonzero(used), renumbered)

    def with_vertices(self, rows: Array, triangles: Array) -> Self:
        return replace(
            self,
            triangles=triangles,
            positions=self.positions.take(rows, axis=0),
            shading=self.shading.take(rows, axis=0),
            origin=self.origin[rows],
            anchor=self.anchor[rows],
        )


def merge(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)], dtype=np.int32)
    return Mesh(
        np.concatenate([mesh.triangles + at for mesh, at in zip(meshes, starts, strict=False)]),
        np.concatenate([mesh.positions for mesh in meshes]),
        np.concatenate([mesh.shading for mesh in meshes]),
        np.concatenate([mesh.origin for mesh in meshes]),
        np.concatenate([mesh.anchor for mesh in meshes]),
    )


def interpolate(values: Array, triangles: Array, weights: Array) -> Array:
    """Per-vertex values at one point of each triangle, given its three barycentric weights."""
    is_sparse = len(values) > 3 * len(triangles)  # `take` would copy a slice of columns whole.
    corners = values[triangles] if is_sparse else values.take(triangles, axis=0)
    return np.einsum("nc,nck->nk", weights, corners)


def dense_points(positions: Array, triangles: Array, spacing: float) -> tuple[Array, Array]:
    """Points no further apart than `spacing`, on slivers too, and the triangle of each."""
    corners = positions[triangles]
    sides = length(corners[:, [1, 2, 0]] - corners[:, [2, 0, 1]]) / spacing
    turn = (sides.argmin(axis=1)[:, None] + np.arange(3)) % 3  # The shortest side is the last row.
    tip, left, right = corners[np.arange(len(corners))[:, None], turn].transpose(1, 0, 2)
    steps = np.ceil(sides.max(axis=1) + 1e-6).astype(np.intp)
    owner, step = spans(steps + 1)
    down = (step / steps[owner]).astype(np.float32)[:, None]
    starts, ways = tip[owner] + (left - tip)[owner] * down, (right - left)[owner] * down
    counts = np.ceil(length(ways) / spacing).astype(np.intp)
    row, step = spans(counts + 1)
    along = (step / np.maximum(counts, 1)[row]).astype(np.float32)[:, None]
    return starts.take(row, axis=0) + ways.take(row, axis=0) * along, owner[row]

"""A rebuilt shape's vertices, with normals and with tangents as MikkTSpace gives them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bake.geometry.arrays import Array, cross, dot, equal_rows, face_normals, sum_by, unit
from bake.geometry.edges import LAST, NEXT
from bake.geometry.mesh import interpolate
from bake.source.assemble import directions, perpendicular

from .atlas import Sheet, nearest_filled

_LOWEST = 0.05  # Engines work out a normal's z from the rest, so none may point inward.


@dataclass(frozen=True)
class Frames:
    sheet: Sheet
    points: Array  # For each vertex, that of the shape's mesh.
    triangles: Array
    normals: Array
    tangents: Array
    uvs: Array  # From 0 to 1.

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        """Each chart is smooth, and the normal map hides the creases between them."""
        mesh, charts = sheet.shape.mesh, np.repeat(sheet.charts.chart_of, 3)
        first, vertex = equal_rows([mesh.triangles.ravel(), charts])
        corners = mesh.positions[mesh.triangles].astype(float)
        ways = (unit(corners[:, other] - corners) for other in (NEXT, LAST))
        angles = np.arccos(dot(*ways).clip(-1, 1)).reshape(-1, 1)
        faces = np.repeat(unit(face_normals(mesh.positions * 1.0, mesh.triangles)), 3, axis=0)
        normals = directions(sum_by(vertex, faces * angles, len(first)))
        # Along a face, u grows where v stays: across the chart's up, in the face's plane.
        along = cross(sheet.charts.axes[charts, 1], faces)
        along = unit(along - normals[vertex] * dot(along, normals[vertex])[:, None])
        tangents = perpendicular(sum_by(vertex, along * angles, len(first)), normals)
        uvs = sheet.uvs.reshape(-1, 2)[first] / (sheet.width, sheet.height)
        points = mesh.triangles.ravel()[first]
        return cls(sheet, points, vertex.reshape(-1, 3), normals, tangents, uvs)

    def bends(self, texels: Array, normals: Array) -> Array:
        """Normals in the model's space, at those texels, as a normal map holds them."""
        sheet = self.sheet
        seen = sheet.drawn(np.pad(sheet.uvs, ((0, 0), (0, 0), (0, 1))))
        triangle = np.full(sheet.width * sheet.height, -1)
        weights = np.full((len(triangle), 3), 1 / 3, np.float32)
        x, y = sheet.uvs.mean(axis=1).astype(np.intp).T
        triangle[y * sheet.width + x] = np.arange(len(x))
        triangle[seen.pixels], weights[seen.pixels] = seen.triangles, seen.weights
        nearest = nearest_filled(triangle >= 0, sheet.chart_at, sheet.width)[texels]
        at = self.triangles.take(triangle[nearest], axis=0), weights.take(nearest, axis=0)
        out, right = (
            unit(interpolate(it.astype(np.float32), *at)) for it in (self.normals, self.tangents)
        )
        right = unit(right - out * dot(right, out)[:, None])
        normals = unit(normals)
        bends = np.stack([dot(normals, axis) for axis in (right, cross(out, right), out)], axis=1)
        bends[:, 2] = np.maximum(bends[:, 2], _LOWEST)
        return unit(bends)

"""Fits a lod's positions, then its normals, UVs and colours, to the source by least squares."""

from dataclasses import replace

import numpy as np

from bake.geometry.arrays import dot, equal_rows, face_normals, length, unit
from bake.geometry.closest import TriangleTree
from bake.geometry.least_squares import fit_along, fit_values
from bake.geometry.mesh import Mesh, interpolate
from bake.measure.error import scatter, surface_points

from .context import BakeContext


class Refitter:
    def __init__(
        self, context: BakeContext, source: Mesh, tree: TriangleTree, samples: int
    ) -> None:
        self._model, self._attribute_weights = context.model, context.attribute_weights
        self._source, self._tree, self._samples = source, tree, samples
        self._normals = unit(face_normals(source.positions, source.triangles))
        self._points = surface_points(source, context.model.drawn_areas(source), samples, seed=2)

    def refit(self, mesh: Mesh, rounds: int) -> Mesh:
        return self._fit_shading(self._fit_positions(mesh, rounds))

    def _fit_positions(self, mesh: Mesh, rounds: int) -> Mesh:
        """Pull both surfaces towards their closest points on each other, far points hardest."""
        source = self._source
        first, point_of = equal_rows([mesh.positions, self._attribute_weights.sheets[mesh.anchor]])
        points, triangles = mesh.positions[first].astype(float), point_of[mesh.triangles]
        free = ~self._model.locked[mesh.anchor[first], None]
        own, own_weights = scatter(self._model.drawn_areas(mesh), self._samples, seed=3)
        tips = np.unique(triangles, return_index=True)[1][:: 1 + 2 * len(points) // self._samples]
        own, own_weights = (
            np.append(own, tips // 3),
            np.concatenate([own_weights, np.eye(3)[tips % 3]]),
        )
        is_area = np.concatenate(
            [np.arange(n) < self._samples for n in (len(self._points), len(own))]
        )
        start_normals = face_normals(points, triangles)
        order = onto_lod = onto_source = None
        for _ in range(rounds):
            tree = TriangleTree(points, triangles, order)
            order = tree.order
            _, onto_lod, lod_weights = tree.closest(self._points, onto_lod)
            on_lod = interpolate(points, triangles[own], own_weights)
            _, onto_source, source_weights = self._tree.closest(on_lod, onto_source)
            corners = triangles[np.concatenate([onto_lod, own])]
            weights = np.concatenate([lod_weights, own_weights])
            goals = np.concatenate(
                [
                    self._points,
                    interpolate(source.positions, source.triangles[onto_source], source_weights),
                ]
            )
            gaps = goals - interpolate(points, corners, weights)
            distances = length(gaps)
            normals = np.concatenate(
                [unit(face_normals(points, triangles))[onto_lod], self._normals[onto_source]]
            )
            directions = np.where(distances[:, None] > 1e-6 * self._model.size, unit(gaps), normals)
            typical = np.sqrt(np.mean(distances[is_area] ** 2)) + 1e-30
            pull = np.where(is_area, 1, 0.05) + np.minimum((distances / (4 * typical)) ** 2, 30)
            step = (
                fit_along(corners, weights, directions, gaps, pull, np.full(len(points), 0.1))
                * free
            )
            for _ in range(4):  # Turn no triangle over.
                turned = dot(face_normals(points + step, triangles), start_normals) < 0
                step[triangles[turned]] = 0
            points += step
        return replace(mesh, positions=points.astype(np.float32)[point_of])

    def _fit_shading(self, mesh: Mesh) -> Mesh:
        """Each attribute as close as it can be to the source's at the closest point."""
        model, source = self._model, self._source
        own, weights = scatter(np.sqrt(mesh.areas()), self._samples, seed=4)
        corners = mesh.triangles[own]
        _, nearest, source_weights = self._tree.closest(
            interpolate(mesh.positions, corners, weights)
        )
        wanted = interpolate(source.shading, source.triangles[nearest], source_weights)
        theirs, ours = source.origin[source.triangles[nearest, 0]], mesh.origin[corners[:, 0]]
        facing = dot(
            unit(face_normals(mesh.positions, mesh.triangles))[own], self._normals[nearest]
        )
        alike = np.sqrt(mesh.areas())[own] * (facing > 0)
        shading = mesh.shading.copy()
        for name, at in model.columns.items():
            group = self._attribute_weights.charts if name.startswith("TEXCOORD") else model.part_of
            trust = alike * (group[theirs] == group[ours])
            goal = wanted[:, at]
            if name == "NORMAL":
                goal, shading[:, at] = unit(goal), unit(shading[:, at])
                trust = alike * ~model.flat[theirs]
            gaps = goal - interpolate(shading[:, at], corners, weights)
            # Vertices that differ only in other attributes must keep agreeing in this one.
            kin = model.flat if name == "NORMAL" else group
            first, shared = equal_rows([mesh.positions, shading[:, at], kin[mesh.origin]])
            shading[:, at] += fit_values(shared[corners], weights, gaps, trust, len(first))[shared]
        self._attribute_weights.keep_on_charts(shading, mesh.origin)
        locked = model.locked[mesh.anchor]
        shading[locked] = mesh.shading[locked]
        return replace(mesh, shading=shading)

"""How far a lod is from its source: the distance between their surfaces, both ways."""

from dataclasses import dataclass

import numpy as np

from bake.both_cores import both
from bake.geometry.arrays import Array
from bake.geometry.closest import TriangleTree
from bake.geometry.mesh import Mesh, interpolate
from bake.source.model import SourceModel

_LARGE = 300_000  # Triangles.


@dataclass(frozen=True)
class Distance:
    rms: float = 0.0
    largest: float = 0.0


def scatter(areas: Array, count: int, seed: int = 0) -> tuple[Array, Array]:
    """Points spread evenly by area: each one's triangle and barycentric weights."""
    random = np.random.default_rng(seed)
    total = np.cumsum(areas, dtype=float)
    chosen = np.searchsorted(total, (np.arange(count) + random.random(count)) * total[-1] / count)
    # Neighbours in the list often share a triangle; this sequence keeps them apart in it.
    u, v = (np.arange(count) * [[0.7548776662], [0.5698402910]] + random.random((2, 1))) % 1
    u, v = np.where(u + v > 1, [1 - u, 1 - v], [u, v])
    weights = np.stack([1 - u - v, u, v], axis=1).astype(np.float32)
    return np.minimum(chosen, len(areas) - 1), weights


def surface_points(mesh: Mesh, areas: Array, count: int, seed: int) -> Array:
    """`count` points by area, for the mean; then vertices, where the largest distances lie."""
    chosen, weights = scatter(areas, count, seed)
    corners = mesh.positions[:: 1 + 2 * len(mesh.positions) // count]
    return np.concatenate([interpolate(mesh.positions, mesh.triangles[chosen], weights), corners])


class Gauge:
    """Measures any number of lods against one source."""

    def __init__(self, model: SourceModel, source: Mesh, samples: int) -> None:
        self._model, self._samples = model, samples
        self.tree = TriangleTree(source.positions, source.triangles)
        areas = model.drawn_areas(source)
        self.area = float(areas.sum())
        self._points = surface_points(source, areas, samples, seed=1)

    def distance(self, mesh: Mesh) -> Distance:
        def onto_lod() -> Array:
            return TriangleTree(mesh.positions, mesh.triangles).closest(self._points)[0]

        def onto_source() -> Array:
            points = surface_points(mesh, self._model.drawn_areas(mesh), self._samples, seed=1)
            return self.tree.closest(points)[0]

        is_large = len(self.tree.order) > _LARGE
        ways = both(onto_lod, onto_source) if is_large else (onto_lod(), onto_source())
        mean_square = np.mean([np.square(way[: self._samples], dtype=float) for way in ways])
        return Distance(float(np.sqrt(mean_square)), float(max(way.max() for way in ways)))

"""How far a level's surface lies from the source's, measured both ways on fixed samples."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array
from .closest import TriangleTree
from .mesh import Mesh, interpolate
from .model import Model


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


class Gauge:
    """Measures any number of levels against one source."""

    def __init__(self, model: Model, samples: int) -> None:
        self._model, self._samples = model, samples
        self.tree = TriangleTree(model.source.positions, model.source.triangles)
        self._points = self._points_on(model.source)

    def distance(self, mesh: Mesh) -> Distance:
        tree = TriangleTree(mesh.positions, mesh.triangles)
        ways = tree.closest(self._points)[0], self.tree.closest(self._points_on(mesh))[0]
        mean_square = np.mean([np.square(way[: self._samples], dtype=float) for way in ways])
        return Distance(float(np.sqrt(mean_square)), float(max(way.max() for way in ways)))

    def _points_on(self, mesh: Mesh) -> Array:
        """Area samples for the mean, then vertices, where the largest distances tend to be."""
        areas = mesh.areas() * self._model.copies[self._model.parts_of(mesh)]
        chosen, weights = scatter(areas, self._samples, seed=1)
        corners = mesh.positions[:: 1 + 2 * len(mesh.positions) // self._samples]
        return np.concatenate(
            [interpolate(mesh.positions, mesh.triangles[chosen], weights), corners]
        )

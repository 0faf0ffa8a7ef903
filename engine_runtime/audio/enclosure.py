"""How deep a point lies in a closed mesh."""

import numpy as np

from engine_runtime.collision.patch import cross, face_normals
from engine_runtime.records import Floats

_MOST_PAIRS = 200_000  # Of a point and a triangle, at once.


class Enclosure:
    """Its faces may point either way, and a small hole does no harm."""

    def __init__(self, corners: Floats) -> None:
        self.corners = corners = corners.reshape(-1, 3, 3)
        self.low, self.high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
        self._edges, normals = np.roll(corners, -1, axis=1) - corners, face_normals(corners)
        self._normals = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
        self._inwards = cross(self._normals[:, None], self._edges)
        self._squares = (self._edges**2).sum(axis=2).clip(1e-30)

    def depths(self, points: Floats) -> Floats:
        """Distances from the surface, which are positive inside."""
        parts = self._in_parts(points)
        return np.concatenate([self._distances(it) * (self._holds(it) * 2 - 1) for it in parts])

    def holds(self, points: Floats) -> np.typing.NDArray[np.bool_]:
        return np.concatenate([self._holds(part) for part in self._in_parts(points)])

    def _in_parts(self, points: Floats) -> list[Floats]:
        return np.array_split(points, 1 + len(points) * len(self.corners) // _MOST_PAIRS)

    def _distances(self, points: Floats) -> Floats:
        offsets = points[:, None, None] - self.corners
        along = (_dot(offsets, self._edges) / self._squares).clip(0, 1)
        aside = offsets - along[..., None] * self._edges
        to_edges = _dot(aside, aside).min(axis=2)
        is_over = (_dot(offsets, self._inwards) > 0).all(axis=2)
        to_faces = _dot(offsets[:, :, 0], self._normals) ** 2
        return np.sqrt(np.where(is_over, to_faces, to_edges).min(axis=1))

    def _holds(self, points: Floats) -> np.typing.NDArray[np.bool_]:
        """By the solid angle that the faces fill, which from inside is the whole sphere."""
        spokes = self.corners - points[:, None, None]
        spokes /= np.sqrt(_dot(spokes, spokes)).clip(1e-30)[..., None]
        a, b, c = spokes[:, :, 0], spokes[:, :, 1], spokes[:, :, 2]
        halves = np.arctan2(_dot(a, cross(b, c)), 1 + _dot(a, b) + _dot(b, c) + _dot(c, a))
        return np.abs(halves.sum(axis=1)) > np.pi


def _dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("...i,...i->...", first, second)

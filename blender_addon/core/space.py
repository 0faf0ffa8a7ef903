"""Between Blender (Z up, scene units) and the engine (Y up, metres). Nothing else converts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from numpy.typing import ArrayLike

from engine_runtime.records import Floats, Point2, Point3

# Rows are the engine's axes: (x, y, z) = (X, Z, -Y).
_AXES = np.array([[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, -1.0, 0.0]])


def tidy(value: float) -> float:
    """Drop the noise of Blender's 32-bit floats, so that 0.3 is stored as 0.3."""
    return round(float(f"{value:.7g}"), 6) + 0.0


@dataclass(frozen=True)
class Space:
    metres_per_unit: float = 1.0

    @classmethod
    def of(cls, scene: bpy.types.Scene) -> "Space":
        units = scene.unit_settings
        return cls(1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}"))

    def metres(self, length: float) -> float:
        return tidy(length * self.metres_per_unit)

    def point(self, location: Sequence[float]) -> Point3:
        return self.metres(location[0]), self.metres(location[2]), self.metres(-location[1])

    def ground_point(self, location: Sequence[float]) -> Point2:
        return self.metres(location[0]), self.metres(-location[1])

    def extents(self, size: Sequence[float]) -> Point3:
        x, y, z = self.point(size)
        return abs(x), abs(y), abs(z)

    def points(self, locations: ArrayLike) -> Floats:
        return directions(locations) * self.metres_per_unit

    def transforms(self, matrices: ArrayLike) -> tuple[Floats, Floats]:
        """(..., 4, 4) world matrices as positions, and bases for a model that is in metres."""
        rows = np.asarray(matrices, dtype=np.float64)
        return self.points(rows[..., :3, 3]), _AXES @ rows[..., :3, :3] @ _AXES.T

    def units(self, metres: float) -> float:
        return metres / self.metres_per_unit

    def location(self, point: Sequence[float]) -> Point3:
        return self.units(point[0]), self.units(-point[2]), self.units(point[1])

    def locations(self, points: ArrayLike) -> Floats:
        return blender_directions(points) / self.metres_per_unit

    def matrices(self, positions: ArrayLike, bases: ArrayLike) -> Floats:
        """The inverse of `transforms`."""
        locations = self.locations(positions)
        rows = np.zeros((*locations.shape[:-1], 4, 4))
        rows[..., :3, :3] = _AXES.T @ np.asarray(bases) @ _AXES
        rows[..., :3, 3] = locations
        rows[..., 3, 3] = 1
        return rows


def directions(vectors: ArrayLike) -> Floats:
    """Not by a product of matrices, which would set OpenBLAS's threads spinning."""
    return np.asarray(vectors, dtype=np.float64).take((0, 2, 1), axis=-1) * (1, 1, -1) + 0.0


def blender_directions(vectors: ArrayLike) -> Floats:
    return np.asarray(vectors, dtype=np.float64).take((0, 2, 1), axis=-1) * (1, -1, 1) + 0.0


def yaw(matrix: Sequence[Sequence[float]]) -> float:
    """An object's `rotationY`, which is its turn about Z. A rect region's is the negative."""
    return tidy(math.atan2(matrix[1][0], matrix[0][0]))

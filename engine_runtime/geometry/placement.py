"""Where the engine draws a model's points: at position + basis · (the model's matrix · point)."""

import numpy as np
from numpy.typing import ArrayLike

from engine_runtime.level.models import Model
from engine_runtime.records import Floats, Point3


def model_matrix(model: Model, measured: tuple[Point3, Point3] | None = None) -> Floats:
    """The 4×4 matrix, an even scale and a shift, from a GLB's space to a placement's.

    `measured` is the least and the greatest corner of the GLB. Only `target_height` needs it,
    and without it the config's `dims` stand in.
    """
    pivot, scale = (0.0, 0.0, 0.0), model.scale
    if model.target_height is not None:
        low, high = measured or (model.dims.corners if model.dims else (pivot, pivot))
        if high[1] > low[1]:
            pivot = ((low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2)
            scale = model.scale * model.target_height / (high[1] - low[1])
    elif model.anchor == "center" and model.dims:
        pivot = (model.dims.center.x, model.dims.min_y, model.dims.center.z)
    matrix = np.diag([scale, scale, scale, 1.0])
    matrix[:3, 3] = np.array([0.0, model.y, 0.0]) - scale * np.array(pivot)
    return matrix


def upright_bases(yaws: ArrayLike, scales: ArrayLike = 1.0) -> Floats:
    """(n, 3, 3) bases from `rotationY` and even scales, which is all that the engine places by."""
    angles = np.asarray(yaws, dtype=np.float64).reshape(-1)
    bases = np.zeros((len(angles), 3, 3))
    bases[:, 0, 0] = bases[:, 2, 2] = np.cos(angles) * scales
    bases[:, 0, 2] = np.sin(angles) * scales
    bases[:, 2, 0] = -bases[:, 0, 2]
    bases[:, 1, 1] = scales
    return bases


def world_matrices(positions: Floats, bases: Floats, model: Floats) -> Floats:
    """(n, 4, 4) from a GLB's space to the world, `model` being its `model_matrix`."""
    matrices = np.zeros((len(positions), 4, 4))
    matrices[:, :3, :3], matrices[:, :3, 3], matrices[:, 3, 3] = bases, positions, 1
    return matrices @ model

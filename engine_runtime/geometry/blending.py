"""The rules' interpolation, over arrays, in the engine's order of operations."""

import numpy as np

from engine_runtime.records import Floats


def sat(t: Floats) -> Floats:
    return np.minimum(np.maximum(t, 0.0), 1.0)


def mix(start: Floats | float, end: Floats | float, t: Floats) -> Floats:
    return start + (end - start) * t


def ease(t: Floats) -> Floats:
    held = sat(t)
    return held * held * (3 - 2 * held)


def ratio(top: Floats, bottom: Floats, otherwise: float = 0.0) -> Floats:
    """top / bottom, or `otherwise` where bottom is not above zero."""
    return np.divide(top, bottom, out=np.full(np.shape(top), otherwise), where=bottom > 0)


def length(x: Floats, z: Floats) -> Floats:
    return np.sqrt(x * x + z * z)

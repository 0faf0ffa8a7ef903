"""Least squares over a mesh's vertices, from wishes at points of its triangles."""

from collections.abc import Callable

import numpy as np

from .arrays import Array, dot, sum_by
from .mesh import interpolate


def fit_along(
    corners: Array, weights: Array, directions: Array, gaps: Array, pull: Array, inertia: Array
) -> Array:
    """Vertex steps that close each gap along its direction, and slide as little as they can."""
    count = len(inertia)
    slots = (corners[:, :, None] * 3 + np.arange(3)).reshape(-1, 9).T.copy()
    rows = (weights[:, :, None] * directions[:, None]).reshape(-1, 9).T.copy()
    mass = np.repeat(np.bincount(corners.ravel(), (weights * pull[:, None]).ravel(), count), 3)
    damping = 0.02 * mass + np.repeat(inertia, 3)

    def spread(values: Array) -> Array:
        return np.bincount(slots.ravel(), (rows * (values * pull)).ravel(), 3 * count)

    def product(step: Array) -> Array:
        return spread(np.einsum("kn,kn->n", rows, step.take(slots))) + damping * step

    return _solve(product, spread(dot(gaps, directions)), mass / 2 + damping).reshape(-1, 3)


def fit_values(corners: Array, weights: Array, gaps: Array, trust: Array, count: int) -> Array:
    """Changes to the values at vertices that close each gap between them."""
    trust = trust / (trust.mean() + 1e-30)
    mass = np.bincount(corners.ravel(), (weights * trust[:, None]).ravel(), count)[:, None]
    damping = 0.01 * mass + 2  # A vertex with few samples hardly changes.

    def spread(values: Array) -> Array:
        shares = weights[:, :, None] * (values * trust[:, None])[:, None]
        return sum_by(corners.ravel(), shares.reshape(-1, values.shape[1]), count)

    def product(change: Array) -> Array:
        return spread(interpolate(change, corners, weights)) + damping * change

    return _solve(product, spread(gaps), mass / 2 + damping, steps=5)


def _solve(
    product: Callable[[Array], Array], goal: Array, diagonal: Array, steps: int = 10
) -> Array:
    """Conjugate gradients with a diagonal preconditioner."""
    solution, residual = np.zeros_like(goal), goal.copy()
    direction = residual / diagonal
    size = np.sum(residual * direction)
    for _ in range(steps):
        if not size > 1e-60:
            break
        image = product(direction)
        stride = size / np.sum(direction * image)
        solution += stride * direction
        residual -= stride * image
        size, before = np.sum(residual**2 / diagonal), size
        direction = residual / diagonal + size / before * direction
    return solution

"""Error quadrics: 4×4 matrices Q for which (x, 1)·Q·(x, 1) is a weighted squared distance.

After Garland and Heckbert, "Surface Simplification Using Quadric Error Metrics" (1997), with
attributes as in Hoppe's "New Quadric Metric for Simplifying Meshes" (1999).
"""

import numpy as np

from .arrays import Array, dot


def of_planes(normals: Array, points: Array, weights: Array) -> Array:
    planes = np.column_stack([normals, -dot(normals, points)])
    return planes[:, :, None] * (planes * weights[:, None])[:, None, :]


def evaluate(quadrics: Array, points: Array) -> Array:
    full = np.column_stack([points, np.ones(len(points))])
    return np.maximum(dot(np.einsum("nij,nj->ni", quadrics, full), full), 0)


def minimise(quadrics: Array, near: Array) -> Array:
    """The best point for each; along directions that hardly matter, the one closest to `near`."""
    matrix = quadrics[:, :3, :3]
    slope = np.einsum("nij,nj->ni", matrix, near) + quadrics[:, :3, 3]
    scale = np.einsum("nii->n", matrix)[:, None] + 1e-60
    damped = matrix / scale[..., None] + 2e-4 * np.eye(3)
    return near - np.linalg.solve(damped, (slope / scale)[..., None])[..., 0]


def linear_maps(corners: Array, values: Array) -> Array:
    """For each triangle, the (columns, 4) map from (x, 1) to the values across it."""
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    uu, uv, vv = dot(u, u), dot(u, v), dot(v, v)
    # Damped, or a sliver would get a slope steep enough to freeze all round it.
    determinant = (uu * vv - uv**2 + 1e-5 * (uu + vv) ** 2 + 1e-60)[:, None]
    along_u = (u * vv[:, None] - v * uv[:, None]) / determinant
    along_v = (v * uu[:, None] - u * uv[:, None]) / determinant
    slopes = (values[:, 1] - values[:, 0])[:, :, None] * along_u[:, None]
    slopes += (values[:, 2] - values[:, 0])[:, :, None] * along_v[:, None]
    offsets = values.mean(axis=1) - np.einsum("nki,ni->nk", slopes, corners.mean(axis=1))
    return np.concatenate([slopes, offsets[:, :, None]], axis=2)


def of_differences(differences: Array, weights: Array) -> Array:
    """The quadric of |D·(x, 1)|², for each difference D between two linear maps."""
    return differences.transpose(0, 2, 1) @ (differences * weights[:, None, None])

"""Grass and small plants, known by their shape: they enclose nothing and carry nothing."""

from typing import NamedTuple

import numpy as np

from bake.geometry.arrays import Array, dot, extent, face_normals, length, sum_by
from engine_runtime.collision.mesh_file import TriangleMesh

from .cards import PLANT_HEIGHT, Islands, measure

_WIDTH, _STALK_GIRTH = 2.2, 0.3  # Of one card and of one stalk, in metres.


class Plant(NamedTuple):
    limit: float = 0.0  # The scale under which it is one.
    facing: Array | None = None  # If it is flat, and so may as well be a panel of a fence.


def as_plant(mesh: TriangleMesh, numbers: Array) -> Plant:
    """Y is up. `numbers` are its triangles' islands."""
    corners, normals = mesh.corners(), face_normals(mesh.positions, mesh.triangles)
    doubled, (low, high) = length(normals), extent(mesh.positions)
    if not doubled.all() or high[1] == low[1]:
        return Plant()
    islands = measure(corners, normals, numbers, np.zeros_like(numbers), np.array([False]))
    area, centres = islands.area, corners.mean(axis=1)
    centroids = sum_by(numbers, centres * doubled[:, None], len(area)) / (2 * area[:, None])
    tallest, girth = float(PLANT_HEIGHT / (high[1] - low[1])), area / islands.span
    is_stalk = _are_stalks(islands, centroids)
    if area[is_stalk].sum() >= 0.6 * area.sum():
        return Plant(min(tallest, float(_STALK_GIRTH / np.median(girth[is_stalk]))))

    # How far its faces stand from its middle, or from its root: in a box or a rock, from both.
    roots = centroids.copy()
    roots[:, 1] = islands.middle[:, 1] - islands.size[:, 1] / 2
    depths = [np.abs(dot(normals, centres - at[numbers])) for at in (centroids, roots)]
    depth = np.min([np.bincount(numbers, it) for it in depths], axis=0) / (2 * area)
    is_closed = length(sum_by(numbers, normals, len(area))) < 0.02 * area
    widths = np.sort(islands.size[:, ::2], axis=1)
    is_thin = depth <= np.where(is_closed, 0, 0.2 * widths[:, 0]) + 0.01 * girth
    upward = np.abs(normals[:, 1]) / doubled
    carries = doubled @ (upward > 0.85) > area.sum() or doubled @ (upward > 0.99) > 0.7 * area.sum()
    if carries or area[is_thin | is_stalk].sum() < 0.75 * area.sum():
        return Plant()

    limit = min(tallest, float(_WIDTH / widths[:, 1].max()))
    across = np.linalg.eigh(np.cov(mesh.positions[:, ::2].T))[1]
    thickness, width = np.ptp(mesh.positions[:, ::2] @ across, axis=0)
    if thickness < 0.25 * width:
        return Plant(limit, np.array([across[0, 0], 0, across[1, 0]]))
    middle_depth = np.abs(dot(normals, centres - (low + high) / 2)).sum() / doubled.sum()
    is_pen = middle_depth > 0.35 * thickness and doubled @ (upward < 0.01) > area.sum()
    return Plant(0.0 if is_pen else limit)


def _are_stalks(islands: Islands, centroids: Array) -> Array:
    """Blades are slim and upright, and taper or lean. A post does neither."""
    height, width = islands.size[:, 1], np.hypot(islands.size[:, 0], islands.size[:, 2])
    girth = islands.area / islands.span
    tapers = np.abs(centroids[:, 1] - islands.middle[:, 1]) > 0.1 * height
    leans = (islands.level + islands.plumb < 0.5) & (width > 0.7 * girth)
    is_slim = (height > width) & (girth < 0.4 * islands.span)
    return is_slim & (leans | (tapers & (islands.level < 0.12)))

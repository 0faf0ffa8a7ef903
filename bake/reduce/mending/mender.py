"""Moves a lod's vertices as little as will close its holes and keep its parts in place."""

from dataclasses import replace

import numpy as np

from bake.geometry.arrays import Array, equal_rows, face_normals, length, unit
from bake.geometry.least_squares import fit_along
from bake.geometry.mesh import Mesh
from bake.geometry.views import Views
from bake.measure.error import Distance
from bake.measure.holes import holes

from .floating import Contacts
from .pulls import Pulls, apart, over_holes
from .sights import Sights

_ROUNDS, _POKING_ROUNDS = 16, 6
_FEW = 2.5e-4  # Wrong pixels, as a share of the outline's area.
_FURTHEST = 0.6  # That a vertex is moved, as a share of the lod's largest error.
_INERTIA = 0.02  # What moving a pixel's worth of surface costs, beside a pixel that is wrong.


class Mender:
    def __init__(self, sights: Sights) -> None:
        self._sights, self._contacts = sights, Contacts(sights)

    def mend(self, mesh: Mesh, error: Distance) -> Mesh:
        """`error` is its distance from the source. Gives the same mesh if all is well."""
        sights, views, context = self._sights, self._sights.views, self._sights.context
        first, point_of = equal_rows(
            [mesh.positions, context.attribute_weights.sheets[mesh.anchor]]
        )
        start, triangles = mesh.positions[first], point_of[mesh.triangles]
        is_free = ~context.model.locked[mesh.anchor[first]]
        points = joined = self._contacts.joined(start, triangles, is_free)
        inertia = _INERTIA * _inertia(points, triangles, views) + 1e9 * ~is_free
        has_layers = bool(np.ptp(sights.pieces_of(mesh)))
        for number in range(_ROUNDS):
            moved = replace(mesh, positions=points[point_of])
            is_covered = context.materials.coverage(moved, views)
            gaps = holes((sights.rows >= 0).reshape(views.shape), is_covered)
            if sights.share(gaps) > _FEW:  # Only now is the closer look worth its time.
                gaps = gaps[sights.is_solid.ravel()[gaps]]
            has_holes = sights.share(gaps) > _FEW
            has_layers &= number < _POKING_ROUNDS
            if not (has_holes or has_layers):
                break
            seen = context.materials.rasterise(moved, views)
            pulls = apart(sights, moved, seen, 5 * error.rms + views.pixel) if has_layers else []
            has_layers = bool(pulls) and sights.share(pulls[0].at.pixels) > _FEW
            pulls = pulls * has_layers + [over_holes(views, seen, gaps)] * has_holes
            if pulls:
                step = _steps(pulls, triangles, inertia * 0.7**number)
                away = points - joined + step * is_free[:, None]
                away *= np.minimum(1, _FURTHEST * error.largest / (length(away) + 1e-30))[:, None]
                points = (joined + away).astype(np.float32)
        return mesh if np.array_equal(points, start) else replace(mesh, positions=points[point_of])


def _inertia(points: Array, triangles: Array, views: Views) -> Array:
    """The area round each point, in pixels of all the views."""
    areas = np.repeat(length(face_normals(points, triangles)) / 6, 3)
    return len(views) * (np.bincount(triangles.ravel(), areas, len(points)) / views.pixel**2 + 1)


def _steps(pulls: list[Pulls], triangles: Array, inertia: Array) -> Array:
    corners = triangles[np.concatenate([it.at.triangles for it in pulls])]
    weights = np.concatenate([it.at.weights for it in pulls])
    gaps = np.concatenate([it.gaps for it in pulls])
    return fit_along(corners, weights, unit(gaps), gaps, np.ones(len(gaps)), inertia)

"""Moves a lod's vertices as little as will close its holes and keep its parts in place."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from bake.geometry.arrays import Array, equal_rows, face_normals, length, unit
from bake.geometry.least_squares import fit_along
from bake.geometry.mesh import Mesh
from bake.geometry.rasteriser import Fragments
from bake.geometry.views import Views
from bake.measure.error import Distance
from bake.measure.holes import holes

from .floating import Contacts
from .pulls import Pulls, apart, over_holes
from .sights import Sights

_ROUNDS, _POKING_ROUNDS = 12, 6
_FEW = 2.5e-4  # Wrong pixels, as a share of the outline's area.
_FURTHEST = 0.6  # That a vertex is moved at first, as a share of the lod's largest error.
_INERTIA = 0.02  # What moving a pixel's worth of surface costs, beside a pixel that is wrong.


class Mender:
    def __init__(self, sights: Sights) -> None:
        self._sights, self._contacts = sights, Contacts(sights)

    def mend(self, mesh: Mesh, error: Distance) -> Mesh:
        """`error` is its distance from the source. Gives the same mesh if all is well."""
        context = self._sights.context
        sheets = context.attribute_weights.sheets[mesh.anchor]
        first, point_of = equal_rows([mesh.positions, sheets])
        start, is_free = mesh.positions[first], ~context.model.locked[mesh.anchor[first]]
        joined = self._contacts.joined(start, point_of[mesh.triangles], is_free)
        work = _Work(mesh, point_of, joined, is_free, error)
        had_holes = work.pull(self._sights, has_layers=bool(np.ptp(self._sights.pieces_of(mesh))))
        if had_holes and not context.thorough:  # Those that a quick look has missed.
            work.pull(self._closer_sights, has_layers=False)
        return mesh if np.array_equal(work.points, start) else work.mesh

    @cached_property
    def _closer_sights(self) -> Sights:
        return Sights(replace(self._sights.context, thorough=True), self._sights.source)


class _Work:
    """One lod's points, as they move."""

    def __init__(
        self, mesh: Mesh, point_of: Array, points: Array, is_free: Array, error: Distance
    ) -> None:
        self._mesh, self._point_of, self._triangles = mesh, point_of, point_of[mesh.triangles]
        self.points, self._start, self._is_free, self._error = points, points, is_free, error

    @property
    def mesh(self) -> Mesh:
        return replace(self._mesh, positions=self.points[self._point_of])

    def pull(self, sights: Sights, *, has_layers: bool) -> bool:
        """Until those views show no fault. True if they showed holes."""
        views, materials, had_holes = sights.views, sights.context.materials, False
        inertia = _INERTIA * _inertia(self.points, self._triangles, views) + 1e9 * ~self._is_free
        for number in range(_ROUNDS):
            has_layers &= number < _POKING_ROUNDS
            seen = materials.rasterise(self.mesh, views) if has_layers or had_holes else None
            gaps = self._holes(sights, seen)
            pulls = []
            if seen and has_layers:
                pulls = apart(sights, self.mesh, seen, 5 * self._error.rms + views.pixel)
                has_layers = bool(pulls) and sights.share(pulls[0].at.pixels) > _FEW
                pulls *= has_layers
            if sights.share(gaps) > _FEW:
                seen, had_holes = seen or materials.rasterise(self.mesh, views), True
                pulls.append(over_holes(views, seen, gaps))
            if not pulls:
                break
            furthest = max(_FURTHEST * self._error.largest, views.pixel) * max(
                1, 1.4 ** (number - 4)
            )
            self._move(_steps(pulls, self._triangles, inertia * 0.6**number), furthest)
        return had_holes

    def _holes(self, sights: Sights, seen: Fragments | None) -> Array:
        views = sights.views
        if seen:
            is_covered = views.pictures(seen.pixels, np.ones(len(seen), bool))
        else:
            is_covered = sights.context.materials.coverage(self.mesh, views)
        gaps = holes((sights.rows >= 0).reshape(views.shape), is_covered)
        # Only many are worth the time of a closer look.
        return gaps[sights.is_solid.ravel()[gaps]] if sights.share(gaps) > _FEW else gaps

    def _move(self, steps: Array, furthest: float) -> None:
        away = self.points - self._start + steps * self._is_free[:, None]
        away *= np.minimum(1, furthest / (length(away) + 1e-30))[:, None]
        self.points = (self._start + away).astype(np.float32)


def _inertia(points: Array, triangles: Array, views: Views) -> Array:
    """The area round each point, in pixels of all the views."""
    areas = np.repeat(length(face_normals(points, triangles)) / 6, 3)
    return len(views) * (np.bincount(triangles.ravel(), areas, len(points)) / views.pixel**2 + 1)


def _steps(pulls: list[Pulls], triangles: Array, inertia: Array) -> Array:
    corners = triangles[np.concatenate([it.at.triangles for it in pulls])]
    weights = np.concatenate([it.at.weights for it in pulls])
    gaps = np.concatenate([it.gaps for it in pulls])
    return fit_along(corners, weights, unit(gaps), gaps, np.ones(len(gaps)), inertia)

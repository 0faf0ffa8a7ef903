"""Moves a painted shape's vertices until pictures of it match those of the source.

Where two pixels side by side differ, moving the nearer surface moves that edge, so each such pair
tells which way would lower the error: Pidhorskyi and others, "Rasterized Edge Gradients" (2024).
"""

from dataclasses import dataclass, replace

import numpy as np

from bake.geometry.arrays import Array, sum_by
from bake.geometry.edges import NEXT
from bake.geometry.mesh import Mesh
from bake.geometry.rasteriser import Fragments
from bake.geometry.views import Views
from bake.measure.holes import holes
from bake.measure.photos import Photos
from bake.source.images import to_shown
from bake.source.materials import COLOUR, EMISSION, NORMAL

from .painting import Painting

_VIEWS_A_STEP = 4
_SKY = np.array([0.62, 0.7, 0.8], np.float32)
_OUTLINE = 0.25  # What coverage counts for, beside colour.
_LEAST_HOLE_WEIGHT, _MOST_HOLE_WEIGHT = 4.0, 200.0  # How many times more it counts in a hole.
_FEW_HOLES = 3.5e-4  # A share of the outline's area. The weight grows until there are no more.


@dataclass(frozen=True)
class Fit:
    mesh: Mesh
    strains: Array  # For each corner, how the middle of its edge is still pulled.


class Fitter:
    def __init__(self, photos: Photos, stride: float, is_solid: Array | None) -> None:
        """`stride` is how far a vertex may move in the first step, in metres.

        `is_solid` is the pixels that must have no hole, or None for leaves.
        """
        self.views, self._stride, self._hole_weight = photos.views, stride, _LEAST_HOLE_WEIGHT
        self._is_solid = is_solid
        wanted = np.zeros((len(photos.views), 4, photos.views.size**2), np.float32)
        view, pixel = np.divmod(photos.seen.pixels, photos.views.size**2)
        wanted[view, :3, pixel], wanted[view, 3, pixel] = _colours(photos.surface, 1), _OUTLINE
        self._wanted = wanted.transpose(1, 0, 2)
        self._random = np.random.default_rng(0)

    def fit(self, painting: Painting, is_free: Array, steps: int) -> Fit:
        sheet, mesh = painting.sheet, painting.sheet.shape.mesh
        paint, positions = _Paint(painting.surface), mesh.positions.copy()
        mean, square = np.zeros((len(positions), 3)), np.zeros(len(positions))
        strains, count = np.zeros((mesh.triangles.size, 3)), len(mesh.triangles)
        groups = len(self.views) // _VIEWS_A_STEP
        for step in range(steps):
            if not step % groups:  # Each step has views from above, from the side and from below.
                turns = self._random.permuted(
                    np.arange(groups * _VIEWS_A_STEP).reshape(-1, groups), axis=1
                )
            chosen = turns[:, step % groups]
            views, goal = self.views[chosen], self._wanted[:, chosen].reshape(4, -1)
            seen = painting.rasterise(views, positions)
            texels = 2 * sheet.texels(seen) + seen.is_front
            is_solid = None if self._is_solid is None else self._is_solid[chosen]
            forces = self._forces(views, seen, paint.colours.take(texels, axis=1), goal, is_solid)
            per_corner = _gathered(seen, seen.weights, forces, count)
            slope = sum_by(mesh.triangles.ravel(), per_corner, len(positions))
            if step >= steps - groups:
                middles = np.minimum(seen.weights, seen.weights[:, NEXT])
                strains += _gathered(seen, middles, forces, count)
            # Adam, with one scale for a vertex's three axes. One that is hardly seen hardly moves.
            mean += 0.4 * (slope - mean)
            square += max(0.05, 1 / (step + 1)) * (np.square(slope).sum(axis=1) - square)
            scale = np.sqrt(square) + 0.1 * np.sqrt(square.mean()) + 1e-30
            stride = self._stride * (1 - step / steps) * is_free / scale
            positions -= (mean * stride[:, None]).astype(np.float32)
            paint.learn(texels, goal.take(seen.pixels, axis=1))
        return Fit(replace(mesh, positions=positions), strains)

    def _forces(
        self, views: Views, seen: Fragments, colours: Array, goal: Array, is_solid: Array | None
    ) -> Array:
        """For each fragment, the way in which moving it raises the error most. Axis first."""
        picture = np.zeros(goal.shape, np.float32)
        for channel, values in zip(picture, (*colours, _OUTLINE), strict=True):
            channel[seen.pixels] = values
        errors = picture - goal
        if is_solid is not None:
            gaps = holes(is_solid, (picture[3] > 0).reshape(views.shape))
            errors[3, gaps] *= self._hole_weight
            growth = min(len(gaps) / (_FEW_HOLES * len(seen) + 1), 3) - 1
            weight = self._hole_weight * np.exp(0.05 * growth)
            self._hole_weight = float(np.clip(weight, _LEAST_HOLE_WEIGHT, _MOST_HOLE_WEIGHT))
        for step in (1, views.size):
            errors[:, step:-step] += 0.5 * (errors[:, : -2 * step] + errors[:, 2 * step :])
        depths, pulls = seen.depth_at(views), []
        for step in (1, views.size):
            sums, falls = (
                errors[:, :-step] + errors[:, step:],
                picture[:, :-step] - picture[:, step:],
            )
            between = np.einsum("cn,cn->n", sums, falls)
            is_first, owned = depths[:-step] >= depths[step:], np.zeros(len(depths), np.float32)
            owned[:-step] = between * is_first
            owned[step:] += between * ~is_first
            pulls.append(owned[seen.pixels])
        counts = np.diff(np.searchsorted(seen.pixels, np.arange(len(views) + 1) * views.size**2))
        right, up = (
            np.repeat(views.axes[:, k].T.astype(np.float32), counts, axis=1) for k in (0, 1)
        )
        return right * pulls[0] - up * pulls[1]


class _Paint:
    """Each texel's back and front, as a running mean that follows the source."""

    def __init__(self, surface: Array) -> None:
        sides = np.stack([_colours(surface, -1), _colours(surface, 1)], axis=1)
        self.colours = np.ascontiguousarray(sides.reshape(-1, 3).T)
        self._trust = np.full(2 * len(surface), 3, np.float32)

    def learn(self, texels: Array, found: Array) -> None:
        is_hit = found[3] * np.float32(1 / _OUTLINE)
        self._trust *= 0.9
        np.add.at(self._trust, texels, is_hit)
        shares = is_hit / (self._trust[texels] + np.float32(1e-6))
        for own, theirs in zip(self.colours, found, strict=False):
            np.add.at(own, texels, (theirs - own[texels]) * shares)


def _colours(surface: Array, side: int) -> Array:
    """Less the sky's. Each channel is lit from its own side, so that normals count too."""
    light = 0.6 + 0.55 * side * surface[:, NORMAL]
    return to_shown(surface[:, COLOUR] * light + surface[:, EMISSION]) - _SKY


def _gathered(seen: Fragments, shares: Array, forces: Array, count: int) -> Array:
    """For each corner of `count` triangles. A row of pixels is summed first, which is quicker."""
    if not len(seen):
        return np.zeros((3 * count, 3))
    starts = np.flatnonzero(np.diff(seen.triangles, prepend=-1))
    products = (np.ascontiguousarray(shares.T)[:, None] * forces).reshape(9, -1)
    runs = np.add.reduceat(products, starts, axis=1)
    return sum_by(seen.triangles[starts], runs.T, count).reshape(-1, 3)

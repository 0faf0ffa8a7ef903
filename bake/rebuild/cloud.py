"""A few planes that stand in for many leaves.

After Décoret and others, "Billboard Clouds for Extreme Model Simplification" (2003), with the
planes found by Lloyd's method.
"""

from functools import cache
from itertools import combinations

import numpy as np

from bake.geometry.arrays import Array, dot, face_normals, sum_by, unit
from bake.geometry.mesh import interpolate
from bake.geometry.views import axes_towards

from .shape import Card
from .subject import Subject

_SAMPLES, _MOST_LEAVES, _ROUNDS = 30_000, 4000, 12
# Beside a leaf's distance from its plane: facing another way, and lying far from the middle.
# With more of the first or less of the second, planes grow: a better outline, and more overdraw.
_TURN, _SPREAD = 0.25, 0.03
_DIRECTIONS = 16  # In which a card's edges may face.


class Leaves:
    """Some triangles of a subject, and points on what is not cut out of them."""

    def __init__(self, subject: Subject, triangles: Array) -> None:
        mesh, self._triangles = subject.mesh, triangles
        samples, sieve = subject.samples(triangles, _SAMPLES), subject.context.materials.sieve(mesh)
        if sieve and (kept := sieve.passes(samples)).any():
            samples = samples[kept]
        self._owners = np.searchsorted(triangles, samples.triangles)
        self._points = interpolate(
            mesh.positions, mesh.triangles[samples.triangles], samples.weights
        )
        self._centres = mesh.positions[mesh.triangles[triangles]].mean(axis=1)
        self._normals = unit(face_normals(mesh.positions, mesh.triangles[triangles]))
        self._size = subject.span

    def cloud(self, count: int) -> list[Card]:
        """Of `count` triangles, or fewer if there are too few leaves."""
        centres, normals, plane_of = self._planes((count + 1) // 2)
        cards: list[Card] = []
        for plane in np.unique(plane_of[self._owners]):
            points = self._points[plane_of[self._owners] == plane]
            sides = 3 if count % 2 and not cards else 4
            corners = _trimmed(points, centres[plane], normals[plane], sides)
            cards.append(Card(corners, self._triangles[plane_of == plane]))
        return cards

    def crossed(self) -> list[Card]:
        """Two planes along the longest way, each with all of it, as suits a trunk."""
        middle = self._points.mean(axis=0)
        normals = np.linalg.eigh(np.cov(self._points.T))[1].T[:2]
        return [Card(_trimmed(self._points, middle, it, 4), self._triangles) for it in normals]

    def _planes(self, count: int) -> tuple[Array, Array, Array]:
        """Their centres and normals, and the plane of each triangle."""
        step = 1 + len(self._points) // _MOST_LEAVES
        points, facing = self._points[::step], self._normals[self._owners[::step]]
        turn = (_TURN * self._size / np.sqrt(count + 8)) ** 2

        def costs(points: Array, facing: Array, centres: Array, normals: Array) -> Array:
            off = points @ normals.T - dot(centres, normals)
            apart = dot(points, points)[:, None] - 2 * points @ centres.T + dot(centres, centres)
            return off**2 + _SPREAD * apart + turn * (1 - (facing @ normals.T) ** 2)

        seeds, least = [0], np.full(len(points), np.inf)
        random = np.random.default_rng(0)
        for _ in range(count - 1):
            last = seeds[-1:]
            least = np.minimum(least, costs(points, facing, points[last], facing[last])[:, 0])
            seeds.append(int(np.argmax(least * random.random(len(least)))))
        centres, normals = points[seeds].astype(float), facing[seeds].astype(float)
        for _ in range(_ROUNDS):
            plane = costs(points, facing, centres, normals).argmin(axis=1)
            sizes = np.bincount(plane, minlength=count)[:, None]
            centres = np.where(sizes, sum_by(plane, points, count) / np.maximum(sizes, 1), centres)
            offsets = points - centres[plane]
            moments = offsets[:, :, None] * offsets[:, None]
            moments -= turn * facing[:, :, None] * facing[:, None]
            moments = sum_by(plane, moments.reshape(-1, 9), count).reshape(-1, 3, 3)
            normals = np.where(sizes, np.linalg.eigh(moments)[1][:, :, 0], normals)
        batches = np.array_split(np.arange(len(self._centres)), 1 + len(self._centres) // 10_000)
        nearest = (costs(self._centres[it], self._normals[it], centres, normals) for it in batches)
        return centres, unit(normals + 1e-9), np.concatenate([it.argmin(axis=1) for it in nearest])


def _trimmed(points: Array, centre: Array, normal: Array, sides: int) -> Array:
    """The corners of the smallest polygon round the points, in that plane."""
    axes = axes_towards(normal[None])[0, :2]
    flat = (points - centre) @ axes.T
    middle = flat.mean(axis=0)
    moments = (flat - middle).T @ (flat - middle) / len(flat)
    # Stretched until it is round, any outline is well described by a few directions.
    stretch = np.linalg.cholesky(moments + np.eye(2) * (1e-3 * moments.trace() + 1e-20))
    angles, choices = _edge_choices(sides)
    ways = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    reach = (np.linalg.solve(stretch, (flat - middle).T).T @ ways.T).max(axis=0) + 0.06
    pairs = np.stack([choices, np.roll(choices, -1, axis=1)], axis=2)
    corners = np.linalg.solve(ways[pairs], reach[pairs][..., None])[..., 0]
    following = np.roll(corners, -1, axis=1)
    areas = (corners[..., 0] * following[..., 1] - corners[..., 1] * following[..., 0]).sum(axis=1)
    return centre + (corners[areas.argmin()] @ stretch.T + middle) @ axes


@cache
def _edge_choices(sides: int) -> tuple[Array, Array]:
    """The directions, and each set of them that closes round a polygon."""
    choices = np.array([it for it in combinations(range(_DIRECTIONS), sides) if it[0] < 7])
    gaps = (np.roll(choices, -1, axis=1) - choices) % _DIRECTIONS
    is_closed = ((gaps >= 2) & (gaps <= 6)).all(axis=1)
    return np.arange(_DIRECTIONS) * (2 * np.pi / _DIRECTIONS), choices[is_closed]

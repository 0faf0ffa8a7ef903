"""Moves triangles from where a fitted shape can spare them to where it is still wrong."""

import numpy as np

from bake.geometry.arrays import Array, length, sum_by
from bake.geometry.edges import LAST, NEXT, Edges
from bake.geometry.mesh import Mesh

from .shape import bare
from .subject import Subject


def split(subject: Subject, mesh: Mesh, strains: Array, extra: int) -> Mesh:
    """With up to `extra` more triangles, by halving the edges that are pulled hardest."""
    edges = Edges(mesh.triangles, len(mesh.positions))
    count, uses = len(edges.keys), np.bincount(edges.at_corner)
    areas = np.bincount(edges.at_corner, np.repeat(mesh.areas(), 3))
    gains = (
        length(sum_by(edges.at_corner, strains, count)) ** 2
        / (areas + 0.3 * areas.mean() + 1e-30)
        / uses
    )
    by_triangle = edges.at_corner.reshape(-1, 3)
    is_taken, is_split = np.zeros(len(by_triangle), bool), np.zeros(count, bool)
    for edge in np.argsort(-gains, kind="stable")[: 2 * extra]:
        own = (by_triangle == edge).any(axis=1)
        if uses[edge] <= extra and not is_taken[own].any():
            is_taken[own], is_split[edge], extra = True, True, extra - uses[edge]
    face, corner = np.nonzero(is_split[by_triangle])
    middle = (len(mesh.positions) + np.cumsum(is_split) - 1)[by_triangle[face, corner]]
    start, end, tip = (mesh.triangles[face, np.take(it, corner)] for it in ([0, 1, 2], NEXT, LAST))
    halves = [np.stack(it, axis=1) for it in ((start, middle, tip), (middle, end, tip))]
    ends = np.stack([edges.a[is_split], edges.b[is_split]], axis=1)
    middles = mesh.positions[ends].mean(axis=1)
    return bare(
        np.concatenate([mesh.positions, middles]),
        np.concatenate([mesh.triangles[~is_taken], *halves]),
        np.append(mesh.anchor, subject.anchors_for(middles, mesh.anchor[ends])),
    )

"""Where a lod's surface must move, so that pictures of it show no hole and no inner layer."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from bake.geometry.arrays import Array, dot, face_normals, unit
from bake.geometry.mesh import Mesh
from bake.geometry.rasteriser import Fragments, Sieve, rasterise
from bake.geometry.views import Views
from bake.source.images import to_shown
from bake.source.materials import COLOUR

from .sights import Sights

_WIDEST = 12  # Pixels from the middle of a hole to its rim.
_WAYS = np.array([way for way in product((-1, 0, 1), repeat=2) if any(way)])  # Right and down.
_OTHER_COLOUR = 0.1


@dataclass(frozen=True)
class Pulls:
    at: Fragments
    gaps: Array  # (n, 3) in metres.


def over_holes(views: Views, seen: Fragments, holes: Array) -> Pulls:
    """Each of these pixels pulls the nearest of its rim over itself."""
    rows, found, offsets = seen.rows(views), [], []
    for distance in range(1, _WIDEST + 1):
        beside = holes[:, None] + distance * (_WAYS @ (1, views.size))
        rims = rows[beside.clip(0, len(rows) - 1)]
        rims[(rims[:, _WAYS.all(axis=1) == 0] >= 0).any(axis=1)[:, None] & _WAYS.all(axis=1)] = -1
        hole, way = np.nonzero(rims >= 0)
        found.append(rims[hole, way])
        offsets.append(-distance * _WAYS[way])
        holes = np.delete(holes, hole)
    at, offset = seen[np.concatenate(found)], np.concatenate(offsets) * views.pixel
    right, up = (views.axes_at(at.pixels, axis) for axis in (0, 1))
    return Pulls(at, right * offset[:, :1] - up * offset[:, 1:])


def apart(sights: Sights, mesh: Mesh, seen: Fragments, reach: float) -> list[Pulls]:
    """Where another colour shows in the midst of a piece that lies just behind: in, and out."""
    views, wanted, pieces = sights.views, sights.pieces, sights.pieces_of(mesh)
    inner = seen[(wanted[seen.pixels] >= 0) & (pieces[seen.triangles] != wanted[seen.pixels])]
    for step in (-2, 2, -2 * views.size, 2 * views.size):
        inner = inner[wanted.take(inner.pixels + step, mode="clip") == wanted[inner.pixels]]
    materials, theirs = sights.context.materials, sights.seen[sights.rows[inner.pixels]]
    shown, meant = (
        to_shown(materials.surface(*it)[:, COLOUR])
        for it in ((mesh, inner), (sights.source, theirs))
    )
    is_near = np.abs(inner.depths - theirs.depths) < reach
    inner = inner[is_near & (np.abs(shown - meant).max(axis=1, initial=0) > _OTHER_COLOUR)]
    if not len(inner):
        return []
    asked = views.pictures(inner.pixels, wanted[inner.pixels], -1).ravel()
    candidates = np.flatnonzero(np.isin(pieces, asked[inner.pixels]))
    own = pieces[candidates]
    sieve = Sieve(np.ones(len(own), bool), lambda it: own[it.triangles] == asked[it.pixels])
    outer = rasterise(views, mesh.positions, mesh.triangles[candidates], False, sieve)
    outer.triangles[:] = candidates[outer.triangles]
    inner = inner[inner.rows(views)[outer.pixels]]
    is_close = inner.depths - outer.depths < reach
    inner, outer = inner[is_close], outer[is_close]
    normals = unit(face_normals(mesh.positions, mesh.triangles[outer.triangles]))
    overlap = (inner.depths - outer.depths) * dot(normals, views.axes_at(outer.pixels, 2))
    gaps = normals * (overlap + 0.3 * views.pixel)[:, None]
    return [Pulls(inner, -0.7 * gaps), Pulls(outer, 0.3 * gaps)]

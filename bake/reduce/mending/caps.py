"""Closes an opening that another piece fills, as a window fills a wall's, if a lod loses it."""

import numpy as np

from bake.geometry.arrays import Array, equal_rows, join, length, sum_by
from bake.geometry.edges import NEXT, Edges
from bake.geometry.mesh import Mesh
from bake.geometry.rasteriser import rasterise

from .sights import Sights

_FILLED = 0.8  # How much of an opening the source must fill.
_LARGEST = 0.25  # Of its piece's area. A larger opening is the piece's back, not a hole in it.
_LEAKING = 0.04  # How much of it a lod may leave open.


class Caps:
    """A fan of triangles for each loop of open edges."""

    def __init__(self, sights: Sights, source: Mesh) -> None:
        self._sights, self._source = sights, source
        model, triangles = sights.context.model, source.triangles
        points = equal_rows([source.positions])[1]
        edge = Edges(points[triangles], len(points)).at_corner
        corners = np.flatnonzero(np.bincount(edge)[edge] == 1)
        corners = corners[~model.locked[source.anchor[triangles.ravel()[corners]]]]
        starts, ends = triangles.ravel()[corners], triangles[:, NEXT].ravel()[corners]
        loops = join(len(points), points[starts], points[ends])[points[starts]]
        _, leaders, self._loop_of = np.unique(loops, return_index=True, return_inverse=True)
        self.count = len(leaders)
        self._pixels = self._owners = np.zeros(0, np.intp)
        self._floors: Array = np.zeros(0)
        if self.count and np.ptp(sights.pieces_of(source)):
            self._capped = self._with_fans(starts, ends, starts[leaders])
            self._find_fillings()

    def leaking(self, mesh: Mesh) -> Array:
        """For each loop, whether one sees through it into the lod."""
        if not len(self._pixels):
            return np.zeros(self.count, bool)
        views = self._sights.views
        depths = self._sights.context.materials.rasterise(mesh, views).depth_at(views)
        is_open = depths[self._pixels] < self._floors
        return np.bincount(self._owners, is_open - _LEAKING, self.count) > 1

    def all_added(self) -> Mesh:
        """The source, with every opening closed that another piece fills."""
        loops = np.bincount(self._owners, minlength=self.count) > 0
        return self.added(loops) if loops.any() else self._source

    def added(self, loops: Array) -> Mesh:
        """The source, with these loops closed."""
        fans = self._capped.triangles[loops[self._loop_of]]
        return self._capped.with_triangles(np.concatenate([self._source.triangles, fans]))

    def _with_fans(self, starts: Array, ends: Array, leaders: Array) -> Mesh:
        """The source's vertices and each fan's middle, once for each chart that it borders."""
        source, loop = self._source, self._loop_of
        charts = self._sights.context.attribute_weights.charts[source.origin[starts]]
        first, middle = equal_rows([loop, charts])
        centres = sum_by(loop, source.positions[starts], self.count) / np.bincount(loop)[:, None]
        shading = sum_by(middle, source.shading[starts], len(first)) / np.bincount(middle)[:, None]
        return Mesh(
            np.stack([ends, starts, len(source.positions) + middle], axis=1).astype(np.int32),
            np.concatenate([source.positions, centres[loop[first]]], dtype=np.float32),
            np.concatenate([source.shading, shading], dtype=np.float32),
            np.append(source.origin, source.origin[starts[first]]),
            np.append(source.anchor, source.anchor[leaders[loop[first]]]),
        )

    def _find_fillings(self) -> None:
        """The pixels where a fan would lie close to another piece, and the depth of a leak."""
        sights, fans, loop = self._sights, self._capped, self._loop_of
        spokes = length(np.diff(fans.positions[fans.triangles[:, 1:]], axis=1)[:, 0])
        radii = np.bincount(loop, spokes) / np.bincount(loop)
        seen = rasterise(sights.views, fans.positions, fans.triangles, two_sided=False)
        owners, depths = loop[seen.triangles], sights.seen.depth_at(sights.views)[seen.pixels]
        ahead = (depths - seen.depths) / (radii[owners] + 1e-30)
        is_other = sights.pieces[seen.pixels] != sights.pieces_of(fans)[seen.triangles]
        is_filled, is_open = (np.abs(ahead) < 1.5) & is_other, (ahead < 0) & ~is_other
        is_open |= ahead <= -1.5
        votes = np.bincount(owners, is_filled - _FILLED * (is_filled | is_open), self.count)
        pieces = np.bincount(sights.pieces_of(self._source), self._source.areas())
        shares = fans.areas() / (pieces[sights.pieces_of(fans)] + 1e-30)
        votes[np.bincount(loop, shares) > _LARGEST] = 0
        rows = np.flatnonzero(is_filled & (votes[owners] > 0))
        self._pixels, self._owners = seen.pixels[rows], owners[rows]
        self._floors = (np.minimum(depths, seen.depths) - 1.5 * radii[owners])[rows]

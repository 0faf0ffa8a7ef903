"""The source from many sides, to hold lods against."""

from functools import cached_property

import numpy as np

from bake.geometry.arrays import Array
from bake.geometry.mesh import Mesh
from bake.geometry.rasteriser import Fragments
from bake.geometry.views import Views
from bake.measure.holes import solid_pixels
from bake.reduce.context import BakeContext


class Sights:
    def __init__(self, context: BakeContext, source: Mesh) -> None:
        self.context, self.source = context, context.stand_in(source)
        count, pixels = (64, 160) if context.thorough else (40, 128)
        size = context.pixels(pixels)  # Smaller pictures leave time for more sides.
        self.views = Views.all_round(source.positions, count * pixels // size, size)

    @cached_property
    def seen(self) -> Fragments:
        return self.context.materials.rasterise(self.source, self.views)

    @cached_property
    def rows(self) -> Array:
        """For each pixel its fragment, or -1."""
        return self.seen.rows(self.views)

    @cached_property
    def is_solid(self) -> Array:
        return solid_pixels(self.context.materials, self.source, self.views)

    def share(self, pixels: Array) -> float:
        """Of the outline's area. Each view counts alike, also one from a narrow end."""
        count, area = len(self.views), self.views.size**2
        some, every = (
            np.bincount(it // area, minlength=count) for it in (pixels, self.seen.pixels)
        )
        return float(
            np.sum(some / (every + 0.1 * every.mean() + 1)) / max(int(np.count_nonzero(every)), 1)
        )

    @cached_property
    def pieces(self) -> Array:
        """For each pixel the piece that is seen, or -1."""
        pieces = self.pieces_of(self.source)[self.seen.triangles]
        return self.views.pictures(self.seen.pixels, pieces, -1).ravel()

    def pieces_of(self, mesh: Mesh) -> Array:
        """For each triangle."""
        pieces = self.context.attribute_weights.pieces.astype(np.int32)
        return pieces[mesh.origin[mesh.triangles[:, 0]]]

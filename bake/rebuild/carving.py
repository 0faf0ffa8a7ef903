"""Cuts and fills the cards' texels, until the cloud has the source's outline from every side."""

from dataclasses import replace

import numpy as np

from bake.geometry.arrays import Array
from bake.geometry.rasteriser import Fragments, Sieve, coverage
from bake.measure.photos import Photos

from .painting import Painting

_ROUNDS = 12
_DOUBT = 0.03  # The share of its views that must ask for a change.


def carved(painting: Painting, photos: Photos) -> Painting:
    """A texel counts in a view where no other covers its pixel. It changes only if outvoted."""
    sheet, views, mesh = painting.sheet, photos.views, painting.sheet.shape.mesh
    crossings: list[tuple[Array, Array]] = []

    def note(seen: Fragments) -> Array:
        crossings.append((seen.pixels, sheet.texels(seen)))
        return np.zeros(len(seen), bool)

    sieve = Sieve(painting.is_cut_out, note)
    is_solid_part = coverage(views, mesh.positions, mesh.triangles, sheet.shape.two_sided, sieve)
    if not crossings:
        return painting
    pixels, texels = map(np.concatenate, zip(*crossings, strict=True))
    is_solid, count = painting.is_solid.copy(), len(painting.is_solid)
    wishes = np.where(photos.rows >= 0, np.float32(1), np.float32(-1)) * ~is_solid_part.ravel()
    wishes = wishes[pixels]
    doubt = _DOUBT * np.bincount(texels, minlength=count) + 0.5
    loyalty = np.where(is_solid, doubt, -doubt)
    turn = np.random.default_rng(0).integers(0, 4, count)
    for number in range(_ROUNDS):
        own = is_solid[texels]
        layers = np.bincount(pixels[own], minlength=len(photos.rows))
        alone = np.flatnonzero(layers[pixels] == own)
        votes = np.bincount(texels[alone], wishes[alone], count)
        # All at once, they would fill the same gap many times over.
        is_solid = np.where(
            turn == number % 4, _blurred(votes + loyalty, sheet.width) > 0, is_solid
        )
    return replace(painting, is_solid=is_solid)


def _blurred(values: Array, width: int) -> Array:
    return values + 0.25 * sum(np.roll(values, step) for step in (1, -1, width, -width))

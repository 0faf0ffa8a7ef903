"""How much a lod looks like its source, and so how large it may be drawn."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from bake.geometry.arrays import Array
from bake.geometry.mesh import Mesh
from bake.geometry.views import shrink
from bake.source.images import to_shown
from bake.source.materials import Materials

from .holes import holes
from .photos import Photos

_SKY = np.array([0.4, 0.5, 0.65], np.float32)
_OUTLINE = 0.15  # What coverage counts for by itself, for a model of the sky's own colour.
_HALVINGS = 4
_MANY_HOLES = 0.01  # Of the outline's area. Any more are the gaps between leaves or blades.
_PEAK = 6  # How many times its mean a lod's largest error tends to be.
_LARGEST_SIZE = 8192.0


@dataclass(frozen=True)
class Resemblance:
    """By the pictures' size, from the largest down by halves."""

    sizes: Array  # Pixels across the model.
    errors: Array  # The RMS difference in sRGB steps, over both outlines.
    shifts: Array  # The pixels by which the source could move and differ as much from itself.
    holes: float  # A share of the source's outline.

    def size_for(self, pixel_error: float) -> float:
        """The largest size on screen at which it is no more wrong than that. Both in pixels."""
        shift = pixel_error / _PEAK
        shifts = np.minimum.accumulate(self.shifts + 1e-9)
        if shift >= shifts[0]:
            return min(float(self.sizes[0] * shift / shifts[0]), _LARGEST_SIZE)
        if shift <= shifts[-1]:
            return float(self.sizes[-1] * shift / shifts[-1])
        return float(np.exp(np.interp(-np.log(shift), -np.log(shifts), np.log(self.sizes))))

    def error_at(self, size: float) -> float:
        return float(np.interp(-np.log(size), -np.log(self.sizes), self.errors))

    def score(self, size: float) -> float:
        """Lower is better. The floor keeps a difference that no one could see from deciding."""
        return (self.error_at(size) + 1.5) * (1 + 0.3 * min(self.holes / _MANY_HOLES, 1))


class Likeness:
    """Compares lit pictures of lods with the source's."""

    def __init__(self, source: Photos) -> None:
        self.views = source.views
        pictures = source.lit()
        self._is_solid = pictures[..., 3] > 0
        # The widest that the model is in any view, in metres.
        widths = (np.count_nonzero(self._is_solid.any(axis), axis=1) for axis in (1, 2))
        self.width = max(1, *(int(it.max()) for it in widths)) * self.views.pixel
        self._source = _pyramid(pictures)
        self._one_pixel = np.array(
            [sum(np.square(np.diff(it, axis=axis)).sum() for axis in (1, 2)) for it in self._source]
        )

    def of_mesh(self, materials: Materials, mesh: Mesh) -> Resemblance:
        return self.of(Photos.of(materials, mesh, self.views))

    def of(self, photos: Photos) -> Resemblance:
        pictures = photos.lit()
        gaps = len(holes(self._is_solid, pictures[..., 3] > 0)) / max(int(self._is_solid.sum()), 1)
        pairs = list(zip(self._source, _pyramid(pictures), strict=True))
        squares = np.array([np.square(a - b).sum() for a, b in pairs], float)
        areas = np.array([np.count_nonzero(a[..., 3] + b[..., 3]) for a, b in pairs])
        return Resemblance(
            sizes=self.width / self.views.pixel / 2.0 ** np.arange(len(pairs)),
            errors=255 * np.sqrt(squares / (3 * np.maximum(areas, 1))),
            shifts=2 * squares / (self._one_pixel + 1e-9),
            holes=gaps,
        )


def _pyramid(pictures: Array) -> list[Array]:
    """As shown over the sky, at each size."""
    pictures = pictures + (1 - pictures[..., 3:]) * np.append(_SKY, np.float32(0))
    sizes = []
    for _ in range(_HALVINGS + 1):
        shown = _shown().take((pictures.clip(0, 1) * 4095).astype(np.int16))
        shown[..., 3] = pictures[..., 3] * _OUTLINE
        sizes.append(shown)
        if pictures.shape[1] % 2:
            break
        pictures = shrink(pictures, 2)
    return sizes


@cache
def _shown() -> Array:
    return to_shown(np.linspace(0, 1, 4096, dtype=np.float32))

"""How much of each layer shows at a point. The add-on's shader does the same sums."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from engine_runtime.geometry.sampling import Values, sampled
from engine_runtime.ground.batches import flat
from engine_runtime.ground.ground import Ground
from engine_runtime.level.environment import Bounds, Material, Region
from engine_runtime.level.layers import Between, GroundLayer, Overlay

from .pictures import NOISE_SPAN, Pixels, noise_picture

PATCH_FADE = 0.3
LEAST_FADE = 1e-4
_FINEST, _MOST_PIXELS = 0.5, 4096


class Layering:
    def __init__(
        self, layers: Sequence[GroundLayer], ground: Ground, picture: Callable[[str], Pixels]
    ) -> None:
        self.layers, self.ground, self.picture = layers, ground, picture
        terrain, numbers = ground.environment.terrain, {it.id: n for n, it in enumerate(layers, 1)}
        regions: Sequence[Region] = terrain.material_regions if terrain else ()
        # Zero stands for the engine's own colours, here and in all that is returned.
        self.named = np.array([numbers.get(it.ground_layer or "", 0) for it in regions], np.intp)

    def weights(self, x: Values, z: Values, heights: Values, slopes: Values) -> Values:
        """On a first axis, adding up to 1. The others broadcast, and slopes are in radians."""
        weights = np.zeros((1 + len(self.layers), *np.broadcast(x, z).shape), np.float32)
        weights[0] = 1
        for number in range(len(self.layers), 0, -1):
            weights[number] = weights[0] * self._mask(number, x, z, heights, slopes)
            weights[0] -= weights[number]
        self.paint_regions(weights, x, z)
        return weights

    def paint_regions(self, weights: Values, x: Values, z: Values) -> None:
        rows = weights.reshape(len(weights), -1)
        for at, regions, kept in self.ground.palette.strokes(*flat(x, z)):
            rows[:, at] *= kept
            rows[self.named[regions], at] += 1 - kept

    def surface_at(self, x: float, z: float) -> Material:
        """That of the layer which prevails there."""
        slope = math.atan(self.ground.slope(x, z))
        number = int(self.weights(*np.c_[[x, z, self.ground.height(x, z), slope]]).argmax())
        return self.layers[number - 1].surface if number else self.ground.material_at(x, z)

    def _mask(self, number: int, x: Values, z: Values, heights: Values, slopes: Values) -> Values:
        layer = self.layers[number - 1]
        mask = np.float32(layer.everywhere) * _between(layer.slope, slopes)
        mask = mask * _between(layer.height, heights)
        if patches := layer.noise:
            span, shift = patches.size * NOISE_SPAN, patch_shift(layer)
            noise = sampled(noise_picture()[..., 0], x / span + shift, z / span, repeats=True)
            mask = mask * _between(patch_range(patches.share), noise / 255)
        if layer.image:
            mask = mask * self._over(layer.image, x, z)[..., 0]
        if paint := layer.paint:
            values = self._over(paint, x, z)
            mask = mask + (values[..., 0] - mask) * values[..., 3] * paint.bounds.holds(x, z)
        return mask

    def _over(self, overlay: Overlay, x: Values, z: Values) -> Values:
        middle = overlay.bounds.middle
        u, v = (x - middle[0]) / overlay.width + 0.5, (z - middle[1]) / overlay.depth + 0.5
        return sampled(self.picture(overlay.url), u, v, repeats=False) / 255


def patch_shift(layer: GroundLayer) -> float:
    """So that two layers do not have the same patches."""
    return sum(layer.id.encode(errors="replace")) * 0.618 % 1


def patch_range(share: float) -> Between:
    return Between(low=0.5 + (0.5 - share) * (1 + PATCH_FADE), fade=PATCH_FADE)


def mask_size(width: float, depth: float, pixel: float = _FINEST) -> tuple[int, int]:
    """The columns and rows of a picture that covers so much ground."""
    columns, rows = (min(_MOST_PIXELS, math.ceil(side / pixel)) for side in (width, depth))
    return columns, rows


def pixel_middles(bounds: Bounds, columns: int, rows: int) -> tuple[Values, Values]:
    """The x of such a picture's columns as a row, and the z of its rows as a column."""
    u, v = ((np.arange(count) + 0.5) / count - 0.5 for count in (columns, rows))
    return u[None] * bounds.w + bounds.middle[0], v[:, None] * bounds.d + bounds.middle[1]


def _between(span: Between | None, values: Values) -> Values:
    share = np.ones((), np.float32)
    for edge, way in ((span.low, 1), (span.high, -1)) if span else ():
        if span and edge is not None:
            share = share * ((values - edge) * way / max(span.fade, LEAST_FADE) + 0.5).clip(0, 1)
    return share

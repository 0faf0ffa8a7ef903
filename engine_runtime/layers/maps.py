"""The layered ground as seen from above. The add-on's shader does the same sums for each pixel."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from engine_runtime.colour import hex_to_linear, linear_to_srgb, srgb_to_linear
from engine_runtime.geometry.sampling import Values, sampled, shrunk
from engine_runtime.level.layers import GroundLayer
from engine_runtime.surfaces.terrain_mesh import TerrainMesh

from .pictures import NOISE_SPAN, Pixels, as_bytes, noise_picture
from .weights import Layering, mask_size, pixel_middles

BLEND_GAIN = 3.0  # How sharply the higher of two layers wins where they meet.
SECOND_SCALE = 0.71  # Of a layer's second repeat, which shows in patches and so hides the first.
SWAP_SPAN, SWAP_GAIN = 1.7 * NOISE_SPAN, 5.0  # The first is in repeats.
SHADE_SPAN, SHADE = 37.0 * NOISE_SPAN, 0.45
BLOTCH_SPAN, BLOTCH = 9.0 * NOISE_SPAN, (0.5, 0.26, 0.16)  # Paler and warmer, or the reverse.
SIDE_POWER = 6
_ROWS_AT_ONCE = 128
_LINEAR = srgb_to_linear(np.arange(256) / 255).astype(np.float32)
_SRGB = as_bytes(linear_to_srgb(np.arange(4096) / 4095))


class Patch(NamedTuple):
    """The drawn ground at the points of a grid."""

    x: Values
    z: Values
    heights: Values
    normals: Values
    colours: Values  # The engine's own.
    weights: Values


class GroundMaps:
    def __init__(self, layering: Layering, mesh: TerrainMesh) -> None:
        self._layering, self.mesh = layering, mesh
        self._texture = cache(self._reduced)

    def patch(self, x: Values, z: Values) -> Patch:
        """For a row of x and a column of z."""
        values = self.mesh.between_nodes(x, z)
        heights, normals, colours = values[..., 0], values[..., 1:4], values[..., 4:]
        normals = normals / np.sqrt(np.einsum("...i,...i", normals, normals))[..., None]
        weights = self._layering.weights(x, z, heights, np.arccos(normals[..., 1].clip(-1, 1)))
        return Patch(x, z, heights, normals, colours, weights)

    def bands(self, columns: int, rows: int) -> Iterator[Patch]:
        """The pixels of a picture of the whole terrain, some rows at a time."""
        x, z = pixel_middles(self.mesh.grid.bounds, columns, rows)
        for top in range(0, rows, _ROWS_AT_ONCE):
            yield self.patch(x, z[top : top + _ROWS_AT_ONCE])

    def weight_pictures(self) -> list[Pixels]:
        size = mask_size(self.mesh.grid.width, self.mesh.grid.depth)
        return in_threes(np.hstack([as_bytes(it.weights[1:]) for it in self.bands(*size)]))

    def mean_colours(self, patch: Patch) -> Values:
        own = np.array([hex_to_linear(it.look.color) for it in self._layering.layers])
        return patch.weights[0, ..., None] * patch.colours + np.tensordot(
            patch.weights[1:], own, (0, 0)
        )

    def roughness(self, patch: Patch) -> float:
        own = [1.0, *(it.look.roughness for it in self._layering.layers)]
        return float(np.clip(patch.weights.mean(axis=(1, 2)) @ own, 0, 1))

    def colours(self, patch: Patch, pixel: float) -> Values:
        """With the layers' textures, as far as pixels of this size can show them."""
        sides = np.abs(patch.normals) ** SIDE_POWER
        sides /= sides.sum(axis=-1, keepdims=True)
        shade, blotch = (
            _noise(channel, patch.x / span, patch.z / span)[..., None] - 0.5
            for channel, span in ((2, SHADE_SPAN), (1, BLOTCH_SPAN))
        )
        shade = shade * SHADE + blotch * np.array(BLOTCH, np.float32)
        colours, under = patch.colours.astype(np.float32), patch.weights[0].copy()
        for layer, weight in zip(self._layering.layers, patch.weights[1:], strict=True):
            under += weight
            if weight.max() > 0.002:
                own = self._projected(layer, patch, sides, pixel)
                share = (weight / under.clip(1e-4) - 0.5) * BLEND_GAIN + 0.5
                share = (share + (own[..., 3] - 0.5) * (BLEND_GAIN - 1)).clip(0, 1)[..., None]
                colours += (own[..., :3] * (1 + shade * variety(layer)) - colours) * share
        return colours

    def _projected(self, layer: GroundLayer, patch: Patch, sides: Values, pixel: float) -> Values:
        if not (picture := layer.look.color_height):
            return np.array([*hex_to_linear(layer.look.color), 0.5], np.float32)
        texture = self._texture(picture.url, max(1, round(layer.size / pixel)))
        u, v = patch.x / layer.size, patch.z / layer.size
        first, second = (sampled(texture, u * it, v * it, repeats=True) for it in (1, SECOND_SCALE))
        swap = ((_noise(1, u / SWAP_SPAN, v / SWAP_SPAN) - 0.5) * SWAP_GAIN + 0.5).clip(0, 1)
        found = first + (second - first) * swap[..., None]
        for axis, across in ((0, -v), (2, u)):
            if (at := sides[..., axis] > 0.02).any():
                along, down = np.broadcast_to(across, at.shape)[at], -patch.heights[at] / layer.size
                share = sides[at][:, axis] / sides[at][:, : max(2, axis + 1)].sum(axis=1)
                found[at] += (sampled(texture, along, down, repeats=True) - found[at]) * share[
                    :, None
                ]
        return found

    def _reduced(self, url: str, side: int) -> Values:
        pixels = self._layering.picture(url)
        return shrunk(np.dstack([_LINEAR[pixels[..., :3]], pixels[..., 3] / np.float32(255)]), side)


def variety(layer: GroundLayer) -> float:
    """How much its tint varies. On what is nearly white, as snow is, any would look like stains."""
    return 1 - max(hex_to_linear(layer.look.color))


def srgb_picture(colours: Values) -> Pixels:
    pixels = np.full((*colours.shape[:2], 4), 255, np.uint8)
    pixels[..., :3] = _SRGB[(colours.clip(0, 1) * 4095 + 0.5).astype(np.intp)]
    return pixels


def in_threes(channels: Pixels) -> list[Pixels]:
    """Opaque pictures, since many readers spoil the colour under a low alpha."""
    pictures = []
    for first in range(0, len(channels), 3):
        pictures.append(pixels := np.zeros((*channels.shape[1:], 4), np.uint8))
        pixels[..., 3] = 255
        for number, channel in enumerate(channels[first : first + 3]):
            pixels[..., number] = channel
    return pictures


def _noise(channel: int, u: Values, v: Values) -> Values:
    return sampled(noise_picture()[..., channel], u, v, repeats=True) / np.float32(255)

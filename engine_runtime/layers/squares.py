"""Packs a material's channels into the two pictures of a look."""

import numpy as np

from engine_runtime.geometry.sampling import Values, sampled

from .maps import srgb_picture
from .pictures import Pixels, as_bytes

HEIGHT = "Height"
_SEAM = 2.5  # How many times more its edges differ than its other neighbours do.
_BLENDED = 0.15  # Of its side, at each edge of a square with a seam.


def laid_out(values: Values, matrix: Values, largest: int) -> Values:
    """The square of UVs from 0 to 1, where `matrix` leads from those to the picture's."""
    if np.allclose(matrix, np.eye(3)):
        return values
    side = int(min(largest, max(4, max(values.shape[:2]) * np.abs(matrix[:2, :2]).max())))
    u, v = np.meshgrid(middles := (np.arange(side) + 0.5) / side, 1 - middles)
    across, up = (row[0] * u + row[1] * v + row[2] for row in matrix[:2])
    return sampled(values, across, 1 - up, repeats=True)


def packed_squares(
    colour: Values | None, height: Values | None, normal: Values | None, roughness: Values | None
) -> tuple[Pixels, Pixels]:
    """Without a height, what is brighter is taken to be higher."""
    given = [it for it in (colour, height, normal, roughness) if it is not None]
    side = max(2, *(max(it.shape[:2]) for it in given))
    middles = (np.arange(side) + 0.5) / side

    def square(values: Values | None, *otherwise: float) -> Values:
        values = np.reshape(otherwise, (1, 1, -1)) if values is None else values
        if values.shape[:2] != (side, side):
            values = sampled(values, middles[None], middles[:, None], repeats=True)
        return np.broadcast_to(_seamless(values), (side, side, 3))

    colours = square(colour, 0.5)
    heights = (colours if height is None else square(height)).mean(axis=2)
    first, second = (
        srgb_picture(colours),
        as_bytes(np.dstack([square(normal, 0.5, 0.5, 1), heights])),
    )
    first[..., 3] = as_bytes(0.5 + (heights - heights.mean()) / max(4 * heights.std(), 1e-3))
    second[..., 3] = as_bytes(square(roughness, 0.9)[..., 0])
    return first, second


def _seamless(values: Values) -> Values:
    """Where it does not repeat, its edges fade into a copy that is shifted by half."""
    for axis, count in enumerate(values.shape[:2]):
        steps = np.abs(values - np.roll(values, 1, axis)).mean(axis=(1 - axis, 2))
        if steps[0] > _SEAM * steps[1:].mean() + 1e-4 and steps[0] > 1.2 * steps[1:].max():
            to_edge = np.minimum(np.arange(count), np.arange(count)[::-1]) / count
            kept = np.expand_dims((to_edge / _BLENDED).clip(0, 1), (1 - axis, 2))
            values = values * kept + np.roll(values, count // 2, axis) * (1 - kept)
    return values

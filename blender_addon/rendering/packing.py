"""Baked channels as glTF's images and factors. One that turns out even needs no image."""

import numpy as np

from engine_runtime.colour import linear_to_srgb
from engine_runtime.png import encode_png

from .cycles import Pixels
from .orders import ALPHA, COLOUR, EMISSION, HOMES, NORMAL, Baked

_PARTS = {"Color": slice(3), "Green": slice(1, 2), "Blue": slice(2, 3), "Alpha": slice(3, 4)}
_EVEN = 1 / 255


def packed(channels: dict[str, Pixels], covered: np.typing.NDArray[np.bool_]) -> Baked:
    """Each channel is (height, width, 1 or 3), and linear."""
    baked, images = Baked(), dict[str, np.typing.NDArray[np.uint8]]()
    for name, values in channels.items():
        values = values.clip(0, None if name == EMISSION else 1)
        seen = values[covered]
        values[~covered] = mean = seen.mean(axis=0, dtype=np.float64)  # For the smallest mipmaps.
        peak = max(1.0, float(seen.max()))
        stored = linear_to_srgb(values / peak) if name in (COLOUR, EMISSION) else values
        spread = max(float(np.ptp(part)) for part in np.moveaxis(stored, 2, 0))
        if spread < _EVEN and (name != NORMAL or np.allclose(mean, (0.5, 0.5, 1), atol=_EVEN)):
            red, green, blue = np.resize(mean, 3).round(5).tolist()
            baked.factors[name] = red, green, blue
            continue
        baked.factors[name], baked.varying = (peak, peak, peak), (*baked.varying, name)
        image, part = HOMES[name]
        pixels = images.setdefault(image, np.full((*covered.shape, 4), 255, np.uint8))
        pixels[..., _PARTS[part]] = stored * 255 + 0.5
        if name == ALPHA:
            baked.is_cut_out = _is_cut_out(values[..., 0], covered)
    baked.images = {name: encode_png(pixels[::-1]) for name, pixels in images.items()}
    return baked


def _is_cut_out(alpha: Pixels, covered: np.typing.NDArray[np.bool_]) -> bool:
    """Only the very edge of a hole is partly clear."""
    partial = covered & (alpha > 0.02) & (alpha < 0.98)
    inner = partial[:-1, :-1] & partial[1:, :-1] & partial[:-1, 1:] & partial[1:, 1:]
    return bool(inner.sum() < 0.005 * covered.sum())

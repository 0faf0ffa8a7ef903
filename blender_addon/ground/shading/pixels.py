"""The pixels of the designer's images, as a shader sees them."""

import bpy
import numpy as np

from blender_addon.rendering.cycles import pixels_of
from engine_runtime.colour import srgb_to_linear
from engine_runtime.geometry.sampling import Values, shrunk

_LINEAR = srgb_to_linear(np.arange(256) / 255).astype(np.float32)


def values_of(image: bpy.types.Image, largest: int) -> Values:
    """Linear RGBA from the top row down, and at most so many pixels each way."""
    values = pixels_of(image)[::-1]
    if not (image.is_float or image.colorspace_settings.is_data):
        values[..., :3] = _LINEAR[(values[..., :3] * 255 + 0.5).astype(np.uint8)]
    return shrunk(values, largest)

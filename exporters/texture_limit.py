"""Halves each texture until it is within a size."""

import math

from bake import Codecs
from bake.gltf import Document
from bake.source.images import Images, half_size
from engine_runtime.png import decode_png, encode_png

from .image_size import image_size


def limited(model: Document, largest: int | None, codecs: Codecs) -> Document:
    """The same object if nothing changes. What cannot be decoded stays as it is."""
    count = len(model.items("images")) if largest else 0
    times = [_halvings(model.image(index), largest) for index in range(count)]
    if not any(times):
        return model
    Images(model, codecs, []).halve(smaller := model.copy(), times)
    return smaller


def limited_png(content: bytes, largest: int | None) -> bytes:
    """For a picture whose channels are data. Anything else is given back."""
    times = _halvings(content, largest)
    if not times or (pixels := decode_png(content)) is None:
        return content
    for _ in range(times):
        pixels = (
            half_size(pixels, is_colour=False) if min(pixels.shape[:2]) > 1 else pixels[::2, ::2]
        )
    return encode_png(pixels, quickly=True)


def _halvings(content: bytes, largest: int | None) -> int:
    return math.ceil(math.log2(max(*image_size(content), largest) / largest)) if largest else 0

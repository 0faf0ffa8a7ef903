"""Decoders that the caller hands in, because Blender's Python has neither Pillow nor Draco."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# Image bytes to (height, width, 4) uint8 pixels, or None for an unknown or broken image.
type ImageDecoder = Callable[[bytes], Any]
# Pixels and a media type to image bytes, or None for a type that it cannot write.
type ImageEncoder = Callable[[Any, str], bytes | None]
# Draco bytes to (triangles, {attribute id: values}). Raises InputError on bad data.
type DracoDecoder = Callable[[bytes], tuple[Any, dict[int, Any]]]


@dataclass(frozen=True)
class Codecs:
    """Module-level functions, so that they can be sent to other processes. PNG needs none."""

    decode_image: ImageDecoder | None = None
    encode_image: ImageEncoder | None = None
    decode_draco: DracoDecoder | None = None

"""Pillow, Draco and Blender's decoders. Each is imported when first used, to start sooner."""

import importlib.util
import io
from typing import Any

from bake import Codecs
from bake.errors import damaged

_FORMATS = {"image/png": "PNG", "image/jpeg": "JPEG", "image/webp": "WEBP"}


def installed_codecs() -> Codecs:
    has_draco = importlib.util.find_spec("DracoPy") is not None
    return Codecs(decode_image, encode_image, decode_draco if has_draco else None)


def decode_image(data: bytes) -> Any:
    import numpy as np
    from PIL import Image

    try:
        with Image.open(io.BytesIO(data), formats=list(_FORMATS.values())) as image:
            if image.mode.startswith("I"):  # Pillow clips 16-bit grey; the baker's reader scales.
                return None
            return np.asarray(image.convert("RGBA"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None


def encode_image(pixels: Any, media_type: str) -> bytes | None:
    from PIL import Image

    if media_type not in _FORMATS:
        return None
    image, file = Image.fromarray(pixels), io.BytesIO()
    if media_type == "image/jpeg" or pixels[..., 3].min() == 255:
        image = image.convert("RGB")
    image.save(file, _FORMATS[media_type], quality=90)
    return file.getvalue()


def decode_draco(data: bytes) -> tuple[Any, dict[int, Any]]:
    import DracoPy

    try:
        mesh = DracoPy.decode(data)
    except Exception as error:  # DracoPy's own errors share no base class.
        raise damaged("", f"Its Draco data is damaged ({error})") from None
    attributes = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
    return getattr(mesh, "faces", ()), attributes


def decode_sound(data: bytes, header: Any) -> Any:
    from blender_addon.audio import decoding

    return decoding.decode_sound(data, header)


def as_radiance(data: bytes) -> bytes | None:
    from blender_addon.models.images import codecs

    return codecs.as_radiance(data)

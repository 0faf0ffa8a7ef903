"""Images that are packed from bytes, so that Blender never asks to save them."""

import bpy

from engine_runtime.files import digest_of

_STAMP = "fieldwalk_stamp"


def packed_image(name: str, content: bytes, *, is_data: bool) -> bpy.types.Image:
    """A new one. Its alpha is a fourth channel, and hides nothing."""
    image = bpy.data.images.new(name, 1, 1, alpha=True)
    image.pack(data=content, data_len=len(content))
    image.source, image.alpha_mode = "FILE", "CHANNEL_PACKED"
    image.colorspace_settings.is_data = is_data
    return image


def shown_image(content: bytes, *, is_data: bool, slot: str = "") -> bpy.types.Image:
    """One that is never saved. With a `slot` it stays the same image when its content changes."""
    stamp = digest_of(content)[:16]
    if not (image := bpy.data.images.get((name := f".Fieldwalk {slot or stamp}", None))):
        image = packed_image(name, content, is_data=is_data)
        image.is_runtime_data = True
    elif image[_STAMP] != stamp:
        image.pack(data=content, data_len=len(content))
        image.buffers_free()
        image.update_tag()
    image[_STAMP] = stamp
    return image


def is_shown_image(image: bpy.types.Image) -> bool:
    return image.is_runtime_data and _STAMP in image


def lasting_image(image: bpy.types.Image) -> bpy.types.Image:
    """A copy that is saved."""
    name, is_data = f"Ground {image[_STAMP]}", image.colorspace_settings.is_data
    return bpy.data.images.get(name) or packed_image(name, image.packed_file.data, is_data=is_data)

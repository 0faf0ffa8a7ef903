"""A model's images as pixels: decoded once, and halved for coarser lods."""

from collections.abc import Sequence

import numpy as np

from bake.codecs import Codecs
from bake.geometry.arrays import Array
from bake.gltf import Document, JsonObject
from bake.gltf.references import texture_infos
from engine_runtime.png import decode_png, encode_png

_SMALLEST_SIDE = 4
_LINEAR = np.linspace(0, 1, 256, dtype=np.float32) ** 2.2
_COLOUR_TEXTURES = ("baseColorTexture", "emissiveTexture")


class Images:
    def __init__(self, document: Document, codecs: Codecs, notes: list[str]) -> None:
        self._document, self._codecs, self._notes = document, codecs, notes
        self._pixels: dict[int, Array | None] = {}

    def pixels(self, index: int) -> Array | None:
        """(height, width, 4) uint8, or None, with a note, if it cannot be decoded here."""
        if index not in self._pixels:
            data, decode = self._document.image(index), self._codecs.decode_image
            pixels = decode(data) if decode else None
            self._pixels[index] = decode_png(data) if pixels is None else pixels
            if self._pixels[index] is None:
                image = self._document.json["images"][index]
                self._notes.append(
                    f"Image {image.get('name', index)!r} ({image['mimeType']}) cannot be decoded "
                    "here, so it is passed on unchanged and judged as plain. Save it as PNG."
                )
        return self._pixels[index]

    def source_of(self, info: JsonObject) -> int | None:
        """The image behind a material's texture reference."""
        texture = self._document.json["textures"][info["index"]]
        webp = texture.get("extensions", {}).get("EXT_texture_webp", {})
        return texture.get("source", webp.get("source"))

    def halve(self, lod: Document, times: int | Sequence[int]) -> None:
        """Replace the images of `lod`, a copy of the source, with ones halved so many times."""
        colours: set[int | None] = set()
        cutoffs: dict[int | None, float] = {}
        for material in self._document.items("materials"):
            base = material.get("pbrMetallicRoughness", {})
            for info in texture_infos(material):
                if any(info is (base | material).get(name) for name in _COLOUR_TEXTURES):
                    colours.add(self.source_of(info))
            if material.get("alphaMode") == "MASK" and "baseColorTexture" in base:
                cutoffs[self.source_of(base["baseColorTexture"])] = material.get("alphaCutoff", 0.5)
        for index, image in enumerate(lod.items("images")):
            own = times if isinstance(times, int) else times[index]
            if not own or (full := self.pixels(index)) is None:
                continue
            small = full
            for _ in range(own):
                if min(small.shape[:2]) >= 2 * _SMALLEST_SIDE:
                    small = half_size(small, is_colour=index in colours)
            if small is full:
                continue
            if index in cutoffs:
                _keep_coverage(small, full, 255 * cutoffs[index])
            encode = self._codecs.encode_image
            if data := encode(small, image["mimeType"]) if encode else None:
                image["bufferView"] = lod.add_view(data)
            elif image["mimeType"] in ("image/png", "image/jpeg"):
                image.update(bufferView=lod.add_view(encode_png(small)), mimeType="image/png")


def half_size(pixels: Array, *, is_colour: bool) -> Array:
    """Colours are averaged as light, and those of transparent pixels count for little."""
    height, width = (side // 2 for side in pixels.shape[:2])
    # Rows and columns are spread over the whole image, so an odd size shifts nothing.
    rows = np.linspace(0, pixels.shape[0] - 1, 2 * height).round().astype(int)
    columns = np.linspace(0, pixels.shape[1] - 1, 2 * width).round().astype(int)
    total, weight = np.zeros((height, width, 4), np.float32), np.float32(0)
    for y, x in ((0, 0), (0, 1), (1, 0), (1, 1)):
        quarter = pixels[rows[y::2]][:, columns[x::2]]
        share = quarter[..., 3:] + np.float32(1) if is_colour else np.float32(1)
        total[..., :3] += share * (_LINEAR[quarter[..., :3]] if is_colour else quarter[..., :3])
        total[..., 3] += quarter[..., 3] / 4
        weight = weight + share
    total[..., :3] /= weight
    if is_colour:
        total[..., :3] = 255 * total[..., :3] ** (1 / 2.2)
    return total.round().astype(np.uint8)


def _keep_coverage(small: Array, full: Array, cutoff: float) -> None:
    """Scale alpha so that as much passes the cutoff as before; otherwise leaves wither."""
    passing = np.mean(full[..., 3] >= cutoff)
    if 0 < passing < 1 and (edge := np.quantile(small[..., 3], 1 - passing)) > 0:
        small[..., 3] = np.minimum(np.ceil(small[..., 3] * (cutoff / edge)), 255)


def to_linear(shown: Array) -> Array:
    """From sRGB, both from 0 to 1."""
    return np.where(shown < 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)


def to_shown(linear: Array) -> Array:
    linear = linear.clip(0, 1)
    return np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def as_bytes(values: Array) -> Array:
    """From values between 0 and 1."""
    return (255 * values.clip(0, 1) + 0.5).astype(np.uint8)

"""A model on its way into a level folder, where each image is a file that all models share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bake.gltf import Document, compress, read_bytes, to_glb
from bake.gltf.stored import as_stored
from engine_runtime.errors import InputError

from .bundle import Bundle
from .options import Tools

_IMAGE_SUFFIXES = {"image/jpeg": "jpg", "image/vnd-ms.dds": "dds"}


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Places the baker's errors inside a file or an object."""
    try:
        yield
    except InputError as error:
        raise error.within(place) from None


@dataclass(frozen=True)
class PackedModel:
    content: bytes
    document: Document  # What reading the folder's copy gives.


def pack_model(
    model: Document, original: bytes, bundle: Bundle, tools: Tools, *, compressed: bool
) -> PackedModel:
    """Move the model's images into `textures/`."""
    links = tuple(_add_image(model, index, bundle) for index in range(len(model.items("images"))))

    def pack() -> PackedModel:
        if not compressed:
            return PackedModel(to_glb(_linked(model, links)), model)
        if stored := as_stored(original):
            return PackedModel(to_glb(_linked(stored, links)), model)
        packed = compress(model, library=tools.library)
        decoded = read_bytes(to_glb(packed), library=tools.library)
        return PackedModel(to_glb(_linked(packed, links)), decoded)

    return tools.build_cache.get(
        ("packed", original), (model, links, compressed, tools.library), pack
    )


def _add_image(model: Document, index: int, bundle: Bundle) -> str:
    image = model.json["images"][index]
    suffix = _IMAGE_SUFFIXES.get(image["mimeType"], image["mimeType"].rpartition("/")[2])
    stem = str(image.get("name") or "image").removesuffix(f".{suffix}")
    return "../" + bundle.add_asset("textures", f"{stem}.{suffix}", model.image(index))


def _linked(model: Document, links: tuple[str, ...]) -> Document:
    model = model.copy()
    for index, link in enumerate(links):
        model.link_image(index, link)
    return model

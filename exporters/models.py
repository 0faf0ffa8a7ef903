"""A model on its way into a level folder, where each image is a file that all models share."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from bake.gltf import Document, compress, read_bytes, to_glb
from bake.gltf.references import references
from bake.gltf.stored import as_stored
from engine_runtime.errors import InputError
from engine_runtime.spool import Content, Spool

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


def with_spooled_images(model: Document, spool: Spool) -> Document:
    """Its other views are copied, or they would keep the whole of their file in memory."""
    images = {image.get("bufferView") for image in model.items("images")}
    if not images:
        return model
    used = {container[key] for container, key in references(model.json, "bufferViews")}
    views: list[Any] = [
        spool.put(view) if number in images else bytes(view if number in used else b"")
        for number, view in enumerate(model.views)
    ]
    return replace(model, views=views)


def image_content(model: Document, index: int) -> Content:
    return Content.of(model.views[model.json["images"][index]["bufferView"]])


def add_images(model: Document, bundle: Bundle) -> list[str]:
    """Gives their paths, in `textures/`."""
    return [
        bundle.add_asset("textures", image_name(model, index), image_content(model, index))
        for index in range(len(model.items("images")))
    ]


def pack_model(
    model: Document,
    name: Hashable,
    bundle: Bundle,
    tools: Tools,
    *,
    compressed: Callable[[], bytes] | None = None,
) -> PackedModel:
    """Move the model's images into `textures/`. To have it `compressed`, give its file's bytes."""
    links = tuple(f"../{path}" for path in add_images(model, bundle))

    def pack() -> PackedModel:
        if not compressed:
            return PackedModel(to_glb(linked(model, links)), model)
        if stored := as_stored(compressed()):
            for image, own in zip(stored.items("images"), model.items("images"), strict=True):
                image["mimeType"] = own["mimeType"]
            return PackedModel(to_glb(linked(stored, links)), model)
        packed = compress(model, library=tools.library)
        decoded = read_bytes(to_glb(packed), library=tools.library)
        decoded = with_spooled_images(decoded, tools.build_cache.spool)
        return PackedModel(to_glb(linked(packed, links)), decoded)

    inputs = _Itself(model), links, bool(compressed), tools.library
    return tools.build_cache.get(("packed", name), inputs, pack)


@dataclass(frozen=True)
class _Itself:
    """A document that is compared without its images, for which its links stand."""

    document: Document

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Itself) and self._compared == other._compared

    @property
    def _compared(self) -> object:
        return self.document.json, [it for it in self.document.views if not isinstance(it, Content)]


def image_name(model: Document, index: int) -> str:
    image = model.json["images"][index]
    suffix = _IMAGE_SUFFIXES.get(image["mimeType"], image["mimeType"].rpartition("/")[2])
    stem = str(image.get("name") or "image").removesuffix(f".{suffix}")
    return f"{stem}.{suffix}"


def linked(model: Document, links: Sequence[str]) -> Document:
    model = model.copy()
    for index, link in enumerate(links):
        model.link_image(index, link)
    return model

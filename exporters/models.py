"""A model on its way into a level folder, where each image is a file that all models share."""

import posixpath
from dataclasses import dataclass

from bake import BakeError
from bake.gltf import Document, compress, read_bytes, to_glb
from bake.gltf.references import MESHOPT
from engine_runtime.errors import InputError
from engine_runtime.level import Assets, FolderAssets

from .bundle import Bundle, digest_of
from .options import Tools

_IMAGE_SUFFIXES = {"image/jpeg": "jpg", "image/vnd-ms.dds": "dds"}


def read_model(assets: Assets, url: str, tools: Tools) -> Document:
    content = assets.read(url)
    if isinstance(assets, FolderAssets):
        return _read_from_folder(assets, url, content, tools)
    return tools.memo.get(("read", url), content, lambda: _parse(url, content, tools))


def _read_from_folder(assets: FolderAssets, url: str, content: bytes, tools: Tools) -> Document:
    file = assets.path(url)
    document = _parse(str(file), content, tools, assets, url)
    for resource in document.resources:
        try:
            assets.path(posixpath.normpath(posixpath.join(_folder_of(url), resource)))
        except InputError as error:
            raise error.within(file) from None
    return document


def _folder_of(url: str) -> str:
    return posixpath.dirname(url.replace("\\", "/"))


def _parse(
    place: str, content: bytes, tools: Tools, assets: FolderAssets | None = None, url: str = ""
) -> Document:
    folder = assets.path(url).parent if assets else None
    try:
        return read_bytes(content, folder=folder, codecs=tools.codecs, library=tools.library)
    except BakeError as error:
        raise as_input_error(error).within(place) from None


def as_input_error(error: BakeError) -> InputError:
    return InputError(error.place, error.cause, error.cure)


@dataclass(frozen=True)
class PackedModel:
    content: bytes
    document: Document  # What reading the folder's copy gives.


def pack_model(
    source: Document, url: str, assets: Assets, bundle: Bundle, tools: Tools, *, compressed: bool
) -> PackedModel:
    """Move the model's images into `textures/`."""
    links = tuple(_add_image(source, index, bundle) for index in range(len(source.items("images"))))
    original = assets.read(url)

    def pack() -> PackedModel:
        if not compressed:
            return PackedModel(to_glb(_linked(source, links)), source)
        if _is_packed(original, source, links):  # Compressing again would round again.
            return PackedModel(original, source)
        packed = compress(source, library=tools.library)
        decoded = read_bytes(to_glb(packed), library=tools.library)
        return PackedModel(to_glb(_linked(packed, links)), decoded)

    inputs = digest_of(original), source.resources and source, links, compressed, tools.library
    return tools.memo.get(("packed", url), inputs, pack)


def _add_image(document: Document, index: int, bundle: Bundle) -> str:
    image = document.json["images"][index]
    suffix = _IMAGE_SUFFIXES.get(image["mimeType"], image["mimeType"].rpartition("/")[2])
    stem = str(image.get("name") or "image").removesuffix(f".{suffix}")
    return "../" + bundle.add_asset("textures", f"{stem}.{suffix}", document.image(index))


def _linked(document: Document, links: tuple[str, ...]) -> Document:
    document = document.copy()
    for index, link in enumerate(links):
        document.link_image(index, link)
    return document


def _is_packed(content: bytes, document: Document, links: tuple[str, ...]) -> bool:
    is_compressed = content.startswith(b"glTF") and f'"{MESHOPT}"'.encode() in content
    return is_compressed and set(document.resources) == set(links)

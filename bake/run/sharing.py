"""Writes a model's images once, for all its lods to refer to."""

from urllib.parse import quote

from bake.gltf import Document
from engine_runtime.files import digest_of

_SUFFIXES = {"image/jpeg": "jpg", "image/vnd-ms.dds": "dds"}


def shared_images(source: Document, stem: str) -> dict[str, bytes]:
    """By file name."""
    files = {}
    for index, image in enumerate(source.items("images")):
        content, kind = source.image(index), str(image["mimeType"])
        suffix = _SUFFIXES.get(kind) or "".join(filter(str.isalnum, kind.rpartition("/")[2]))[:8]
        files[f"{stem}.{digest_of(content)[:12]}.{suffix}"] = content
    return files


def linked(lod: Document, files: dict[str, bytes]) -> Document:
    """A copy that refers to those files. Its own images, such as an atlas, stay inside."""
    lod, names = lod.copy(), {content: name for name, content in files.items()}
    for index in range(len(lod.items("images"))):
        if name := names.get(lod.image(index)):
            lod.link_image(index, quote(name, errors="surrogateescape"))
    return lod

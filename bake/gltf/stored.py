"""A compressed GLB as it is stored, since decoding it and compressing again would round again."""

import json

from .container import split_glb
from .document import Document
from .references import DRACO, MESHOPT, JsonObject


def as_stored(content: bytes) -> Document | None:
    """Of a file that `read_bytes` accepts. As from `compress`, it is good only for `to_glb`.

    None unless the file has EXT_meshopt_compression alone, and all its buffers within it.
    """
    text, binary = split_glb(content)
    if binary is None or f'"{MESHOPT}"'.encode() not in text:
        return None
    document = Document(json.loads(text))
    others = {DRACO, "KHR_meshopt_compression"} & set(document.items("extensionsUsed"))
    if others or any("uri" in buffer for buffer in document.json.pop("buffers", ())):
        return None
    views: list[JsonObject] = document.items("bufferViews")
    places = [view.get("extensions", {}).get(MESHOPT) or view for view in views]
    if places == views:
        return None
    for place in places:
        start = place.get("byteOffset", 0)
        document.views.append(binary[start : start + place["byteLength"]])
    images = {image.get("bufferView") for image in document.items("images")}
    document.pinned = {
        "accessors": frozenset(range(len(document.items("accessors")))),
        "bufferViews": frozenset(index for index in range(len(views)) if index not in images),
    }
    return document


def standalone(model: Document, original: bytes) -> Document:
    """For `to_glb`: the model with its images inside, and still compressed if it was."""
    if not (stored := as_stored(original)):
        return model
    views: dict[str, int] = {}
    for index, image in enumerate(stored.items("images")):
        if (uri := image.pop("uri", None)) is not None:
            if uri not in views:
                views[uri] = stored.add_view(model.image(index))
            image.update(mimeType=model.json["images"][index]["mimeType"], bufferView=views[uri])
    return stored

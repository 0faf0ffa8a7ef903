"""A compressed GLB as it is stored, since decoding it and compressing again would round again."""

import json
import struct

from .document import Document
from .references import DRACO, MESHOPT, JsonObject


def as_stored(content: bytes) -> Document | None:
    """Of a file that `read_bytes` accepts. As from `compress`, it is good only for `to_glb`.

    None unless the file has EXT_meshopt_compression alone, and all its buffers within it.
    """
    if not content.startswith(b"glTF") or content[16:20] != b"JSON":
        return None
    end = 20 + struct.unpack_from("<I", content, 12)[0]
    text = content[20:end].rstrip(b"\0")
    if f'"{MESHOPT}"'.encode() not in text:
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
        start = end + 8 + place.get("byteOffset", 0)
        document.views.append(memoryview(content)[start : start + place["byteLength"]])
    images = {image.get("bufferView") for image in document.items("images")}
    document.pinned = {
        "accessors": frozenset(range(len(document.items("accessors")))),
        "bufferViews": frozenset(index for index in range(len(views)) if index not in images),
    }
    return document

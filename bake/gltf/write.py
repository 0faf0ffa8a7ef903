"""A document as the bytes of a GLB."""

from typing import Any

from .container import framed
from .document import Document
from .references import INSTANCING, MESHOPT, REFERENCES, JsonObject, references

OUTSIDE = "\0uri"
_LISTS = (*REFERENCES, "scenes", "extensionsUsed", "extensionsRequired")
_OF_LOOKS = ("KHR_materials_", "KHR_texture_", "EXT_texture_", INSTANCING)


def to_glb(document: Document) -> bytes:
    """Accessors and buffer views that nothing uses are left out. The document is not changed."""
    return b"".join(glb_pieces(document))


def glb_pieces(document: Document) -> list[bytes | memoryview]:
    """As `to_glb`. A view with the key OUTSIDE lies in that file, at its "byteOffset"."""
    document = document.copy()
    prune(document)
    content = document.json
    chunks: list[bytes | memoryview] = []
    stored = unpacked = 0
    outside: dict[str, list[JsonObject]] = {}
    for view, data in zip(document.items("bufferViews"), document.views, strict=True):
        if OUTSIDE in view:
            outside.setdefault(view.pop(OUTSIDE), []).append(view)
            continue
        place = {"buffer": 0, "byteOffset": stored, "byteLength": len(data)}
        if packed := view.get("extensions", {}).get(MESHOPT):
            packed.update(place)
            view.update(buffer=1, byteOffset=unpacked)
            unpacked += view["byteLength"] + -view["byteLength"] % 4
        else:
            view.update(place)
        chunks += [data, bytes(-len(data) % 4)]
        stored += len(data) + -len(data) % 4
    if stored:
        content["buffers"] = [{"byteLength": stored}]
    if unpacked:
        fallback = {"byteLength": unpacked, "extensions": {MESHOPT: {"fallback": True}}}
        content["buffers"].append(fallback)
    for uri, views in outside.items():
        size = max(view["byteOffset"] + view["byteLength"] for view in views)
        number = document.add("buffers", {"uri": uri, "byteLength": size})
        for view in views:
            view["buffer"] = number

    content = {key: value for key, value in content.items() if value or key not in _LISTS}
    return framed(content, chunks)


def prune(document: Document) -> None:
    """Drop the accessors and buffer views that nothing uses, and renumber the rest."""
    spare_accessor = {"componentType": 5121, "count": 1, "type": "SCALAR"}
    order = _renumber(document, "accessors")
    document.json["accessors"] = _pick(document.items("accessors"), order, spare_accessor)
    order = _renumber(document, "bufferViews")
    document.json["bufferViews"] = _pick(document.items("bufferViews"), order, {"byteLength": 4})
    document.views = [bytes(4) if old is None else document.views[old] for old in order]


def drop_unused(document: Document) -> None:
    """Drop the meshes, materials and images that no node draws, and the extensions of those."""
    for kind in ("meshes", "materials", "textures", "samplers", "images"):
        document.json[kind] = _pick(document.items(kind), _renumber(document, kind), {})
    rest = str({key: value for key, value in document.json.items() if "extensions" not in key[:-4]})
    for name in document.items("extensionsUsed"):
        if name.startswith(_OF_LOOKS) and name not in rest:
            document.drop_extension(name)


def _renumber(document: Document, kind: str) -> list[int | None]:
    """The old index for each new one; None for a gap below a pinned item."""
    uses = list(references(document.json, kind))
    pinned = document.pinned.get(kind, frozenset())
    free = iter(sorted({container[key] for container, key in uses} - pinned))
    below = range(max(pinned, default=-1) + 1)
    order = [index if index in pinned else next(free, None) for index in below]
    order += free
    new = {old: index for index, old in enumerate(order)}
    for container, key in uses:
        container[key] = new[container[key]]
    return order


def _pick(items: list[Any], order: list[int | None], spare: JsonObject) -> list[JsonObject]:
    return [dict(spare) if old is None else items[old] for old in order]

"""Reads GLB and glTF files. Whatever it returns has been checked and is safe to work on."""

import base64
import binascii
import json
import re
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

import numpy as np

from bake.codecs import Codecs
from bake.errors import damaged
from engine_runtime.errors import InputError

from . import limits
from .container import split_glb
from .data_validation import check_accessors, check_geometry
from .document import Document
from .json_validation import check_json
from .references import JsonObject, has_unknown_extensions, references
from .unpack import compression_of, decode_draco, decode_view, dequantize

_CONTROL = r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]"  # Spaces and joiners of any script are fine.
_IMAGE_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "image/ktx2": rb"\xabKTX 20",
    "image/avif": rb"....ftypavi",
    "image/vnd-ms.dds": rb"DDS ",
}


def read(path: Path, *, codecs: Codecs | None = None, library: str = "") -> Document:
    """The model with its images embedded, and its compression and quantization undone."""
    try:
        return read_bytes(_read_file(path), folder=path.parent, codecs=codecs, library=library)
    except InputError as error:
        raise error.within(path) from None


def read_bytes(
    data: bytes, *, folder: Path | None = None, codecs: Codecs | None = None, library: str = ""
) -> Document:
    """As `read`. Without a `folder`, the model may refer to no other file."""
    text, binary = split_glb(data)
    document = Document(_parse(text))
    check_json(document.json)
    stored = len(data) + _load_views(document, binary, folder, library)
    _embed_images(document, folder)
    check_accessors(document, stored)
    if has_unknown_extensions(document.json):
        for kind in ("accessors", "bufferViews"):
            used = {container[key] for container, key in references(document.json, kind)}
            document.pinned[kind] = frozenset(range(len(document.items(kind)))) - used
    decode_draco(document, (codecs or Codecs()).decode_draco)
    check_geometry(document)
    dequantize(document)
    return document


def _read_file(path: Path) -> bytes:
    try:
        if not path.is_file():  # Also keeps out pipes and devices, which may never end.
            raise InputError("", "There is no such file", "Check the path, or put the file there")
        limits.at_most(limits.FILE_BYTES, path.stat().st_size, "bytes")
        return path.read_bytes()
    except OSError as error:
        cause = f"It cannot be read ({error.strerror})"
        raise InputError("", cause, "Check its name and permissions") from None


def _parse(data: bytes) -> JsonObject:
    def refuse(name: str) -> None:
        raise damaged("", f"Its JSON holds {name}, which is not a number")

    limits.at_most(limits.JSON_BYTES, len(data), "bytes of JSON")
    try:
        text = data.decode(json.detect_encoding(data))
        bare = re.sub(r'"(?:[^"\\]++|\\.)*+"?', "", text).encode()
        marks = np.frombuffer(bare, np.uint8) | 0x20  # [ and ] become { and }.
        depth = np.cumsum(124 - marks[(marks == 123) | (marks == 125)].astype(np.int64))
        if text.lstrip().startswith("{"):
            limits.at_most(limits.JSON_DEPTH, depth.max(initial=0), "levels of nesting")
        content = json.loads(text, parse_constant=refuse)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        cause = f"It is cut off, or neither a GLB nor valid JSON ({error.msg})"
        raise damaged(f"line {error.lineno}, column {error.colno}", cause) from None
    except (ValueError, RecursionError):
        cure = "Export the model as .glb, or as .gltf in UTF-8"
        raise InputError("", "It is neither a GLB nor glTF text", cure) from None
    if not isinstance(content, dict) or not isinstance(content.get("asset"), dict):
        raise InputError(
            "", "It is JSON but not glTF: it has no asset", "Give a .glb or .gltf file"
        )
    return content


def _load_views(
    document: Document, binary: memoryview | None, folder: Path | None, library: str
) -> int:
    """Give each view its bytes. Returns how many were read from other files."""
    declared = document.json.pop("buffers", [])
    buffers: dict[int, memoryview] = {}

    def piece(source: JsonObject) -> memoryview:
        index, start = source["buffer"], source.get("byteOffset", 0)
        if index not in buffers:
            place, buffer = f"buffers[{index}]", declared[index]
            if "uri" in buffer:
                buffers[index] = memoryview(_fetch(document, buffer["uri"], folder, place))
            elif index == 0 and binary is not None:
                buffers[index] = binary
            else:
                raise damaged(place, "The buffer is missing: it has no uri and no binary chunk")
            if (size := len(buffers[index])) < buffer["byteLength"]:
                cause = f"It is cut off: it has {size:,} of its {buffer['byteLength']:,} bytes"
                raise damaged(place, cause)
        if start + source["byteLength"] > declared[index]["byteLength"]:
            raise damaged("", f"It runs past the end of buffer {index}")
        return buffers[index][start : start + source["byteLength"]]

    views = document.items("bufferViews")
    limits.at_most(limits.DECODED_BYTES, sum(v["byteLength"] for v in views), "bytes in its views")
    for index, view in enumerate(views):
        try:
            packed = compression_of(document, view)
            data = piece(packed or view)
            document.views.append(decode_view(view, packed, data, library) if packed else data)
        except InputError as error:
            raise (error if error.place else error.within(f"bufferViews[{index}]")) from None
        view.pop("buffer")
        view.pop("byteOffset", None)
    return sum(len(buffer) for buffer in buffers.values() if buffer is not binary)


def _embed_images(document: Document, folder: Path | None) -> None:
    views: dict[str, int] = {}
    for index, image in enumerate(document.items("images")):
        place = f"images[{index}]"
        if (uri := image.pop("uri", None)) is not None:
            if uri not in views:
                views[uri] = document.add_view(_fetch(document, uri, folder, place))
            image["bufferView"] = views[uri]
        elif "bufferView" not in image:
            raise damaged(place, "It has neither a uri nor a bufferView")
        start = bytes(document.views[image["bufferView"]][:16])
        kinds = [kind for kind, mark in _IMAGE_SIGNATURES.items() if re.match(mark, start, re.S)]
        if kinds:
            image["mimeType"] = kinds[0]
        elif uri is not None or "mimeType" not in image:
            raise InputError(place, "It is not an image that glTF knows", "Save it as PNG or JPEG")


def _fetch(document: Document, uri: str, folder: Path | None, place: str) -> bytes:
    if uri.startswith("data:"):
        header, _, payload = uri.partition(",")
        try:
            is_base64 = header.endswith(";base64")
            return base64.b64decode(payload) if is_base64 else unquote_to_bytes(payload)
        except (binascii.Error, ValueError):
            raise damaged(place, "Its data URI is damaged or cut off") from None
    name = unquote(uri).replace("\\", "/")
    if folder is None or re.match(r"/|[A-Za-z][\w+.-]*:", name) or re.search(_CONTROL, name):
        cause = f"{uri[:200]!r} is not a relative path to a local file, so it is not read"
        raise InputError(place, cause, "Put the file beside the model and refer to it by its name")
    try:
        data = _read_file(folder / name)
    except InputError as error:
        raise error.within(f"{place} ({name})") from None
    document.resources += (name,)
    return data

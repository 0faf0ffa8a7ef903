"""A GLB's header and its two chunks."""

import json
import struct
from collections.abc import Sequence

from bake.errors import damaged
from engine_runtime.errors import InputError

from . import limits
from .references import JsonObject


def split_glb(data: bytes) -> tuple[bytes, memoryview | None]:
    """The JSON text and the binary chunk. What is no GLB is taken to be JSON."""
    if not data:
        raise damaged("", "The file is empty")
    if data.startswith(b"version https://git-lfs"):
        raise InputError("", "It is a Git LFS pointer, not the model", "Run 'git lfs pull'")
    if not data.startswith(b"glTF"):
        return data, None
    if len(data) < 20:
        raise damaged("", "The file is cut off inside its header")
    version, size = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise InputError("", f"It is a GLB of version {version}", "Convert it to glTF 2.0")
    if size > len(data):
        raise damaged("", f"The file is cut off: it has {len(data):,} of its {size:,} bytes")
    chunks: dict[bytes, memoryview] = {}
    start = 12
    for _ in range(2):  # JSON, then binary. Later chunks belong to extensions.
        if start + 8 > size:
            break
        length, kind = struct.unpack_from("<I4s", data, start)
        if start + 8 + length > size:
            raise damaged("", "The file is cut off: a chunk runs past its end")
        chunks.setdefault(kind, memoryview(data)[start + 8 : start + 8 + length])
        start += 8 + length
    if b"JSON" not in chunks:
        raise damaged("", "The GLB has no JSON chunk")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")


def joined_glb(content: JsonObject, chunks: Sequence[bytes | memoryview]) -> bytes:
    """`chunks` make up the binary chunk, and are padded already."""
    return b"".join(framed(content, chunks))


def framed(content: JsonObject, chunks: Sequence[bytes | memoryview]) -> list[bytes | memoryview]:
    """As `joined_glb`, in pieces. Of the chunks only the lengths are read."""
    try:
        text = json.dumps(content, separators=(",", ":"), allow_nan=False).encode()
    except ValueError:
        raise damaged("", "Its JSON holds a number too large to store") from None
    text += b" " * (-len(text) % 4)
    if stored := sum(map(len, chunks)):
        chunks = [struct.pack("<I4s", stored & 0xFFFFFFFF, b"BIN\0"), *chunks]
    size = 20 + len(text) + sum(map(len, chunks))
    limits.at_most(limits.FILE_BYTES, size, "bytes as a GLB")
    header = struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON")
    return [header, text, *chunks]


def json_of(data: bytes) -> JsonObject:
    """Unchecked, and so only for a file that is known to be sound."""
    return json.loads(split_glb(data)[0])


def with_json(data: bytes, content: JsonObject) -> bytes:
    """The GLB with other JSON, and its binary chunk as it is."""
    return joined_glb(content, [split_glb(data)[1] or b""])

"""glTF at the JSON level: whatever is not touched survives, and equal input gives equal bytes.

whole = Document()
offsets = whole.absorb(read(path))  # Its node n is now offsets["nodes"] + n.
path.write_bytes(to_glb(whole))
"""

from .compress import compress
from .document import Document
from .read import read, read_bytes
from .references import JsonObject
from .scene import (
    DrawnPrimitive,
    MeshNode,
    bounds,
    drawn_primitives,
    placements,
    triangle_count,
    triangles_of,
    walk,
)
from .write import to_glb

__all__ = [
    "Document",
    "DrawnPrimitive",
    "JsonObject",
    "MeshNode",
    "bounds",
    "compress",
    "drawn_primitives",
    "placements",
    "read",
    "read_bytes",
    "to_glb",
    "triangle_count",
    "triangles_of",
    "walk",
]

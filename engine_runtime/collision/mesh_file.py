"""A model's solid triangles, and the file that holds them."""

import struct
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError
from engine_runtime.records import Floats

from .bounds_tree import BoundsTree

SUFFIX = ".tris"
MAX_TRIANGLES = 20_000_000
FURTHEST = 1e7

_MAGIC = b"FWTRIS01"
_HEADER = struct.Struct("<8sII")
_CURE = "Export the level again"


@dataclass(frozen=True, eq=False)
class TriangleMesh:
    positions: NDArray[np.float32]  # (n, 3), in engine space.
    triangles: NDArray[np.uint32]  # (m, 3), anticlockwise seen from the front.

    def __len__(self) -> int:
        return len(self.triangles)

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The least and the greatest corner."""
        axes = np.ascontiguousarray(self.positions.T)
        return axes.min(axis=1).astype(np.float64), axes.max(axis=1).astype(np.float64)

    @cached_property
    def tree(self) -> BoundsTree:
        first, second, third = (self.positions.take(rows, axis=0) for rows in self.triangles.T)
        low, high = np.minimum(first, second), np.maximum(first, second)
        return BoundsTree(np.minimum(low, third), np.maximum(high, third))

    def corners(self, rows: NDArray[np.intp] | slice = slice(None)) -> Floats:
        """(triangles, 3, 3)."""
        return self.positions.take(self.triangles[rows], axis=0).astype(np.float64)

    def to_bytes(self) -> bytes:
        header = _HEADER.pack(_MAGIC, len(self.positions), len(self))
        arrays = self.positions.astype("<f4", copy=False), self.triangles.astype("<u4", copy=False)
        return b"".join([header, *(array.tobytes() for array in arrays)])


def joined_meshes(meshes: list[TriangleMesh]) -> TriangleMesh:
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes[:-1])], dtype=np.uint32)
    return TriangleMesh(
        np.concatenate([mesh.positions for mesh in meshes]),
        np.concatenate([mesh.triangles + at for mesh, at in zip(meshes, starts, strict=True)]),
    )


def read_mesh(url: str, content: bytes) -> TriangleMesh:
    if len(content) < _HEADER.size or not content.startswith(_MAGIC):
        raise InputError(url, "This is not a file of collision triangles", _CURE)
    _, points, count = _HEADER.unpack_from(content)
    if not 0 < count <= MAX_TRIANGLES:
        cause = f"It has {count:,} triangles; a collision mesh has 1 to {MAX_TRIANGLES:,}"
        raise InputError(url, cause, "Give the model a simpler collision mesh")
    if len(content) != _HEADER.size + 12 * (points + count):
        raise InputError(url, "The file is cut off, or has been added to", _CURE)
    positions = np.frombuffer(content, "<f4", 3 * points, _HEADER.size).reshape(-1, 3)
    triangles = np.frombuffer(content, "<u4", offset=_HEADER.size + 12 * points).reshape(-1, 3)
    if triangles.max() >= points or not np.abs(positions).max() <= FURTHEST:
        raise InputError(url, "The file is damaged", _CURE)
    return TriangleMesh(positions, triangles)

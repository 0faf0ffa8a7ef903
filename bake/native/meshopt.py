"""meshoptimizer's C API. The only module that calls native code; it checks what it passes."""

import ctypes
import functools
from ctypes import c_float, c_int, c_size_t, c_uint, c_void_p
from enum import IntFlag
from pathlib import Path
from typing import Any

import numpy as np

from bake.errors import damaged
from bake.geometry.arrays import Array
from engine_runtime.errors import InputError

from .locate import VARIABLE, Library, find_library


class Simplify(IntFlag):
    NONE = 0
    LOCK_BORDER = 1
    PERMISSIVE = 32


class Vertex(IntFlag):
    LOCK = 1
    PROTECT = 2  # In permissive mode, keep the attribute seam here.


MAX_ATTRIBUTES = 16  # Releases before 0.22 take no more.

_P, _N = c_void_p, c_size_t
_MESH = [_P, _N, _P, _N, _N]  # indices, index count, positions, vertex count, stride
_ATTRIBUTES = [_P, _N, _P, _N, _P]  # values, stride, weights, count, vertex flags
_GOAL = [_N, c_float, c_uint, _P]  # index count, error, options, error reached
_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "simplify": (_N, [_P, *_MESH, *_GOAL]),
    "simplifyWithAttributes": (_N, [_P, *_MESH, *_ATTRIBUTES, *_GOAL]),
    "simplifyWithUpdate": (_N, [*_MESH, *_ATTRIBUTES, *_GOAL]),
    "optimizeVertexCache": (None, [_P, _P, _N, _N]),
    "optimizeVertexCacheFifo": (None, [_P, _P, _N, _N, c_uint]),
    "optimizeVertexFetchRemap": (_N, [_P, _P, _N, _N]),
    "decodeVertexBuffer": (c_int, [_P, _N, _N, _P, _N]),
    "decodeIndexBuffer": (c_int, [_P, _N, _N, _P, _N]),
    "decodeIndexSequence": (c_int, [_P, _N, _N, _P, _N]),
    "decodeFilterOct": (None, [_P, _N, _N]),
    "decodeFilterQuat": (None, [_P, _N, _N]),
    "decodeFilterExp": (None, [_P, _N, _N]),
    "decodeFilterColor": (None, [_P, _N, _N]),
    "encodeVertexVersion": (None, [c_int]),
    "encodeIndexVersion": (None, [c_int]),
    "encodeVertexBufferBound": (_N, [_N, _N]),
    "encodeVertexBuffer": (_N, [_P, _N, _P, _N, _N]),
    "encodeIndexBufferBound": (_N, [_N, _N]),
    "encodeIndexBuffer": (_N, [_P, _N, _P, _N]),
}
_DECODERS = {
    "ATTRIBUTES": "decodeVertexBuffer",
    "TRIANGLES": "decodeIndexBuffer",
    "INDICES": "decodeIndexSequence",
}
_FILTERS = {
    "OCTAHEDRAL": "decodeFilterOct",
    "QUATERNION": "decodeFilterQuat",
    "EXPONENTIAL": "decodeFilterExp",
    "COLOR": "decodeFilterColor",
}
_UPDATE = f"Set {VARIABLE} to meshoptimizer 1.0 or later"


def load(chosen: str = "") -> "Meshoptimizer":
    """The library at `chosen`, or the first that `find_library` finds."""
    return _open(find_library(chosen))


@functools.cache
def _open(library: Library) -> "Meshoptimizer":
    return Meshoptimizer(library)


class Meshoptimizer:
    def __init__(self, library: Library) -> None:
        try:
            self._native = ctypes.CDLL(library.path)
        except OSError as error:
            raise InputError(library.path, f"It cannot be loaded ({error})", _UPDATE) from None
        self._library = library
        if not self._has("simplify") or not self._has("decodeFilterExp"):
            raise InputError(library.path, "It is not a usable meshoptimizer library", _UPDATE)
        if not self._takes_options():
            raise InputError(library.path, "It is older than meshoptimizer 0.18", _UPDATE)
        # No call tells the version, so each ability is read from a symbol of the same release.
        self.can_update = self._has("simplifyWithUpdate")  # 0.25, with permissive mode.
        self.can_weigh = self._has("generateProvokingIndexBuffer")  # 0.22: attributes and locks.

    def _takes_options(self) -> bool:
        """Before 0.18 the error's address stood in their place, so a null there leaves it unset."""
        simplify, reached = self._native["meshopt_simplify"], c_float(-1)
        arguments: list[Any] = [_P, *_MESH, _N, c_float, _P, _P]
        simplify.restype, simplify.argtypes = _N, arguments
        indices, positions = (c_uint * 3)(0, 1, 2), (c_float * 9)(0, 0, 0, 1, 0, 0, 0, 1, 0)
        simplify((c_uint * 3)(), indices, 3, positions, 3, 12, 0, 1, None, ctypes.byref(reached))
        return reached.value >= 0

    @property
    def description(self) -> str:
        lacks = [] if self.can_update else ["vertex update", "permissive mode"]
        lacks += [] if self.can_weigh else ["attribute weights", "vertex locks"]
        name = f"{Path(self._library.path).name} ({self._library.origin})"
        return f"{name}, without {', '.join(lacks)}" if lacks else name

    def simplify(
        self,
        positions: Array,
        triangles: Array,
        target: int,
        *,
        attributes: Array | None = None,
        weights: Array | None = None,
        flags: Array | None = None,
        options: Simplify = Simplify.NONE,
        update: bool = False,
        error_limit: float = 1.0,
    ) -> tuple[Array, Array, Array, float]:
        """Triangles, positions, attributes and the error reached, as a share of the extent.

        What this copy of the library lacks is left out of the call.
        """
        count = len(positions)
        indices = _indices(triangles, count)
        positions = np.array(positions, np.float32, order="C").reshape(count, 3)
        if attributes is None or weights is None:
            attributes, weights = np.zeros((count, 0)), np.zeros(0)
        values = np.array(attributes, np.float32, order="C")
        scales = np.array(weights, np.float32)
        if values.shape != (count, len(scales)) or len(scales) > MAX_ATTRIBUTES:
            raise ValueError("attributes need one row per vertex and one weight per column")
        locks = np.zeros(count, np.uint8) if flags is None else flags.astype(np.uint8)
        locks = locks.reshape(count)
        if not self.can_update:
            options &= ~Simplify.PERMISSIVE
            locks &= int(Vertex.LOCK)  # Older copies lock on any bit.

        reached = c_float()
        mesh = (indices, indices.size, positions, count, 12)
        weighted = (values, 4 * len(scales), scales, len(scales), locks)
        goal = (min(3 * target, indices.size), error_limit, int(options), ctypes.byref(reached))
        if update and self.can_update:
            size = self._call("simplifyWithUpdate", *mesh, *weighted, *goal)
        elif self.can_weigh:
            size = self._call("simplifyWithAttributes", indices, *mesh, *weighted, *goal)
        else:
            size = self._call("simplify", indices, *mesh, *goal)
        return indices[: size // 3].astype(np.int32), positions, values, reached.value

    def reorder(self, triangles: Array, vertex_count: int) -> tuple[Array, Array]:
        """Triangles in an order that GPUs like, renumbered, and the old number of each vertex."""
        indices = _indices(triangles, vertex_count)
        ordered = np.empty_like(indices)
        if len(indices) > 100_000:  # Three times as quick, and nearly as good.
            self._call("optimizeVertexCacheFifo", ordered, indices, indices.size, vertex_count, 16)
        else:
            self._call("optimizeVertexCache", ordered, indices, indices.size, vertex_count)
        remap = np.empty(vertex_count, np.int32)
        used = self._call("optimizeVertexFetchRemap", remap, ordered, ordered.size, vertex_count)
        kept = np.flatnonzero(remap >= 0)
        old = np.empty(used, np.intp)
        old[remap[kept]] = kept
        return remap.take(ordered), old

    def decode(self, data: memoryview, count: int, stride: int, mode: str, filter: str) -> Array:
        """The bytes of one compressed buffer view, as EXT_meshopt_compression describes it."""
        strides = range(4, 257, 4) if mode == "ATTRIBUTES" else (2, 4)
        filtered = {"NONE": strides, "QUATERNION": (8,), "EXPONENTIAL": range(4, 257, 4)}
        if (
            mode not in _DECODERS
            or (filter != "NONE" and (mode != "ATTRIBUTES" or filter not in _FILTERS))
            or stride not in filtered.get(filter, (4, 8))
            or (mode == "TRIANGLES" and count % 3)
        ):
            raise damaged("", "Its compression mode, filter, stride and count do not agree")
        source, result = np.frombuffer(data, np.uint8), np.zeros(count * stride, np.uint8)
        if self._call(_DECODERS[mode], result, count, stride, source, source.size):
            raise damaged("", "Its compressed data is damaged, or newer than this meshoptimizer")
        if filter != "NONE":
            self._call(_FILTERS[filter], result, count, stride)
        return result

    def encode_vertices(self, data: bytes | memoryview, stride: int) -> bytes:
        if stride not in range(4, 257, 4) or len(data) % stride:
            raise ValueError("the stride must divide the data and be a multiple of 4, up to 256")
        count, source = len(data) // stride, np.frombuffer(data, np.uint8)
        self._call("encodeVertexVersion", 0)  # The only one that the extension allows.
        result = np.empty(self._call("encodeVertexBufferBound", count, stride), np.uint8)
        size = self._call("encodeVertexBuffer", result, result.size, source, count, stride)
        return result[:size].tobytes()

    def encode_triangles(self, triangles: Array) -> bytes:
        count = int(triangles.max()) + 1
        indices = _indices(triangles, count)
        self._call("encodeIndexVersion", 1)
        result = np.empty(self._call("encodeIndexBufferBound", indices.size, count), np.uint8)
        size = self._call("encodeIndexBuffer", result, result.size, indices, indices.size)
        return result[:size].tobytes()

    def _has(self, name: str) -> bool:
        return hasattr(self._native, f"meshopt_{name}")

    def _call(self, name: str, *arguments: Any) -> Any:
        if not self._has(name):
            raise InputError("", f"{self._library.path} lacks meshopt_{name}", _UPDATE)
        function = getattr(self._native, f"meshopt_{name}")
        function.restype, function.argtypes = _SIGNATURES[name]
        return function(*(a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments))


def _indices(triangles: Array, vertex_count: int) -> Array:
    """A private copy in the library's layout. Negative indices wrap round and are caught too."""
    indices = np.array(triangles, np.uint32, order="C").reshape(-1, 3)
    if indices.size and indices.max() >= vertex_count:
        raise ValueError("an index is beyond the vertices")
    return indices

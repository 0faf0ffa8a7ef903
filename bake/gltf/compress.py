"""KHR_mesh_quantization and EXT_meshopt_compression for any document."""

from collections.abc import Collection

import numpy as np

from bake.geometry.arrays import Array, extent
from bake.native import meshopt

from .document import Document, element_bytes
from .references import MESHOPT, QUANTIZATION, JsonObject
from .scene import TRIANGLES
from .write import prune

_POSITION_STEPS = 2**15  # At least, across a mesh's longest side.
_UV_STEP = 2.0**-14


def compress(document: Document, *, library: str = "", exact: Collection[int] = ()) -> Document:
    """A compressed copy, good only for `to_glb`. Meshes listed in `exact` keep their positions.

    Positions stay floats, rounded to a power of two, so no node, pivot or skin changes.
    Separate meshes may round differently: list those that must meet in `exact`.
    """
    packer = _Packer(document.copy(), meshopt.load(library))
    for index, mesh in enumerate(packer.document.items("meshes")):
        step = 0.0 if index in exact else _position_step(document, mesh)
        for primitive in mesh["primitives"]:
            packer.pack_primitive(primitive, step)
    prune(packer.document)
    packer.pack_the_rest()
    return packer.document


def _position_step(document: Document, mesh: JsonObject) -> float:
    uses = [
        p["attributes"]["POSITION"] for p in mesh["primitives"] if "POSITION" in p["attributes"]
    ]
    if not uses:
        return 0.0
    low, high = extent(np.concatenate([extent(document.floats(index)) for index in uses]))
    # The exponential filter holds 24 signed bits.
    step = max((high - low).max() / _POSITION_STEPS, np.abs([low, high]).max() / 2**21, 1e-20)
    return float(2 ** np.floor(np.log2(step)))


class _Packer:
    def __init__(self, document: Document, library: meshopt.Meshoptimizer) -> None:
        self.document, self._library = document, library
        self._packed: dict[tuple[int, str, float], int] = {}

    def pack_primitive(self, primitive: JsonObject, step: float) -> None:
        attributes = primitive["attributes"]
        for name, index in attributes.items():
            if (key := (index, name, step)) not in self._packed:
                self._packed[key] = self._quantize(name, index, step)
            attributes[name] = self._packed[key]
        if "indices" in primitive and primitive.get("mode", TRIANGLES) == TRIANGLES:
            if (key := (primitive["indices"], "", 0.0)) not in self._packed:
                self._packed[key] = self._pack_triangles(primitive["indices"])
            primitive["indices"] = self._packed[key]

    def pack_the_rest(self) -> None:
        """Clips, skin weights and the like, without loss, wherever that saves room."""
        accessors, views = self.document.items("accessors"), self.document.items("bufferViews")
        sizes = {a["bufferView"]: element_bytes(a) for a in accessors if "bufferView" in a}
        for index, size in sizes.items():
            data, stride = self.document.views[index], views[index].get("byteStride", size)
            if "extensions" in views[index] or stride % 4 or len(data) % stride:
                continue
            packed = self._library.encode_vertices(data, stride)
            if len(packed) + 150 < len(data):  # The extension's JSON takes room too.
                self._replace(index, packed, stride, mode="ATTRIBUTES")

    def _quantize(self, name: str, index: int, position_step: float) -> int:
        document = self.document
        if document.json["accessors"][index]["componentType"] != 5126:
            return index
        values = document.floats(index)
        if name in ("NORMAL", "TANGENT"):
            document.use_extension(QUANTIZATION, required=True)
            shell = np.zeros(values.shape, np.int8)
            index = document.add_attribute(name, shell, normalized=True)
            return self._filter(index, _octahedral(values), "OCTAHEDRAL")
        if name.startswith("COLOR_"):
            colours = np.round(values.clip(0, 1) * 65535).astype(np.uint16)
            return document.add_attribute(name, colours, normalized=True)
        step = {"POSITION": position_step, "TEXCOORD": _UV_STEP}.get(name.partition("_")[0])
        if not step or np.abs(values).max() >= step * (2**23 - 1):
            return index
        steps = np.round(values / step).astype(np.int32)
        index = document.add_attribute(name, (steps * step).astype(np.float32))
        return self._filter(index, steps & 0xFFFFFF | int(np.log2(step)) << 24, "EXPONENTIAL")

    def _filter(self, index: int, filtered: Array, name: str) -> int:
        stride = filtered[0].nbytes
        packed = self._library.encode_vertices(filtered.tobytes(), stride)
        view = self.document.json["accessors"][index]["bufferView"]
        self._replace(view, packed, stride, mode="ATTRIBUTES", filter=name)
        return index

    def _pack_triangles(self, index: int) -> int:
        indices = self.document.raw(index)
        if len(indices) % 3:
            return index
        index = self.document.add_indices(indices)
        accessor = self.document.json["accessors"][index]
        packed = self._library.encode_triangles(indices)
        self._replace(accessor["bufferView"], packed, element_bytes(accessor), mode="TRIANGLES")
        return index

    def _replace(self, index: int, packed: bytes, stride: int, **how: str) -> None:
        view = self.document.json["bufferViews"][index]
        count = view["byteLength"] // stride
        view["extensions"] = {MESHOPT: {"byteStride": stride, "count": count, **how}}
        self.document.views[index] = packed
        self.document.use_extension(MESHOPT, required=True)


def _octahedral(vectors: Array) -> Array:
    """Four bytes each: the direction folded onto a square, the value of 1, and a tangent's sign."""
    folded = vectors[:, :2] / np.maximum(np.abs(vectors[:, :3]).sum(axis=1, keepdims=True), 1e-30)
    under = (1 - np.abs(folded[:, ::-1])) * np.where(folded < 0, -1, 1)
    result = np.zeros((len(vectors), 4))
    result[:, :2], result[:, 2] = np.where(vectors[:, [2]] < 0, under, folded), 1
    if vectors.shape[1] == 4:
        result[:, 3] = np.where(vectors[:, 3] < 0, -1, 1)
    return np.round(result * 127).astype(np.int8)

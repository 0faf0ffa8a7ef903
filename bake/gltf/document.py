"""A glTF model in memory: its JSON, and the bytes of each buffer view."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bake.geometry.arrays import Array, extent

from .references import REFERENCES, JsonObject, references, slots

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963
_COMPONENT_CODES = {np.dtype(name): code for code, name in COMPONENTS.items()}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_LIGHTS = "KHR_lights_punctual"


def element_bytes(accessor: JsonObject) -> int:
    size = int(COMPONENTS[accessor["componentType"]][-1])
    if columns := {"MAT2": 2, "MAT3": 3}.get(accessor["type"]):
        return columns * -(-columns * size // 4) * 4  # Each column starts on four bytes.
    return size * WIDTHS[accessor["type"]]


@dataclass
class Document:
    """There are no buffers: `views[i]` holds the bytes of `bufferViews[i]`."""

    json: JsonObject = field(default_factory=lambda: {"asset": {"version": "2.0"}})
    views: list[bytes | memoryview] = field(default_factory=list)
    resources: tuple[str, ...] = ()  # The other files that it was read from, relative to it.
    # Accessors and views that an unknown extension may use. They keep their numbers.
    pinned: dict[str, frozenset[int]] = field(default_factory=dict)

    def copy(self) -> "Document":
        """With JSON of its own. The bytes are shared, since they are never changed in place."""
        own = json.loads(json.dumps(self.json))
        return Document(own, list(self.views), self.resources, self.pinned)

    def items(self, kind: str) -> list[Any]:
        return self.json.get(kind, [])

    def add(self, kind: str, item: JsonObject) -> int:
        """Append to a top-level list, such as "nodes", and return the index."""
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def raw(self, index: int) -> Array:
        """An accessor as (count, width) in its stored type. Do not write to it."""
        accessor = self.json["accessors"][index]
        shape = (accessor["count"], WIDTHS[accessor["type"]])
        kind = COMPONENTS[accessor["componentType"]]
        values = self._strided(accessor, shape, kind)
        if sparse := accessor.get("sparse"):
            values = values.copy()
            values[self.sparse_rows(sparse)] = self._strided(
                sparse["values"], (sparse["count"], shape[1]), kind
            )
        return values

    def floats(self, index: int, rows: Array | slice = slice(None)) -> Array:
        """An accessor as (count, width) float32, with normalized integers scaled."""
        values = self.raw(index)[rows]
        if values.dtype.kind != "f" and self.json["accessors"][index].get("normalized"):
            return np.maximum(values.astype(np.float32) / np.iinfo(values.dtype).max, -1)
        return np.ascontiguousarray(values, np.float32)

    def sparse_rows(self, sparse: JsonObject) -> Array:
        kind = COMPONENTS[sparse["indices"]["componentType"]]
        return self._strided(sparse["indices"], (sparse["count"], 1), kind)[:, 0]

    def image(self, index: int) -> bytes:
        return bytes(self.views[self.json["images"][index]["bufferView"]])

    def link_image(self, index: int, uri: str) -> None:
        """Refer to a file in place of the embedded image, whose bytes `to_glb` then leaves out."""
        self.json["images"][index].pop("bufferView", None)
        self.json["images"][index]["uri"] = uri

    def add_view(self, data: bytes | memoryview, **properties: Any) -> int:
        self.views.append(data)
        return self.add("bufferViews", {"byteLength": len(data), **properties})

    def add_accessor(
        self, values: Array, *, target: int = 0, normalized: bool = False, bounded: bool = False
    ) -> int:
        """Store (count,) or (count, width) values in their own type. `bounded` adds min and max."""
        values = np.ascontiguousarray(values).reshape(len(values), -1)
        accessor: JsonObject = {
            "componentType": _COMPONENT_CODES[values.dtype],
            "count": len(values),
            "type": _TYPES[values.shape[1]],
        }
        if normalized:
            accessor["normalized"] = True
        if bounded:
            accessor["min"], accessor["max"] = (limit.tolist() for limit in extent(values))
        rows, view = values.view(np.uint8), {"target": target} if target else {}
        if target == VERTEX_BUFFER:
            if rows.shape[1] % 4:
                rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4)))
            view["byteStride"] = rows.shape[1]
        accessor["bufferView"] = self.add_view(rows.tobytes(), **view)
        return self.add("accessors", accessor)

    def add_attribute(self, name: str, values: Array, *, normalized: bool = False) -> int:
        bounded = name == "POSITION"
        return self.add_accessor(
            values, target=VERTEX_BUFFER, normalized=normalized, bounded=bounded
        )

    def add_indices(self, indices: Array) -> int:
        kind = np.uint16 if indices.max() < 0xFFFF else np.uint32  # 0xFFFF means "restart".
        return self.add_accessor(indices.astype(kind).ravel(), target=INDEX_BUFFER)

    def use_extension(self, name: str, *, required: bool = False) -> None:
        for key in ("extensionsUsed", "extensionsRequired")[: 1 + required]:
            if name not in self.json.setdefault(key, []):
                self.json[key].append(name)

    def drop_extension(self, name: str) -> None:
        for key in ("extensionsUsed", "extensionsRequired"):
            self.json[key] = [other for other in self.json.get(key, ()) if other != name]

    def absorb(self, other: "Document") -> dict[str, int]:
        """Append all of `other` but its scenes. Returns what was added to each kind of index."""
        added = other.copy().json
        offsets = {kind: len(self.items(kind)) for kind in REFERENCES}
        for kind, offset in offsets.items():
            for container, key in references(added, kind):
                container[key] += offset
        for kind in REFERENCES:
            self.json.setdefault(kind, []).extend(added.get(kind, ()))
        self.views += other.views
        if lights := added.get("extensions", {}).get(_LIGHTS, {}).get("lights"):
            own = self.json.setdefault("extensions", {}).setdefault(_LIGHTS, {"lights": []})
            for container, key in slots(added, f"nodes.*.extensions.{_LIGHTS}.light"):
                container[key] += len(own["lights"])
            own["lights"] += lights
        for name in added.get("extensionsUsed", ()):
            self.use_extension(name, required=name in added.get("extensionsRequired", ()))
        return offsets

    def _strided(self, source: JsonObject, shape: tuple[int, int], kind: str) -> Array:
        if "bufferView" not in source:
            return np.zeros(shape, kind)
        view, size = source["bufferView"], np.dtype(kind).itemsize
        stride = self.json["bufferViews"][view].get("byteStride", size * shape[1])
        offset = source.get("byteOffset", 0)
        return np.ndarray(shape, kind, self.views[view], offset, (stride, size))

"""Refuses binary data that would mislead NumPy or native code."""

from collections.abc import Mapping

import numpy as np

from bake.errors import damaged
from engine_runtime.errors import InputError

from . import limits
from .document import COMPONENTS, Document, element_bytes
from .references import INSTANCING, JsonObject

_TYPES = {
    "POSITION": ("VEC3",),
    "NORMAL": ("VEC3",),
    "TANGENT": ("VEC4",),
    "TEXCOORD": ("VEC2",),
    "COLOR": ("VEC3", "VEC4"),
    "JOINTS": ("VEC4",),
    "WEIGHTS": ("VEC4",),
}
_MORPH_TYPES = _TYPES | {"TANGENT": ("VEC3",)}
_INSTANCE_TYPES = {"TRANSLATION": ("VEC3",), "ROTATION": ("VEC4",), "SCALE": ("VEC3",)}


def check_accessors(document: Document, stored_bytes: int) -> None:
    """Every accessor lies inside its view, and they do not unpack beyond all reason."""
    allowed = min(limits.DECODED_BYTES, 2**26 + limits.EXPANSION * stored_bytes)
    for index, accessor in enumerate(document.items("accessors")):
        place, size, count = f"accessors[{index}]", element_bytes(accessor), accessor["count"]
        if "bufferView" in accessor:
            _check_fit(document, accessor, count, size, place)
        if (allowed := allowed - count * size) < 0:
            raise damaged(place, f"Its count of {count:,} is far beyond the file's size")
        if sparse := accessor.get("sparse"):
            index_size = int(COMPONENTS[sparse["indices"]["componentType"]][-1])
            _check_fit(document, sparse["indices"], sparse["count"], index_size, place)
            _check_fit(document, sparse["values"], sparse["count"], size, place)
            if (highest := document.sparse_rows(sparse).max()) >= count:
                raise damaged(place, f"Sparse index {highest} is out of range: it has {count}")


def _check_fit(document: Document, source: JsonObject, count: int, size: int, place: str) -> None:
    view = source["bufferView"]
    stride = document.json["bufferViews"][view].get("byteStride", size)
    needed = source.get("byteOffset", 0) + stride * (count - 1) + size
    if stride < size:
        raise damaged(place, f"Its elements are wider than the stride of bufferView {view}")
    if needed > (held := len(document.views[view])):
        cause = f"Its count of {count:,} needs {needed:,} bytes; bufferView {view} has {held:,}"
        raise damaged(place, cause)


def check_geometry(document: Document) -> None:
    checked: set[int] = set()
    for mesh_index, mesh in enumerate(document.items("meshes")):
        name = f" ({mesh['name']!s:.60})" if "name" in mesh else ""
        for index, primitive in enumerate(mesh["primitives"]):
            place = f"meshes[{mesh_index}]{name}.primitives[{index}]"
            counts = _check_attributes(document, primitive["attributes"], _TYPES, place, checked)
            for target in primitive.get("targets", ()):
                counts |= _check_attributes(document, target, _MORPH_TYPES, place, checked)
            if len(counts) > 1:
                raise damaged(place, "Its attributes have different counts")
            if "indices" in primitive and counts:
                indices = document.raw(primitive["indices"])
                if indices.dtype.kind != "u" or indices.shape[1] != 1:
                    raise damaged(place, "Its indices are not unsigned whole numbers")
                if (highest := indices.max()) >= (count := counts.pop()):
                    cause = f"Index {highest:,} is out of range: there are {count:,} vertices"
                    raise damaged(place, cause)
    for index, node in enumerate(document.items("nodes")):
        attributes = node.get("extensions", {}).get(INSTANCING, {}).get("attributes", {})
        place = f"nodes[{index}]"
        if len(_check_attributes(document, attributes, _INSTANCE_TYPES, place, checked)) > 1:
            raise damaged(place, "Its instance attributes have different counts")
        if "skin" in node and "mesh" in node:
            _check_skin(document, node, place)


def _check_attributes(
    document: Document,
    attributes: JsonObject,
    types: Mapping[str, tuple[str, ...]],
    place: str,
    checked: set[int],
) -> set[int]:
    """Returns the counts found."""
    for name, index in attributes.items():
        kind = document.json["accessors"][index]["type"]
        allowed = types.get(name.partition("_")[0], ("SCALAR", "VEC2", "VEC3", "VEC4"))
        if kind not in allowed:
            raise damaged(place, f"{name} is {kind}; it must be {' or '.join(allowed)}")
        values = document.raw(index)
        if index in checked or values.dtype.kind != "f" or name.startswith("_"):
            continue
        checked.add(index)
        if not -limits.COORDINATE <= values.min() <= values.max() <= limits.COORDINATE:
            row = np.flatnonzero(~(np.abs(values) <= limits.COORDINATE).all(axis=1))[0]
            cause = f"{name} of vertex {row} is NaN, infinite or beyond {limits.COORDINATE:g}"
            raise InputError(place, cause, "Mend or delete that vertex and export the model again")
    return {document.json["accessors"][index]["count"] for index in attributes.values()}


def _check_skin(document: Document, node: JsonObject, place: str) -> None:
    skin = document.json["skins"][node["skin"]]
    joints = len(skin["joints"])
    if "inverseBindMatrices" in skin:
        matrices = document.floats(skin["inverseBindMatrices"])
        if matrices.shape[1] != 16 or len(matrices) < joints or not np.isfinite(matrices).all():
            raise damaged(place, "Its skin lacks a finite inverse bind matrix for each joint")
    for primitive in document.json["meshes"][node["mesh"]]["primitives"]:
        for name, index in primitive["attributes"].items():
            if name.startswith("JOINTS_"):
                values = document.raw(index)
                if values.dtype.kind != "u" or values.max() >= joints:
                    raise damaged(place, f"{name} is out of range: its skin has {joints} joints")

"""Undoes meshopt and Draco compression and quantization, which many engines cannot read."""

import numpy as np

from bake.codecs import DracoDecoder
from bake.errors import damaged
from bake.geometry.arrays import unit
from bake.native import meshopt
from engine_runtime.errors import InputError

from . import limits
from .document import COMPONENTS, WIDTHS, Document
from .references import DRACO, MESHOPT, PRIMITIVES, QUANTIZATION, JsonObject, values


def compression_of(document: Document, view: JsonObject) -> JsonObject | None:
    """Take the meshopt extension off a view, if it has one."""
    for name in (MESHOPT, "KHR_meshopt_compression"):
        if packed := _take_extension(view, name):
            document.drop_extension(name)
            return packed
    return None


def decode_view(view: JsonObject, packed: JsonObject, data: memoryview, library: str) -> memoryview:
    count, stride = packed["count"], packed["byteStride"]
    if count * stride != view["byteLength"] or count * stride > limits.EXPANSION * len(data):
        raise damaged("", f"Its count of {count:,} does not fit its size")
    mode, filter = packed["mode"], packed.get("filter", "NONE")
    return meshopt.load(library).decode(data, count, stride, mode, filter).data


def decode_draco(document: Document, decoder: DracoDecoder | None) -> None:
    for mesh_index, mesh in enumerate(document.items("meshes")):
        for index, primitive in enumerate(mesh["primitives"]):
            if packed := _take_extension(primitive, DRACO):
                try:
                    _decode_primitive(document, primitive, packed, decoder)
                except InputError as error:
                    raise error.within(f"meshes[{mesh_index}].primitives[{index}]") from None
                document.drop_extension(DRACO)


def _decode_primitive(
    document: Document, primitive: JsonObject, packed: JsonObject, decoder: DracoDecoder | None
) -> None:
    if decoder is None:
        cure = "Run 'pip install fieldwalk[draco]', or export the model without Draco"
        raise InputError("", "It is compressed with Draco, and no decoder is installed", cure)
    triangles, decoded = decoder(bytes(document.views[packed["bufferView"]]))
    for name, number in packed["attributes"].items():
        if name not in primitive["attributes"] or number not in decoded:
            raise damaged("", f"Its Draco data does not match its attribute {name}")
        accessor = document.json["accessors"][primitive["attributes"][name]]
        data = np.asarray(decoded[number], COMPONENTS[accessor["componentType"]])
        if not data.size or data[0].size != WIDTHS[accessor["type"]] or "MAT" in accessor["type"]:
            raise damaged("", f"Its Draco data does not match its attribute {name}")
        if name == "NORMAL" and data.dtype.kind == "f":
            data = unit(data)
        normalized = bool(accessor.get("normalized"))
        primitive["attributes"][name] = document.add_attribute(name, data, normalized=normalized)
    if len(triangles):
        primitive.update(indices=document.add_indices(np.asarray(triangles)), mode=4)


def dequantize(document: Document) -> None:
    """Store as floats the attributes that only KHR_mesh_quantization allows as integers."""
    if QUANTIZATION not in document.json.get("extensionsUsed", ()):
        return
    converted: dict[int, int] = {}
    for path in ("attributes", "targets.*"):
        for attributes in values(document.json, f"{PRIMITIVES}.{path}"):
            for name, index in attributes.items():
                is_float = document.json["accessors"][index]["componentType"] == 5126
                if is_float or not name.startswith(("POSITION", "NORMAL", "TANGENT", "TEXCOORD")):
                    continue
                if index not in converted:
                    data = document.floats(index)
                    if path == "attributes" and name in ("NORMAL", "TANGENT"):
                        data[:, :3] = unit(data[:, :3])
                    converted[index] = document.add_attribute(name, data)
                attributes[name] = converted[index]
    document.drop_extension(QUANTIZATION)


def _take_extension(owner: JsonObject, name: str) -> JsonObject | None:
    extension = owner.get("extensions", {}).pop(name, None)
    if extension is not None and not owner["extensions"]:
        del owner["extensions"]
    return extension

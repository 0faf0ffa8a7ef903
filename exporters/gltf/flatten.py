"""A model as one still mesh, so that each of its placements is a single node."""

from typing import Any

import numpy as np

from bake.geometry.arrays import Array, unit
from bake.gltf import Document, DrawnPrimitive, JsonObject, drawn_primitives, limits
from bake.gltf.scene import TRIANGLES

MAX_VERTICES = 50_000_000
MAX_PARTS = 100_000
_MOVED = ("POSITION", "NORMAL", "TANGENT")
_KEPT_LISTS = ("accessors", "bufferViews", "materials", "textures", "samplers", "images")
# Others may hold indices that merging would not renumber.
_KEPT_EXTENSIONS = ("KHR_materials_", "KHR_texture_", "EXT_texture_", "MSFT_texture_dds")


def flattened(model: Document, name: str) -> Document:
    """Only a mesh, in the rest pose, and its materials. It has no mesh if nothing is drawn."""
    kept = {kind: model.items(kind) for kind in _KEPT_LISTS}
    flat = Document({"asset": model.json["asset"], **kept}, model.views).copy()
    for kind in _KEPT_LISTS:
        _keep_known_extensions(flat.items(kind), flat, model.items("extensionsRequired"))
    for image in flat.items("images"):  # Alike whether it was embedded or not.
        kind, view = image.pop("mimeType"), flat.add_view(flat.views[image["bufferView"]])
        del image["bufferView"]
        image.update(mimeType=kind, bufferView=view)
    parts = drawn_primitives(model, with_lines=True)
    copies = np.array([len(part.at.matrices) for part in parts])
    sizes = [part.vertex_count for part in parts]
    limits.at_most(MAX_PARTS, copies.sum(), "parts, counting each instance")
    limits.at_most(MAX_VERTICES, copies @ sizes, "vertices, counting each instance")
    if primitives := [_posed(part, matrix, flat) for part in parts for matrix in part.at.matrices]:
        flat.add("meshes", {"name": name, "primitives": primitives})
    return flat


def _keep_known_extensions(value: Any, flat: Document, required: list[str]) -> None:
    if isinstance(value, list):
        for item in value:
            _keep_known_extensions(item, flat, required)
    elif isinstance(value, dict):
        if isinstance(extensions := value.pop("extensions", None), dict):
            for name in (name for name in extensions if name.startswith(_KEPT_EXTENSIONS)):
                value.setdefault("extensions", {})[name] = extensions[name]
                flat.use_extension(name, required=name in required)
        _keep_known_extensions([value[key] for key in value if key != "extras"], flat, required)


def _posed(drawn: DrawnPrimitive, matrix: Array, flat: Document) -> JsonObject:
    model, primitive = drawn.document, drawn.json
    posed = {key: held for key, held in primitive.items() if key in ("indices", "material", "mode")}
    attributes = posed["attributes"] = {
        name: index
        for name, index in primitive["attributes"].items()
        if not name.startswith(("JOINTS_", "WEIGHTS_"))
    }
    for name in (name for name in attributes if name.startswith("COLOR_")):
        colours = model.floats(attributes[name])
        if colours.min() < 0 or colours.max() > 1:  # Common, though glTF forbids it.
            attributes[name] = flat.add_attribute(name, colours.clip(0, 1))
    node, mesh = model.json["nodes"][drawn.at.node], model.json["meshes"][drawn.at.mesh]
    weights = node.get("weights") or mesh.get("weights") or ()
    morphs = [pair for pair in zip(weights, primitive.get("targets", ()), strict=False) if pair[0]]
    moves = _vertex_matrices(drawn, matrix)
    if not morphs and np.array_equal(moves, np.eye(4)[None, :3]):
        return posed

    is_mirrored = np.median(np.linalg.det(moves[:, :, :3])) < 0
    for name in _MOVED:
        if name in attributes:
            values = model.floats(attributes[name]).astype(np.float64)
            for weight, target in morphs:
                if name in target:
                    values[:, :3] += weight * model.floats(target[name])
            values[:, :3] = _moved(name, values[:, :3], moves, is_mirrored=is_mirrored)
            values[:, 3:] *= -1 if is_mirrored else 1
            attributes[name] = flat.add_attribute(name, values.astype(np.float32))
    if is_mirrored and drawn.triangle_count:
        posed.update(indices=flat.add_indices(drawn.triangles(mirrored=True)), mode=TRIANGLES)
    return posed


def _vertex_matrices(drawn: DrawnPrimitive, matrix: Array) -> Array:
    """(1, 3, 4), or one for each vertex of a skin."""
    joints = drawn.at.joints
    if joints is None or not (slots := drawn.joint_slots()):
        return matrix[None, :3]
    return np.sum([joints[joint, :3] * weight[:, None, None] for joint, weight in slots], axis=0)


def _moved(name: str, vectors: Array, moves: Array, *, is_mirrored: bool) -> Array:
    linear = moves[:, :, :3]
    if name == "NORMAL":  # Cofactors, which also serve a matrix that has no inverse.
        linear = np.cross(linear[:, [1, 2, 0]], linear[:, [2, 0, 1]]) * (-1 if is_mirrored else 1)
    moved = (linear @ vectors[:, :, None])[:, :, 0]
    if name == "POSITION":
        return moved + moves[:, :, 3]
    return np.where(moved.any(axis=1, keepdims=True), unit(moved), (0.0, 1.0, 0.0))

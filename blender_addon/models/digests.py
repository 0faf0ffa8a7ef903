"""Content hashes of meshes, materials and images: equal in every session, for equal content.

Meshes and node trees are hashed on each read, so no edit can go unnoticed. Only large images are
remembered between reads.
"""

import functools
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..core.columns import column as column

_SMALL_IMAGE_BYTES = 256 * 1024
_MATERIAL_FIELDS = ("name", "use_backface_culling", "surface_render_method", "diffuse_color")
_packed_digests: dict[tuple[int, int, int], str] = {}


def digest(*items: Any) -> str:
    hasher = hashlib.sha256()
    for item in items:
        is_array = isinstance(item, np.ndarray | memoryview)
        hasher.update(repr(item.shape if is_array else item).encode("utf-8", "replace") + b"\0")
        if is_array:
            hasher.update(np.ascontiguousarray(item).data)
    return hasher.hexdigest()


def has_noisy_uvs(obj: bpy.types.Object) -> bool:
    """Bevel adds UVs up in the order of their addresses, so their last bits never repeat."""
    is_bevelled = any(modifier.type == "BEVEL" for modifier in obj.modifiers)
    return is_bevelled and obj.type == "MESH" and not obj.data.is_editmode


def mesh_digest(mesh: bpy.types.Mesh, positions: NDArray[np.float32], obj: bpy.types.Object) -> str:
    """Covers what glTF stores, and so not the selection, the names of groups or loose edges."""
    attributes = mesh.attributes
    items = [
        positions,
        column(attributes[".corner_vert"].data, "value"),
        column(mesh.polygons, "loop_start"),
        column(mesh.corner_normals, "vector", 3),
    ]
    if (slots := attributes.get("material_index")) and slots.data_type == "INT":
        numbers = column(slots.data, "value")
        items += [numbers] * bool(numbers.any())
    for layer in mesh.uv_layers:
        uvs = column(layer.uv, "vector", 2)
        if has_noisy_uvs(obj):  # The source's UVs, and averages that show what modifiers did.
            items += [column(own.uv, "vector", 2) for own in obj.data.uv_layers]
            weights = np.arange(1, len(uvs) + 1)[:, None] * (0.618034, 0.754878) % 1
            uvs = np.round(weights.T @ uvs / len(uvs) + 1.23e-5, 4) + 0.0
        items += [layer.name, layer.active_render, uvs]
    for layer in mesh.color_attributes:
        is_default = layer.name == attributes.default_color_name
        items += [layer.name, is_default, column(layer.data, "color", 4)]
    return digest(*items)


@dataclass(frozen=True)
class MaterialFacts:
    digest: str
    nodes: tuple[bpy.types.Node, ...]  # Those that reach the output, in groups too.


def material_facts(material: bpy.types.Material) -> MaterialFacts:
    items = [_plain(getattr(material, name)) for name in _MATERIAL_FIELDS]
    used: list[bpy.types.Node] = []
    if material.node_tree:
        items.append(_tree_content(material.node_tree, used))
    return MaterialFacts(digest(*items), tuple(used))


def image_path(image: bpy.types.Image) -> Path:
    """A relative path starts at the file that holds the image, which may be a library."""
    return Path(bpy.path.abspath(image.filepath_raw, library=image.library))


def is_missing(image: bpy.types.Image) -> bool:
    has_file = image.source == "FILE" and not image.packed_file and not image.is_dirty
    return image.is_missing or (has_file and not image_path(image).is_file())


def _tree_content(tree: bpy.types.NodeTree, used: list[bpy.types.Node]) -> list[Any]:
    feeding: dict[str, list[bpy.types.NodeLink]] = {}
    for link in tree.links:
        if not link.is_muted:
            feeding.setdefault(link.to_node.name, []).append(link)
    # An end may also be a group without outputs, which is how glTF's occlusion is wired.
    pending = [node for node in tree.nodes if not node.outputs and node.name in feeding]
    content: dict[str, Any] = {}
    while pending:
        node = pending.pop()
        if node.name in content:
            continue
        used.append(node)
        links = feeding.get(node.name, [])
        pending += [link.from_node for link in links]
        content[node.name] = [
            node.bl_idname,
            node.mute,
            [_setting(getattr(node, name), used) for name in _own_settings(node.bl_idname)],
            [_plain(getattr(socket, "default_value", None)) for socket in node.inputs],
            [_plain(getattr(socket, "default_value", None)) for socket in node.outputs],
            sorted(
                (link.to_socket.identifier, link.from_node.name, link.from_socket.identifier)
                for link in links
            ),
        ]
    return sorted(content.items())


@functools.cache
def _own_settings(node_type: str) -> tuple[str, ...]:
    kind = getattr(bpy.types, node_type, bpy.types.Node)
    common = bpy.types.Node.bl_rna.properties
    return tuple(
        item.identifier for item in kind.bl_rna.properties if item.identifier not in common
    )


def _setting(value: Any, used: list[bpy.types.Node]) -> Any:
    if isinstance(value, bpy.types.Image):
        return value.name, value.colorspace_settings.name, value.alpha_mode, _pixels_digest(value)
    if isinstance(value, bpy.types.NodeTree):
        return value.name, _tree_content(value, used)
    return _plain(value)


def _plain(value: Any) -> Any:
    if isinstance(value, float | int | str | None):
        return value
    if isinstance(value, bpy.types.bpy_struct | bpy.types.bpy_prop_collection):
        return None
    return sorted(value) if isinstance(value, set) else tuple(value)


def _pixels_digest(image: bpy.types.Image) -> str:
    if image.is_dirty:
        pixels = np.empty(len(image.pixels), np.float32)
        image.pixels.foreach_get(pixels)
        return digest(tuple(image.size), pixels)
    if packed := image.packed_file:
        key = image.session_uid, packed.as_pointer(), packed.size
        if packed.size < _SMALL_IMAGE_BYTES or key not in _packed_digests:
            _packed_digests[key] = hashlib.sha256(packed.data).hexdigest()
        return _packed_digests[key]
    if image.source == "GENERATED":
        size = image.generated_width, image.generated_height
        return digest(size, image.generated_type, tuple(image.generated_color))
    try:
        status = (path := image_path(image)).stat()
        return _file_digest(path, (status.st_mtime_ns, status.st_size)) if path.is_file() else ""
    except (OSError, ValueError):
        return ""


@functools.lru_cache(maxsize=4096)
def _file_digest(path: Path, _version: tuple[int, int]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

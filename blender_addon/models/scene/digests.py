"""Content hashes of meshes, materials and images: equal in every session, for equal content.

Meshes and node trees are hashed on each read, so no edit can go unnoticed. Only images' digests are
remembered between reads.
"""

import functools
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from blender_addon.core.columns import column
from blender_addon.models.images.sources import pictures

_FIELDS = {
    "FLOAT": ("value", 1),
    "INT": ("value", 1),
    "BOOLEAN": ("value", 1),
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
}
_TEXTURES = ("TEX_IMAGE", "TEX_ENVIRONMENT")
_MATERIAL_FIELDS = ("name", "use_backface_culling", "surface_render_method", "diffuse_color")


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
    for layer in attributes:  # The exporter takes these along with the group to protect.
        if layer.name.startswith("_") and layer.data_type in _FIELDS:
            items += [layer.name, layer.domain, column(layer.data, *_FIELDS[layer.data_type])]
    return digest(*items)


def attribute_values(mesh: bpy.types.Mesh, name: str) -> NDArray[Any] | None:
    """None for a colour, which the mesh's digest covers."""
    layer = mesh.attributes.get(name)
    is_plain = layer and layer.data_type in _FIELDS
    return column(layer.data, *_FIELDS[layer.data_type]) if is_plain else None


@dataclass(frozen=True)
class MaterialFacts:
    digest: str
    nodes: tuple[bpy.types.Node, ...]  # Those that reach the output, in groups too.
    frame: int

    @property
    def textures(self) -> list[bpy.types.Node]:
        shown = (node for node in self.nodes if node.type in _TEXTURES and not node.mute)
        return [node for node in dict.fromkeys(shown) if node.image]


def material_facts(material: bpy.types.Material, frame: int = 1) -> MaterialFacts:
    """At a frame of the scene, which chooses the picture of a sequence or a movie."""
    items = [_plain(getattr(material, name)) for name in _MATERIAL_FIELDS]
    used: list[bpy.types.Node] = []
    if material.node_tree:
        items.append(_tree_content(material.node_tree, used, frame))
    return MaterialFacts(digest(*items), tuple(used), frame)


def world_facts(world: bpy.types.World, frame: int) -> MaterialFacts:
    used: list[bpy.types.Node] = []
    return MaterialFacts(digest(_tree_content(world.node_tree, used, frame)), tuple(used), frame)


def _tree_content(tree: bpy.types.NodeTree, used: list[bpy.types.Node], frame: int) -> list[Any]:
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
            [_setting(node, name, used, frame) for name in _own_settings(node.bl_idname)],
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


def _setting(node: bpy.types.Node, name: str, used: list[bpy.types.Node], frame: int) -> Any:
    value = getattr(node, name)
    if isinstance(value, bpy.types.Image):
        colours = value.colorspace_settings.name, value.alpha_mode
        return value.name, *colours, *_image_content(node, frame)
    if isinstance(value, bpy.types.NodeTree):
        return value.name, _tree_content(value, used, frame)
    if isinstance(value, bpy.types.Object):  # Its space is a texture's.
        return np.array(value.matrix_world).round(5).tolist()
    # The exporter works out a ramp or a curve whose input is constant.
    if isinstance(value, bpy.types.ColorRamp):
        stops = [(stop.position, *stop.color) for stop in value.elements]
        return value.color_mode, value.interpolation, value.hue_interpolation, stops
    if isinstance(value, bpy.types.CurveMapping):
        curves = [[(*it.location, it.handle_type) for it in line.points] for line in value.curves]
        return value.extend, value.tone, *value.black_level, *value.white_level, curves
    if isinstance(value, bpy.types.TexMapping):  # Only old files have one that does anything.
        numbers = *value.translation, *value.rotation, *value.scale
        return numbers if numbers != (0, 0, 0, 0, 0, 0, 1, 1, 1) else None
    return _plain(value)


def _plain(value: Any) -> Any:
    if isinstance(value, float | int | str | None):
        return value
    if isinstance(value, bpy.types.bpy_struct | bpy.types.bpy_prop_collection):
        return None
    return sorted(value) if isinstance(value, set) else tuple(value)


def _image_content(node: bpy.types.Node, frame: int) -> Iterator[Any]:
    """Saved files hold digests, so what is rare adds an item, and the usual image has just one."""
    image = node.image
    found = pictures(node, frame)
    for tile, picture in found.items():
        content, fault = picture.examined()
        yield content
        if fault or image.source != "FILE":
            yield tile, picture.movie_frame, bool(fault)
    if not found and image.is_dirty:
        pixels = np.empty(len(image.pixels), np.float32)
        image.pixels.foreach_get(pixels)
        yield digest(tuple(image.size), pixels)
    elif not found:
        size = image.generated_width, image.generated_height
        yield digest(size, image.generated_type, tuple(image.generated_color))
        yield from ["float"] * image.use_generated_float
    # The exporter takes a texture's name and format from its file's name.
    if (name := bpy.path.basename(image.filepath_raw)) not in ("", image.name):
        yield name

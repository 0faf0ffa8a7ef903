"""Textures on a mesh that lacks their UV map. Blender renders them, and glTF needs coordinates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import bpy
import numpy as np

from bake.gltf import read_bytes, to_glb
from blender_addon.core.columns import column, set_column
from blender_addon.models.images.tiles import face_slots
from blender_addon.models.scene.digests import MaterialFacts, material_facts
from engine_runtime.records import Floats, Json

type _FactsOf = Callable[[bpy.types.Material], MaterialFacts]
type _MaterialSlots = Sequence[bpy.types.Material | None]


def uv_faults(
    mesh: bpy.types.Mesh, materials: _MaterialSlots, facts_of: _FactsOf
) -> Iterator[tuple[str, str]]:
    """The cause and the cure of each."""
    for material, node, name in _lacking(mesh, materials, facts_of):
        lack = f'no UV map "{name}"' if name else "no UV map"
        look = "is projected on to it" if _space(node) else "gives it one colour"
        yield (
            f'It has {lack}, so the texture "{node.image.name}" of "{material.name}" {look}',
            "Choose a UV map that it has"
            if name
            else "Unwrap it, after any modifier that remeshes",
        )


def supply_uv_maps(objects: Iterable[bpy.types.Object]) -> None:
    """Changes their meshes, which must be copies."""
    for obj in (it for it in objects if it.type == "MESH"):
        mesh, materials = obj.data, [slot.material for slot in obj.material_slots]
        lacking = list(_lacking(mesh, materials, material_facts))
        if lacking and not mesh.uv_layers:
            uvs = np.zeros((len(mesh.loops), 2))
            sizes = column(mesh.polygons, "loop_total").ravel()
            slots = np.repeat(face_slots(mesh, len(materials)), sizes)
            for material, node, _ in reversed(lacking):
                if _space(node):
                    own = np.array([it == material for it in materials])[slots]
                    uvs[own] = _projected(mesh, node, sizes)[own]
            set_column(mesh.uv_layers.new(name="Projected").uv, "vector", uvs)
        for name in dict.fromkeys(name for _, _, name in lacking if name):
            mesh.uv_layers.new(name=name, do_init=False)


def with_coordinates(content: bytes) -> bytes:
    """Gives UVs to textured faces that have none. A render takes the texture's corner for them."""
    document = read_bytes(content)
    for mesh in document.items("meshes"):
        for part in (it for it in mesh["primitives"] if "material" in it):
            attributes, material = part["attributes"], document.items("materials")[part["material"]]
            if "TEXCOORD_0" not in attributes and any(_texture_uses(material)):
                count = document.items("accessors")[attributes["POSITION"]]["count"]
                corner = np.tile(np.array([0, 1], np.float32), (count, 1))
                attributes["TEXCOORD_0"] = document.add_attribute("TEXCOORD_0", corner)
    return to_glb(document)


def loose_texture_uses(document: Json) -> list[Json]:
    """Those for which Blender's exporter found no UV map."""
    uses = (use for it in document.get("materials", ()) for use in _texture_uses(it))
    return [use for use in uses if use.get("texCoord", 0) < 0]


def _texture_uses(item: Any) -> Iterator[Json]:
    for key, value in item.items() if isinstance(item, dict) else ():
        if key.endswith(("Texture", "texture_transform")):
            yield value
        yield from _texture_uses(value)


def _lacking(
    mesh: bpy.types.Mesh, materials: _MaterialSlots, facts_of: _FactsOf
) -> Iterator[tuple[bpy.types.Material, bpy.types.Node, str]]:
    """Each texture that has no UV map, and the name that it asks for, if any."""
    for slot, material in enumerate(materials):
        for node in facts_of(material).textures if material else ():
            source = getattr(_source(node), "node", None)
            if name := getattr(source, "attribute_name", ""):
                is_there = name in mesh.attributes
            else:
                name = getattr(source, "uv_map", "")
                is_there = name in mesh.uv_layers if name else bool(mesh.uv_layers)
            if not is_there and slot in face_slots(mesh, len(materials)):
                yield material, node, name


def _source(node: bpy.types.Node) -> bpy.types.NodeSocket | None:
    """Where a texture's vector starts."""
    found = next((link.from_socket for link in node.inputs[0].links if not link.is_muted), None)
    return _source(found.node) if found and found.node.type in ("REROUTE", "MAPPING") else found


def _space(node: bpy.types.Node) -> str:
    """Empty unless the texture is laid out by position."""
    name = getattr(_source(node), "identifier", "")
    return name if name in ("Object", "Generated", "Position") else ""


def _projected(mesh: bpy.types.Mesh, node: bpy.types.Node, sizes: Any) -> Floats:
    """At each corner. A box gives each face the side that it most nearly faces."""
    points = column(mesh.attributes["position"].data, "vector", 3).astype(np.float64)
    if _space(node) == "Generated":
        points = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-9)
    x, y, z = points[column(mesh.attributes[".corner_vert"].data, "value").ravel()].T
    if node.projection != "BOX":
        return np.column_stack((x, y))
    normals = np.repeat(column(mesh.polygon_normals, "vector", 3), sizes, axis=0)
    axis = np.abs(normals).argmax(axis=1)
    u, v = np.choose(axis, (y, x, y)), np.choose(axis, (z, z, x))
    is_flipped = np.choose(axis, normals.T * [[-1], [1], [1]]) > 0
    return np.column_stack((np.where(is_flipped, 1 - u, u), v))

"""Textures on a mesh that lacks their UV map. Blender renders them, and glTF needs coordinates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import bpy
import numpy as np

from bake.gltf import read_bytes, to_glb
from blender_addon.models.images.tiles import face_slots
from blender_addon.models.scene.digests import MaterialFacts, material_facts
from engine_runtime.records import Json

_BAKED_BY = ("Object", "Generated", "Position")  # These coordinates need no UV map.

type _FactsOf = Callable[[bpy.types.Material], MaterialFacts]
type _MaterialSlots = Sequence[bpy.types.Material | None]


def uv_faults(
    mesh: bpy.types.Mesh, materials: _MaterialSlots, facts_of: _FactsOf
) -> Iterator[tuple[str, str]]:
    """The cause and the cure of each."""
    for material, node, name in _lacking(mesh, materials, facts_of):
        lack = f'no UV map "{name}"' if name else "no UV map"
        texture = f'the texture "{node.image.name}" of "{material.name}"'
        yield (
            f"It has {lack}, so {texture} gives it one colour",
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
            mesh.uv_layers.new(name="UVMap", do_init=False)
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
            socket = _source(node)
            if socket and socket.name in _BAKED_BY:
                continue
            source = socket and socket.node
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

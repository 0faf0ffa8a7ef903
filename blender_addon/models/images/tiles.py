"""The UDIM tile on which each face of a mesh lies."""

from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Euler, Matrix
from numpy.typing import NDArray

from blender_addon.core.columns import column
from engine_runtime.records import Floats

OUTSIDE = -1
_ON_EDGE = 1e-3


class FaceTiles(NamedTuple):
    numbers: NDArray[np.intp]  # Of the tile under each face's middle, or OUTSIDE.
    straddles: NDArray[np.bool_]


def is_tiled(node: bpy.types.Node) -> bool:
    return node.type == "TEX_IMAGE" and bool(node.image) and node.image.source == "TILED"


def face_slots(mesh: bpy.types.Mesh, slots: int) -> NDArray[np.intp]:
    return column(mesh.polygons, "material_index", kind=np.intp).ravel().clip(0, slots - 1)


def face_tiles(mesh: bpy.types.Mesh, node: bpy.types.Node) -> FaceTiles:
    uvs = np.nan_to_num(_coordinates(mesh, node.inputs["Vector"])[:, :2]).clip(-1e6, 1e6)
    starts = column(mesh.polygons, "loop_start", kind=np.intp).ravel()
    low, high = np.minimum.reduceat(uvs, starts), np.maximum.reduceat(uvs, starts)
    cells = np.floor((low + high) / 2).astype(np.intp)
    u, v = cells.T
    numbers = 1001 + u + 10 * v
    exists = (u >= 0) & (u < 10) & np.isin(numbers, [tile.number for tile in node.image.tiles])
    straddles = ((low < cells - _ON_EDGE) | (high > cells + 1 + _ON_EDGE)).any(axis=1)
    return FaceTiles(np.where(exists, numbers, OUTSIDE), straddles & exists)


def _coordinates(mesh: bpy.types.Mesh, socket: bpy.types.NodeSocket) -> Floats:
    """What reaches the socket at each corner, through the nodes that glTF can express."""
    source = next((link.from_node for link in socket.links if not link.is_muted), None)
    if source and source.type in ("REROUTE", "MAPPING"):
        points = _coordinates(mesh, source.inputs[0])
        if source.type == "REROUTE" or source.mute:
            return points
        move, turn, scale = (source.inputs[index].default_value for index in (1, 2, 3))
        is_moved = source.vector_type in ("POINT", "TEXTURE")
        mapping = Matrix.LocRotScale(move if is_moved else None, Euler(turn), scale)
        matrix = np.array(mapping.inverted_safe() if source.vector_type == "TEXTURE" else mapping)
        return points @ matrix[:3, :3].T + matrix[:3, 3]
    name = getattr(source, "uv_map", "") or getattr(source, "attribute_name", "")
    layer = mesh.uv_layers.get(name) or next(
        (it for it in mesh.uv_layers if it.active_render), None
    )
    points = np.zeros((len(mesh.loops), 3))
    if layer:
        points[:, :2] = column(layer.uv, "vector", 2)
    return points

"""UVs on which some of a mesh's faces can be baked: its own where they serve, or new ones."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import bpy
import numpy as np

from bake.geometry.arrays import face_normals
from blender_addon.core.columns import column, set_column
from engine_runtime.records import Floats

from .orders import Order

SMALLEST = 256
_GAP_PIXELS = 6  # Between islands.
_USUAL_COVER = 0.6
_LEAST_COVER = 0.25
_MOST_STRETCH = 4  # How much less of the image than its share a part of the surface may have.


class Unwrapped(NamedTuple):
    uvs: Floats
    is_own: bool
    size: int  # Of the image's side.


def image_size(area: float, pixels_per_unit: float, cover: float = _USUAL_COVER) -> int:
    """The nearest power of two."""
    wanted = math.sqrt(area / cover) * pixels_per_unit
    return 1 << round(math.log2(max(SMALLEST, wanted)))


def corners_of(
    mesh: bpy.types.Mesh, faces: np.typing.NDArray[np.bool_]
) -> np.typing.NDArray[np.bool_]:
    return np.repeat(faces, column(mesh.polygons, "loop_total").ravel())


def rendered_uvs(mesh: bpy.types.Mesh) -> bpy.types.MeshUVLoopLayer | None:
    return next((it for it in mesh.uv_layers if it.active_render), None)


def triangle_areas(mesh: bpy.types.Mesh, at_corners: Floats) -> Floats:
    """From a point or a UV for each corner."""
    points = np.pad(at_corners, ((0, 0), (0, 3 - at_corners.shape[1]))).astype(np.float64)
    triangles = column(mesh.loop_triangles, "loops", 3)
    return np.linalg.norm(face_normals(points, triangles), axis=1) / 2


def corner_points(mesh: bpy.types.Mesh) -> Floats:
    points = column(mesh.attributes["position"].data, "vector", 3)
    return points[column(mesh.attributes[".corner_vert"].data, "value").ravel()]


def unwrapped(source: bpy.types.Mesh, order: Order) -> Unwrapped:
    obj = _faces_alone(source, order)
    mesh = obj.data
    areas = triangle_areas(mesh, corner_points(mesh))

    def size_for(cover: float) -> int:
        return min(order.largest, image_size(areas.sum(), order.pixels_per_unit, cover))

    if own := rendered_uvs(source):
        uvs = column(own.uv, "vector", 2)[corners_of(source, order.faces)]
        set_column(mesh.uv_layers[0].uv, "vector", uvs)
        shares = triangle_areas(mesh, uvs)
        if _is_even(uvs, shares, areas) and not _overlaps(obj):
            bpy.data.objects.remove(obj)
            return Unwrapped(uvs, True, size_for(shares.sum()))
    size = size_for(_USUAL_COVER)
    with _editing(obj):
        bpy.ops.uv.smart_project(correct_aspect=False)
        bpy.ops.uv.select_all(action="SELECT")
        gap = {"margin_method": "FRACTION", "margin": _gap(mesh, size)}
        bpy.ops.uv.pack_islands(rotate_method="CARDINAL", shape_method="AABB", scale=True, **gap)
    uvs = column(mesh.uv_layers[0].uv, "vector", 2)
    bpy.data.objects.remove(obj)
    return Unwrapped(uvs, False, size)


def _gap(mesh: bpy.types.Mesh, size: int) -> float:
    """Narrower where there may be so many islands that the gaps would fill the image."""
    return min(_GAP_PIXELS / 2 / size, max(1 / size, 0.15 / math.sqrt(len(mesh.polygons))))


def _is_even(uvs: Floats, shares: Floats, areas: Floats) -> bool:
    if uvs.min() < -1e-4 or uvs.max() > 1.0001 or not _LEAST_COVER < shares.sum() < 1.001:
        return False
    is_cramped = shares / shares.sum() * _MOST_STRETCH < areas / areas.sum()
    return bool(areas[is_cramped].sum() < 0.002 * areas.sum())


def _overlaps(obj: bpy.types.Object) -> bool:
    with _editing(obj):
        bpy.ops.uv.select_all(action="DESELECT")
        bpy.ops.uv.select_overlap()
    return bool(column(obj.data.polygons, "select").any())


@contextmanager
def _editing(obj: bpy.types.Object) -> Iterator[None]:
    bpy.context.scene.tool_settings.use_uv_select_sync = True
    bpy.context.scene.tool_settings.mesh_select_mode = False, False, True
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        bpy.ops.mesh.select_all(action="SELECT")
        yield
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")


def _faces_alone(source: bpy.types.Mesh, order: Order) -> bpy.types.Object:
    """At their size in the scene, and welded: a mesh from glTF is split along every seam."""
    points = corner_points(source)[corners_of(source, order.faces)]
    points, corners = np.unique(points + 0.0, axis=0, return_inverse=True)
    sizes = column(source.polygons, "loop_total").ravel()[order.faces]
    corners, faces = corners.ravel(), np.repeat(np.arange(len(sizes)), sizes)
    # No face may use a vertex twice.
    _, firsts = np.unique(faces * len(points) + corners, return_index=True)
    repeated = np.setdiff1d(np.arange(len(corners)), firsts)
    points = np.concatenate([points, points[corners[repeated]]])
    corners[repeated] = np.arange(len(points) - len(repeated), len(points))
    mesh = bpy.data.meshes.new("Unwrapped")
    mesh.vertices.add(len(points))
    mesh.loops.add(len(corners))
    mesh.polygons.add(len(sizes))
    set_column(mesh.attributes["position"].data, "vector", points @ order.stand.placing[:3, :3].T)
    set_column(mesh.attributes[".corner_vert"].data, "value", corners)
    set_column(mesh.polygons, "loop_start", np.cumsum(sizes) - sizes)
    mesh.update(calc_edges=True)
    mesh.uv_layers.new()
    obj = bpy.data.objects.new("Unwrapped", mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj

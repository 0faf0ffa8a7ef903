"""Keeps a mesh's faces and normals as they are on its way through Blender's exporter."""

import bpy
import bmesh
import numpy as np
from mathutils import Matrix

from blender_addon.core.columns import column, set_column
from engine_runtime.records import Floats

_NORMALS, _NUMBER = "custom_normal", "fieldwalk_face"
# What a vertex may carry into glTF.
_VALUES = {
    "FLOAT": ("value", 1),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}


def transform(mesh: bpy.types.Mesh, matrix: Floats) -> None:
    """Its faces keep facing outward, and its custom normals point where a render has them."""
    basis = matrix[:3, :3]
    products, is_mirrored = basis.T @ basis, np.linalg.det(basis) < 0
    is_even = np.allclose(products / (products.max() or 1), np.eye(3), atol=1e-6)
    if mesh.has_custom_normals and (is_mirrored or not is_even):
        _free_normals(mesh)
    mesh.transform(Matrix(matrix.tolist()))
    if is_mirrored:
        mesh.flip_normals()


def separate_invalid_faces(mesh: bpy.types.Mesh) -> None:
    """Give vertices of their own to the faces that Blender draws and its exporter would remove.

    Those are faces that repeat another's vertices, as a leaf's back does, or one of their own.
    """
    if not (invalid := _invalid_faces(mesh)).any():
        return
    _free_normals(mesh)
    corners = column(mesh.attributes[".corner_vert"].data, "value").ravel()
    moved = np.repeat(invalid, column(mesh.polygons, "loop_total").ravel())
    count, sources = len(mesh.vertices), corners[moved]
    mesh.vertices.add(len(sources))
    for layer in mesh.attributes:
        if layer.domain == "POINT" and layer.data_type in _VALUES:
            name, width = _VALUES[layer.data_type]
            values = column(layer.data, name, width)
            values[count:] = values[sources]
            set_column(layer.data, name, values)
    corners[moved] = np.arange(count, count + len(sources))
    set_column(mesh.attributes[".corner_vert"].data, "value", corners)
    mesh.update(calc_edges=True)


def split_ngons(mesh: bpy.types.Mesh) -> None:
    if column(mesh.polygons, "loop_total").max() > 4:
        _free_normals(mesh)
        edited = bmesh.new()
        edited.from_mesh(mesh)
        bmesh.ops.triangulate(edited, faces=[face for face in edited.faces if len(face.verts) > 4])
        edited.to_mesh(mesh)
        edited.free()


def _invalid_faces(mesh: bpy.types.Mesh) -> np.typing.NDArray[np.bool_]:
    trial, invalid = mesh.copy(), np.ones(len(mesh.polygons), np.bool_)
    try:
        numbers = trial.attributes.new(_NUMBER, "INT", "FACE")
        set_column(numbers.data, "value", np.arange(len(invalid)))
        name = numbers.name
        trial.validate()
        if trial.polygons:
            invalid[column(trial.attributes[name].data, "value").ravel()] = False
    finally:
        bpy.data.meshes.remove(trial)
    return invalid


def _free_normals(mesh: bpy.types.Mesh) -> None:
    """As plain vectors. Blender otherwise stores them relative to the faces round each corner."""
    normals = column(mesh.corner_normals, "vector", 3)
    if stored := mesh.attributes.get(_NORMALS):
        mesh.attributes.remove(stored)
    set_column(mesh.attributes.new(_NORMALS, "FLOAT_VECTOR", "CORNER").data, "vector", normals)

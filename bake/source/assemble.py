"""Puts a simplified mesh back into a copy of its document, primitive by primitive."""

import numpy as np

from bake.geometry.arrays import Array, dot, equal_rows, face_normals, length, unit
from bake.geometry.mesh import Mesh, merge
from bake.gltf import Document, JsonObject, triangles_of
from bake.gltf.references import INSTANCING
from bake.gltf.scene import transform
from bake.native.meshopt import Meshoptimizer

from .model import SourceModel, SourcePrimitive


def assemble(model: SourceModel, mesh: Mesh, library: Meshoptimizer) -> Document:
    document = model.document.copy()
    meshes = document.json["meshes"]
    mesh = _with_face_normals(model, mesh)
    owners = model.parts_of(mesh)
    ends = np.cumsum(np.bincount(owners, minlength=len(model.parts)))
    groups = np.split(mesh.triangles.take(np.argsort(owners, kind="stable"), axis=0), ends[:-1])
    emptied = []
    for part, triangles in zip(model.parts, groups, strict=True):
        if len(triangles):
            if np.linalg.det(part.matrix) < 0:
                triangles = triangles[:, ::-1]
            lowest = triangles.min()
            triangles, rows = library.reorder(triangles - lowest, triangles.max() - lowest + 1)
            piece = mesh.with_vertices(rows + lowest, triangles)
            _store(document, meshes[part.mesh]["primitives"][part.index], model, part, piece)
        else:
            emptied.append(part)
    _remove(document, model, emptied)
    return document


def _with_face_normals(model: SourceModel, mesh: Mesh) -> Mesh:
    """Give flat-shaded triangles their own normals again."""
    flat = model.flat[mesh.origin]
    if "NORMAL" not in model.columns or not flat.any():
        return mesh
    has_normals = np.array(["NORMAL" in part.primitive["attributes"] for part in model.parts])
    is_flat = flat[mesh.triangles[:, 0]] & has_normals[model.parts_of(mesh)]
    if not is_flat.any():
        return mesh
    corners = mesh.triangles[is_flat].ravel()
    normals = np.repeat(unit(face_normals(mesh.positions * 1.0, mesh.triangles[is_flat])), 3, 0)
    first, group = equal_rows([corners, np.round(normals * 2000)])
    split = mesh.with_vertices(corners[first], group.reshape(-1, 3).astype(np.int32))
    split.shading[:, model.columns["NORMAL"]] = normals[first]
    return merge([mesh.with_triangles(mesh.triangles[~is_flat]), split])


def _store(
    document: Document, primitive: JsonObject, model: SourceModel, part: SourcePrimitive, mesh: Mesh
) -> None:
    source, attributes, linear = model.document, part.primitive["attributes"], part.matrix[:3, :3]
    fresh = {"POSITION": _local_positions(model, part, mesh)}
    for name in model.columns.keys() & attributes.keys():
        fresh[name] = mesh.shading[:, model.columns[name]]
    if "NORMAL" in fresh:
        fresh["NORMAL"] = directions(fresh["NORMAL"] @ linear.astype(np.float32))
        if "TANGENT" in attributes:
            fresh["TANGENT"] = _tangents(
                model.gather(attributes["TANGENT"], mesh.origin), fresh["NORMAL"]
            )
    if "COLOR_0" in fresh:
        like = source.raw(attributes["COLOR_0"])
        colours = fresh["COLOR_0"][:, : like.shape[1]].clip(0, 1)
        if like.dtype.kind != "f":
            colours = np.round(colours * np.iinfo(like.dtype).max).astype(like.dtype)
        fresh["COLOR_0"] = colours

    for group, accessors in enumerate(_attribute_sets(primitive)):
        for name, accessor in accessors.items():
            if group == 0 and name in fresh:
                values = fresh[name]
            elif name.startswith(("JOINTS_", "WEIGHTS_", "POSITION")):
                values = _at_anchors(model, part, mesh, group, name)
            else:
                values = source.raw(accessor)[model.row_of[mesh.origin]]
            scaled = values.dtype.kind != "f" and source.json["accessors"][accessor].get(
                "normalized"
            )
            accessors[name] = document.add_attribute(name, values, normalized=bool(scaled))
    primitive["indices"] = document.add_indices(mesh.triangles)
    primitive.pop("mode", None)


def _attribute_sets(primitive: JsonObject) -> list[JsonObject]:
    """Its own, then each morph target's."""
    return [primitive["attributes"], *primitive.get("targets", ())]


def _at_anchors(
    model: SourceModel, part: SourcePrimitive, mesh: Mesh, group: int, name: str
) -> Array:
    """Stored values on which all vertices at one position agree, so that no crack can open."""
    values = model.document.raw(_attribute_sets(part.primitive)[group][name])
    values = values[model.row_of[mesh.origin]]
    owners = model.part_of[mesh.anchor]
    for number in np.flatnonzero(np.bincount(owners[mesh.anchor != mesh.origin])):
        sets = _attribute_sets(model.parts[number].primitive)
        if model.parts[number].mesh == part.mesh and group < len(sets) and name in sets[group]:
            theirs, rows = model.document.raw(sets[group][name]), owners == number
            if (theirs.dtype, theirs.shape[1]) == (values.dtype, values.shape[1]):
                values[rows] = theirs[model.row_of[mesh.anchor[rows]]]
    return values


def _local_positions(model: SourceModel, part: SourcePrimitive, mesh: Mesh) -> Array:
    """Vertices that have not moved get their source's very bits back."""
    if np.array_equal(part.matrix, np.eye(4)):
        return mesh.positions
    local = transform(np.linalg.inv(part.matrix), mesh.positions).astype(np.float32)
    x, y, z = (mesh.positions == model.source.positions.take(mesh.anchor, axis=0)).T
    # An anchor in another mesh has no stored position in this one's space.
    rows = np.flatnonzero(x & y & z & (model.mesh_of[model.part_of[mesh.anchor]] == part.mesh))
    local[rows] = _at_anchors(model, part, mesh.with_vertices(rows, mesh.triangles), 0, "POSITION")
    return local


def directions(vectors: Array) -> Array:
    """Unit vectors, as glTF demands even of a triangle with no area."""
    vectors = unit(vectors)
    vectors[~(length(vectors) > 0.9)] = (0, 1, 0)
    return vectors


def perpendicular(vectors: Array, normals: Array) -> Array:
    """Unit vectors across the normals, as near to these as can be."""
    along = vectors - normals * dot(vectors, normals)[:, None]
    lost = np.flatnonzero(length(along) < 1e-3)
    along[lost] = np.cross(normals[lost], np.eye(3)[np.abs(normals[lost]).argmin(axis=1)])
    return unit(along)


def _tangents(tangents: Array, normals: Array) -> Array:
    tangents[:, :3] = perpendicular(tangents[:, :3], normals)
    tangents[:, 3] = np.where(tangents[:, 3] < 0, -1, 1)
    return tangents


def _remove(document: Document, model: SourceModel, emptied: list[SourcePrimitive]) -> None:
    """Drop these primitives. Meshes keep their numbers, which extensions and clips may use.

    A mesh left with nothing keeps one triangle, and its nodes stay as pivots that do not draw it.
    """
    undrawn = set()
    for part in reversed(emptied):
        primitives = document.json["meshes"][part.mesh]["primitives"]
        if len(primitives) > 1:
            del primitives[part.index]
            continue
        rows = triangles_of(model.document, part.primitive)[0]
        for accessors in _attribute_sets(primitives[0]):
            for name, accessor in accessors.items():
                scaled = bool(document.json["accessors"][accessor].get("normalized"))
                values = document.raw(accessor)[rows]
                accessors[name] = document.add_attribute(name, values, normalized=scaled)
        primitives[0].pop("indices", None)
        primitives[0].pop("mode", None)
        if not part.primitive.get("targets"):  # A clip of weights needs its node's mesh.
            undrawn.add(part.mesh)
    for node in document.items("nodes") if undrawn else ():
        if node.get("mesh") in undrawn:
            del node["mesh"]
            node.pop("skin", None)
            node.get("extensions", {}).pop(INSTANCING, None)

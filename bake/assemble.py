"""Puts a simplified mesh back into a copy of its document, primitive by primitive."""

import numpy as np

from .arrays import Array, dot, equal_rows, face_normals, length, unit
from .gltf import Document, Json
from .gltf.references import slots
from .mesh import Mesh, merge
from .meshopt import Meshoptimizer
from .model import Model


def assemble(model: Model, mesh: Mesh, library: Meshoptimizer) -> Document:
    document = model.document.copy()
    mesh = with_face_normals(model, mesh)
    owners = model.parts_of(mesh)
    ends = np.cumsum(np.bincount(owners, minlength=len(model.parts)))
    groups = np.split(mesh.triangles.take(np.argsort(owners, kind="stable"), axis=0), ends[:-1])
    emptied: dict[int, set[int]] = {}
    for part_number, (part, triangles) in enumerate(zip(model.parts, groups, strict=True)):
        if not len(triangles):
            emptied.setdefault(part.mesh, set()).add(part.index)
            continue
        if np.linalg.det(part.matrix) < 0:
            triangles = triangles[:, ::-1]
        lowest = triangles.min()
        triangles, rows = library.reorder(triangles - lowest, triangles.max() - lowest + 1)
        piece = mesh.with_vertices(rows + lowest, triangles)
        primitive = document.json["meshes"][part.mesh]["primitives"][part.index]
        _store(document, primitive, model, part_number, piece)
    _remove_primitives(document, emptied)
    return document


def with_face_normals(model: Model, mesh: Mesh) -> Mesh:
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


def _store(document: Document, primitive: Json, model: Model, part_number: int, mesh: Mesh) -> None:
    source, part = model.document, model.parts[part_number]
    attributes, linear = dict(primitive["attributes"]), part.matrix[:3, :3]

    def copy(name: str, path: tuple[str | int, ...], follows_anchor: bool) -> Array:
        """The stored values of each vertex's origin, or of its anchor in the same mesh."""

        def stored(number: int) -> Array | None:
            owner = model.parts[number].primitive
            try:
                return source.raw(_follow(owner, (*path, name)))
            except LookupError:
                return None

        values = source.raw(_follow(part.primitive, (*path, name)))
        values = values.take(model.row_of[mesh.origin], axis=0)
        if follows_anchor and not np.array_equal(mesh.anchor, mesh.origin):
            owners = model.part_of[mesh.anchor]
            for number in np.unique(owners):
                other = stored(number) if model.parts[number].mesh == part.mesh else None
                if other is not None and other.dtype == values.dtype:
                    values[owners == number] = other[model.row_of[mesh.anchor[owners == number]]]
        return values

    def put(into: Json, name: str, values: Array) -> None:
        normalized = values.dtype.kind != "f" and source.json["accessors"][into[name]].get(
            "normalized", False
        )
        into[name] = document.add_attribute(name, values, normalized=bool(normalized))

    fresh = {"POSITION": _local_positions(model, part_number, mesh)}
    for name in model.columns.keys() & attributes.keys():
        fresh[name] = mesh.shading[:, model.columns[name]]
    if "NORMAL" in fresh:
        fresh["NORMAL"] = _directions(fresh["NORMAL"] @ linear.astype(np.float32))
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

    for name in attributes:
        is_skin = name.startswith(("JOINTS_", "WEIGHTS_"))
        values = fresh[name] if name in fresh else copy(name, ("attributes",), is_skin)
        put(primitive["attributes"], name, values)
    for index, target in enumerate(primitive.get("targets", ())):
        for name in target:
            put(target, name, copy(name, ("targets", index), name == "POSITION"))
    primitive["indices"] = document.add_indices(mesh.triangles)
    primitive.pop("mode", None)


def _follow(primitive: Json, path: tuple[str | int, ...]) -> int:
    value = primitive
    for step in path:
        value = value[step]  # type: ignore[index]
    return int(value)  # type: ignore[call-overload]


def _local_positions(model: Model, part_number: int, mesh: Mesh) -> Array:
    """Vertices that have not moved get their source's very bits back."""
    part = model.parts[part_number]
    if np.array_equal(part.matrix, np.eye(4)):
        return mesh.positions
    local = (mesh.positions - part.matrix[:3, 3]) @ np.linalg.inv(part.matrix[:3, :3]).T
    unmoved = (mesh.positions == model.source.positions[mesh.anchor]).all(axis=1)
    owners = model.part_of[mesh.anchor]
    for number in np.unique(owners[unmoved]):
        if (other := model.parts[number]).mesh == part.mesh:
            rows = unmoved & (owners == number)
            local[rows] = model.gather(other.primitive["attributes"]["POSITION"], mesh.anchor[rows])
    return local.astype(np.float32)


def _directions(vectors: Array) -> Array:
    """Unit vectors, as glTF demands even of a triangle with no area."""
    vectors = unit(vectors)
    vectors[~(length(vectors) > 0.9)] = (0, 1, 0)
    return vectors


def _tangents(tangents: Array, normals: Array) -> Array:
    along = tangents[:, :3] - normals * dot(tangents[:, :3], normals)[:, None]
    lost = np.flatnonzero(length(along) < 1e-3)
    along[lost] = np.cross(normals[lost], np.eye(3)[np.abs(normals[lost]).argmin(axis=1)])
    tangents[:, :3] = unit(along)
    tangents[:, 3] = np.where(tangents[:, 3] < 0, -1, 1)
    return tangents


def _remove_primitives(document: Document, emptied: dict[int, set[int]]) -> None:
    """A mesh left with nothing goes too; its nodes stay, as pivots."""
    meshes = document.items("meshes")
    for index, gone in emptied.items():
        primitives = meshes[index]["primitives"]
        primitives[:] = [item for number, item in enumerate(primitives) if number not in gone]
    kept = [index for index, mesh in enumerate(meshes) if mesh["primitives"]]
    if len(kept) == len(meshes):
        return
    renumbered = {old: new for new, old in enumerate(kept)}
    document.json["meshes"] = [meshes[index] for index in kept]
    for node, _ in slots(document.json, "nodes.*.mesh"):
        if node["mesh"] in renumbered:
            node["mesh"] = renumbered[node["mesh"]]
        else:
            for key in ("mesh", "skin", "weights"):
                node.pop(key, None)
            node.get("extensions", {}).pop("EXT_mesh_gpu_instancing", None)

"""Gathers a document's drawn triangles into one mesh, so that all its parts share one budget."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bake.geometry.arrays import (
    Array,
    border_vertices,
    components,
    dot,
    equal_rows,
    extent,
    face_normals,
    length,
    sum_by,
    unit,
)
from bake.geometry.mesh import Mesh, interpolate, merge
from bake.gltf import (
    Document,
    DrawnPrimitive,
    JsonObject,
    MeshNode,
    drawn_primitives,
    limits,
    triangles_of,
)
from bake.gltf.scene import influences
from bake.options import Options

# The attributes that are simplified and refitted along with the positions. Others are copied.
SHADED = {"NORMAL": 3, "TEXCOORD_0": 2, "TEXCOORD_1": 2, "TEXCOORD_2": 2, "COLOR_0": 4}


@dataclass(frozen=True)
class SourcePrimitive:
    """One primitive. It is simplified once, where its largest instance stands."""

    mesh: int
    index: int
    primitive: JsonObject
    instances: Array  # (n, 4, 4) from the mesh's own space to the model's. The largest first.
    nodes: Array  # (n,) The node that draws each.
    deforms: bool

    @property
    def matrix(self) -> Array:
        return self.instances[0]


class SourceModel:
    """Its space is the world's, moved to the origin if it lies far away."""

    def __init__(self, document: Document, options: Options, box: tuple[Array, Array]) -> None:
        self.document, self.options, self.box = document, options, box
        centre, size = (box[0] + box[1]) / 2, np.linalg.norm(box[1] - box[0])
        self.centre = centre * (np.linalg.norm(centre) > 4 * size)
        self.parts = _parts(document, self.centre)
        self.notes: list[str] = []
        self.columns: dict[str, slice] = {}
        self.width = 0
        for name, width in SHADED.items():
            if any(name in part.primitive["attributes"] for part in self.parts):
                self.columns[name] = slice(self.width, self.width + width)
                self.width += width
        if not self.parts:
            return

        meshes, flats = zip(*map(self._load, self.parts), strict=True)
        counts = [len(mesh.positions) for mesh in meshes]
        own = np.arange(sum(counts), dtype=np.int32)
        self.source = replace(merge(meshes), origin=own, anchor=own)
        # For each source vertex: its part, its row in that part's accessors, and whether it
        # belongs to flat shading.
        self.part_of = np.repeat(np.arange(len(meshes)), counts)
        self.row_of = np.concatenate([mesh.origin for mesh in meshes])
        self.flat = np.concatenate(flats)
        self.mesh_of = np.array([part.mesh for part in self.parts])
        self.copies = np.array([len(part.instances) for part in self.parts])
        low, high = extent(self.source.positions)
        limits.at_most(limits.COORDINATE, np.abs([low, high]).max(), "metres from its middle")
        self.size = float((high - low).max()) or 1.0

    def parts_of(self, mesh: Mesh) -> Array:
        """Each triangle's part."""
        return self.part_of[mesh.origin].take(mesh.triangles[:, 0])

    def vertices_of(self, part: int) -> Array:
        return np.arange(*np.searchsorted(self.part_of, [part, part + 1]))

    def drawn(self, mesh: Mesh) -> int:
        if self.copies.max() == 1:
            return len(mesh.triangles)
        return int(self.copies[self.parts_of(mesh)].sum())

    def drawn_areas(self, mesh: Mesh) -> Array:
        areas = mesh.areas()
        return areas if self.copies.max() == 1 else areas * self.copies[self.parts_of(mesh)]

    def normals(self, mesh: Mesh, corners: Array, weights: Array) -> Array:
        """The shading normal at one point between each three corners."""
        if not (at := self.columns.get("NORMAL")):
            return unit(face_normals(mesh.positions, corners))
        normals = interpolate(mesh.shading[:, at], corners, weights)
        flat = np.flatnonzero(self.flat[mesh.origin[corners[:, 0]]])
        normals[flat] = face_normals(mesh.positions, corners.take(flat, axis=0))
        return unit(normals)

    def with_instances(self, mesh: Mesh) -> Mesh:
        """The source or a lod with each instance in its place, for pictures."""
        return mesh if self.copies.max() == 1 else self.placed(mesh)[0]

    def placed(self, mesh: Mesh) -> tuple[Mesh, Array]:
        """As `with_instances`, and the node that draws each triangle."""
        limits.at_most(limits.PICTURED_TRIANGLES, self.drawn(mesh), "triangles to picture")
        owners, pieces, nodes = self.parts_of(mesh), [], []
        for number, part in enumerate(self.parts):
            piece = mesh.with_triangles(mesh.triangles[owners == number])
            moves = part.instances @ np.linalg.inv(part.matrix)
            moves[0] = np.eye(4)
            linear, count = moves[:, :3, :3], len(moves)
            positions = piece.positions @ linear.transpose(0, 2, 1) + moves[:, None, :3, 3]
            shading = np.tile(piece.shading, (count, 1))
            if at := self.columns.get("NORMAL"):
                shading[:, at] = (piece.shading[:, at] @ np.linalg.inv(linear)).reshape(-1, 3)
            is_mirrored = np.linalg.det(linear)[:, None, None] < 0
            triangles = np.where(is_mirrored, piece.triangles[:, ::-1], piece.triangles)
            triangles += len(piece.positions) * np.arange(count, dtype=np.int32)[:, None, None]
            origin, anchor = np.tile(piece.origin, count), np.tile(piece.anchor, count)
            positions = positions.reshape(-1, 3).astype(np.float32)
            pieces.append(Mesh(triangles.reshape(-1, 3), positions, shading, origin, anchor))
            nodes.append(np.repeat(part.nodes, len(piece.triangles)))
        return merge(pieces), np.concatenate(nodes)

    def gather(self, accessor: int, vertices: Array) -> Array:
        """An accessor of one part, as floats, at source vertices of that part."""
        return self.document.floats(accessor, self.row_of[vertices])

    @cached_property
    def points(self) -> Array:
        """For each source vertex, a number shared by all those at its position."""
        return equal_rows([self.source.positions])[1]

    @cached_property
    def locked(self) -> Array:
        """The source vertices that must stay where they are."""
        locked = np.zeros(len(self.part_of), bool)
        if self.options.lock_borders:
            points = equal_rows([self.points, self.mesh_of[self.part_of]])[1]
            locked |= border_vertices(points[self.source.triangles], len(points))[points]
        if wanted := self.options.protect:
            found = False
            for number, part in enumerate(self.parts):
                for name, accessor in part.primitive["attributes"].items():
                    if name.lstrip("_").upper() == wanted.lstrip("_").upper():
                        vertices, found = self.vertices_of(number), True
                        locked[vertices] |= self.gather(accessor, vertices)[:, 0] > 0.5
            if not found:
                self.notes.append(f"Nothing was protected: no mesh has an attribute {wanted!r}.")
        if locked.any():
            locked = (np.bincount(self.points, locked) > 0)[self.points]
        return locked

    def _load(self, part: SourcePrimitive) -> tuple[Mesh, Array]:
        """The part's welded vertices, with their rows as origins, and which are flat-shaded."""
        document, attributes = self.document, part.primitive["attributes"]
        triangles = triangles_of(document, part.primitive)
        # Many primitives may share one large set of vertices.
        used = slice(triangles.min(), triangles.max() + 1)
        local, triangles = document.floats(attributes["POSITION"], used), triangles - used.start
        shading = np.zeros((len(local), self.width), np.float32)
        if "COLOR_0" in self.columns:
            shading[:, self.columns["COLOR_0"]] = 1
        for name in self.columns.keys() & attributes.keys():
            values, start = document.floats(attributes[name], used), self.columns[name].start
            shading[:, start : start + values.shape[1]] = values

        flat = np.ones(len(local), bool)
        if "NORMAL" in attributes:
            normals = shading[:, self.columns["NORMAL"]]
            flat = _flat_vertices(local, triangles, normals)
            normals[flat] = 0  # They are made anew from the faces, so they need split nothing.

        keys = [shading]
        for name, accessor in attributes.items():
            if name == "TANGENT":
                keys.append(document.raw(accessor)[used, 3])
            elif name != "POSITION" and name not in SHADED:
                keys.append(document.raw(accessor)[used])
        morphs = [target.get("POSITION") for target in part.primitive.get("targets", ())]
        keys += [document.raw(accessor)[used] for accessor in morphs if accessor is not None]
        leaders = _leaders(local, keys)

        positions, linear = local, part.matrix[:3, :3]
        if not np.array_equal(part.matrix, np.eye(4)):
            # Column by column, so that equal vertices stay equal whatever their row.
            x, y, z = (local[:, [axis]] * linear[:, axis] for axis in range(3))
            positions = (x + y + z + part.matrix[:3, 3]).astype(np.float32)
            if "NORMAL" in attributes:
                normals[:] = unit(normals @ np.linalg.inv(linear))
        if np.linalg.det(linear) < 0:
            triangles = triangles[:, ::-1]
        rows = np.arange(used.start, used.stop, dtype=np.int32)
        mesh = Mesh(triangles, positions, shading, rows, rows)
        mesh = mesh.with_triangles(leaders.take(triangles))
        return mesh, flat[mesh.origin - used.start]


def _leaders(positions: Array, attributes: list[Array]) -> Array:
    """For each vertex the first that equals it. Only those that share a position are compared."""
    point = equal_rows([positions])[1]
    leaders, twins = np.arange(len(point), dtype=np.int32), np.bincount(point)[point] > 1
    if len(rows := np.flatnonzero(twins)):
        first, group = equal_rows([point[rows], *(values[rows] for values in attributes)])
        leaders[rows] = rows[first[group]]
    return leaders


def _flat_vertices(positions: Array, triangles: Array, normals: Array) -> Array:
    """Those of connected pieces whose normals change between faces, but not across them."""
    if len(triangles) > 100_000 and len(positions) < 0.7 * len(triangles):
        return np.zeros(len(positions), bool)  # Mostly shared vertices, so mostly smooth.
    first, points = equal_rows([positions])
    pieces = components(points[triangles], len(first))[points]
    count, owners = pieces.max() + 1, pieces[triangles[:, 0]]
    across = length(normals[triangles[:, 1:]] - normals[triangles[:, :1]]).max(axis=1)
    between = length(normals - normals[first[points]])[triangles].max(axis=1)
    faces = unit(face_normals(positions.astype(float), triangles))
    odd = (across > 2e-3) | (
        dot(faces, unit(normals[triangles[:, 0]])) < 0.9 * length(faces) - 1e-6
    )
    sums = sum_by(owners, np.column_stack([odd - 0.02, between - 5 * across]), count)
    return ((sums[:, 0] <= 0) & (sums[:, 1] > 1e-3))[pieces]


def _parts(document: Document, centre: Array) -> list[SourcePrimitive]:
    by_mesh: dict[int, list[DrawnPrimitive]] = {}
    for drawn in drawn_primitives(document):
        by_mesh.setdefault(drawn.at.mesh, []).append(drawn)
    parts = []
    for mesh, primitives in sorted(by_mesh.items()):
        uses = [drawn.at for drawn in primitives if drawn.index == primitives[0].index]
        instances = np.concatenate([_matrices(document, use) for use in uses])
        instances[:, :3, 3] -= centre
        instances[:, 3] = (0, 0, 0, 1)
        scales = np.linalg.svd(instances[:, :3, :3], compute_uv=False)
        # An instance scaled to nothing is hidden until a clip grows it. Judge it unscaled.
        instances[scales[:, 2] <= 1e-12 + 1e-6 * scales[:, 0], :3, :3] = np.eye(3)
        volumes = np.abs(np.linalg.det(instances[:, :3, :3])).astype(np.float32)
        order = np.argsort(-volumes, kind="stable")
        nodes = np.repeat([use.node for use in uses], [len(use.matrices) for use in uses])
        placed = instances[order], nodes[order]
        skinned = any(use.joints is not None for use in uses)
        for drawn in (it for it in primitives if it.at is uses[0]):
            deforms = skinned or bool(drawn.json.get("targets"))
            parts.append(SourcePrimitive(mesh, drawn.index, drawn.json, *placed, deforms))
    return parts


def _matrices(document: Document, placement: MeshNode) -> Array:
    """A skinned mesh is worked on in its bind pose, placed by the joint that carries most of it."""
    if placement.joints is None:
        return placement.matrices
    load = np.zeros(len(placement.joints))
    for primitive in document.json["meshes"][placement.mesh]["primitives"]:
        for joints, weights in influences(document, primitive):
            load += np.bincount(joints, weights, len(load))
    return np.repeat(placement.joints[[load.argmax()]], len(placement.matrices), axis=0)

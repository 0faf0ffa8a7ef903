"""A recipe's solid triangles, in the engine's space. Each is built once, and remembered."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np

from bake.arrays import Array, dot, face_normals
from engine_runtime.collision.mesh_file import TriangleMesh, joined_meshes

from ...core.columns import column
from ...core.space import Space
from ..digests import digest
from ..shapes import IDENTITY, Part, Piece
from ..tiles import face_slots
from ..walker import Walker
from .cards import leaf_triangles
from .hulls import hull, primitive
from .recipe import Solid, SolidRecipe

_REMEMBERED_BYTES = 256 << 20
_ENTRY_BYTES = 1000


class Built(NamedTuple):
    mesh: TriangleMesh  # It may be empty.
    digest: str
    leaves: int = 0  # How many triangles were left out as leaf cards.


class _Memory:
    built: OrderedDict[tuple[str, float, float], Built] = OrderedDict()  # noqa: RUF012
    size = 0


def build(recipe: SolidRecipe, walker: Walker, space: Space, scale: float = 1.0) -> Built:
    """`scale` is the model's usual one in the level, at which cards are judged."""
    key = recipe.digest, space.metres_per_unit, scale
    if key in _Memory.built:
        _Memory.built.move_to_end(key)
        return _Memory.built[key]
    made = [_solid(solid, walker, space, scale) for solid in recipe.solids]
    mesh = _joined([mesh for mesh, _ in made])
    content = digest(mesh.positions, mesh.triangles)
    _Memory.built[key] = built = Built(mesh, content, sum(leaves for _, leaves in made))
    _Memory.size += _size(built)
    while _Memory.size > _REMEMBERED_BYTES:
        _Memory.size -= _size(_Memory.built.popitem(last=False)[1])
    return built


def forget() -> None:
    _Memory.built.clear()
    _Memory.size = 0


def is_cut_out(material: bpy.types.Material | None, walker: Walker) -> bool:
    """Whether a texture, or anything else that varies, makes holes in it."""
    for node in walker.material(material).nodes if material else ():
        if node.type == "BSDF_TRANSPARENT":
            return True
        if node.type == "BSDF_PRINCIPLED" and node.inputs["Alpha"].is_linked:
            return True
    return False


def _size(built: Built) -> int:
    return built.mesh.positions.nbytes + built.mesh.triangles.nbytes + _ENTRY_BYTES


def _solid(solid: Solid, walker: Walker, space: Space, scale: float) -> tuple[TriangleMesh, int]:
    if solid.form == "NONE":
        return _joined([]), 0
    pieces = {piece: _triangles(piece) for piece in {part.piece for part in solid.parts}}
    if solid.form in ("AUTO", "MESH"):
        mesh = _joined([_placed(part, pieces[part.piece], space) for part in solid.parts])
    else:
        mesh = _convex(solid, pieces, space)
    normals = face_normals(mesh.positions, mesh.triangles)
    has_area = is_kept = dot(normals, normals) > 0
    if solid.form == "AUTO" and any(map(_has_open_edges, pieces)) and has_area.any():
        materials, cut_outs = _materials(solid.parts, walker)
        rows = slice(None) if has_area.all() else has_area
        positions = mesh.positions
        if scale != 1:
            positions, normals = positions * np.float32(scale), normals * np.float32(scale**2)
        is_kept = has_area.copy()
        is_kept[rows] = ~leaf_triangles(
            positions, mesh.triangles[rows], normals[rows], materials[rows], cut_outs
        )
    return _only(mesh, is_kept), int(np.count_nonzero(has_area) - np.count_nonzero(is_kept))


def _triangles(piece: Piece) -> Array:
    mesh = piece.mesh
    corners = column(mesh.attributes[".corner_vert"].data, "value").view(np.uint32)
    if len(corners) == 3 * len(mesh.polygons):
        return corners.reshape(-1, 3)
    return corners.ravel().take(column(mesh.loop_triangles, "loops", 3))


def _has_open_edges(piece: Piece) -> bool:
    return 2 * len(piece.mesh.edges) != len(piece.mesh.loops)


def _placed(part: Part, triangles: Array, space: Space) -> TriangleMesh:
    piece, at = part
    if at is IDENTITY:
        return TriangleMesh(_in_engine_space(piece.positions, space), triangles)
    is_mirrored = np.linalg.det(at[:3, :3]) < 0
    points = _in_engine_space(_moved(piece.positions, at), space)
    return TriangleMesh(points, triangles[:, ::-1].copy() if is_mirrored else triangles)


def _in_engine_space(points: Array, space: Space) -> Array:
    axes = space.points(np.eye(3)).astype(points.dtype)
    return (points @ axes).astype(np.float32, copy=False)


def _moved(points: Array, at: Array) -> Array:
    return points @ at[:3, :3].T + at[:3, 3]


def _convex(solid: Solid, pieces: dict[Piece, Array], space: Space) -> TriangleMesh:
    clouds = []
    for piece, at in solid.parts:
        points = piece.positions[np.bincount(pieces[piece].ravel()).nonzero()]
        clouds.append(
            _moved(points if solid.form == "CONVEX" else primitive(solid.form, points), at)
        )
    positions, triangles = hull(space.points(np.concatenate(clouds)))
    return TriangleMesh(positions.astype(np.float32), triangles.astype(np.uint32))


def _materials(parts: Sequence[Part], walker: Walker) -> tuple[Array, Array]:
    """A number for each triangle's material, and whether each of those is cut out."""
    numbers: dict[bpy.types.Material | None, int] = {}
    by_piece = {}
    for piece in dict.fromkeys(part.piece for part in parts):
        mesh = piece.mesh
        own = [numbers.setdefault(it, len(numbers)) for it in piece.materials or (None,)]
        if len(own) == 1:
            by_piece[piece] = np.full(len(mesh.loops) - 2 * len(mesh.polygons), own[0], np.int32)
        else:
            starts = column(mesh.polygons, "loop_start").ravel().astype(np.intp)
            counts = np.diff(starts, append=len(mesh.loops)) - 2
            by_piece[piece] = np.repeat(np.array(own, np.int32)[face_slots(mesh, len(own))], counts)
    cut_outs = np.array([is_cut_out(material, walker) for material in numbers])
    return np.concatenate([by_piece[part.piece] for part in parts]), cut_outs


def _joined(meshes: list[TriangleMesh]) -> TriangleMesh:
    if not meshes:
        return TriangleMesh(np.empty((0, 3), np.float32), np.empty((0, 3), np.uint32))
    return meshes[0] if len(meshes) == 1 else joined_meshes(meshes)


def _only(mesh: TriangleMesh, is_kept: Array) -> TriangleMesh:
    """Without the vertices that no triangle then uses, which would count in its bounds."""
    triangles = mesh.triangles if is_kept.all() else mesh.triangles[is_kept]
    is_used = np.zeros(len(mesh.positions), bool)
    is_used[triangles.ravel()] = True
    if is_used.all():
        return TriangleMesh(mesh.positions, triangles)
    numbers = np.cumsum(is_used, dtype=np.uint32) - np.uint32(1)
    return TriangleMesh(mesh.positions[is_used], numbers.take(triangles))

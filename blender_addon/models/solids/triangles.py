"""A recipe's solid triangles, in the engine's space. Each is built once, and remembered."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import bpy
import numpy as np

from bake.geometry.arrays import Array, dot, face_normals
from blender_addon.core.columns import column
from blender_addon.core.space import Space
from blender_addon.models.images.tiles import face_slots
from blender_addon.models.scene.digests import digest
from blender_addon.models.scene.shapes import IDENTITY, Piece, PlacedPiece
from blender_addon.models.scene.traversal import Traversal
from engine_runtime.collision.mesh_file import TriangleMesh, joined_meshes

from .cards import island_numbers, leaf_triangles, may_hold_cards
from .hulls import hull, primitive
from .recipe import Solid, SolidRecipe

NO_TRIANGLES = TriangleMesh(np.empty((0, 3), np.float32), np.empty((0, 3), np.uint32))
_REMEMBERED_BYTES = 256 << 20
_ENTRY_BYTES = 1000
_BATCH_TRIANGLES = 20_000


class Built(NamedTuple):
    mesh: TriangleMesh  # It may be empty.
    digest: str
    leaves: int = 0  # How many triangles were left out as leaf cards.


type _Key = tuple[str, float, float]
_remembered: OrderedDict[_Key, Built] = OrderedDict()  # The least recently used first.


class _Draft(NamedTuple):
    """A solid's triangles, before leaves and those with no area are taken out."""

    solid: Solid
    mesh: TriangleMesh
    may_have_leaves: bool


def build(
    wanted: Sequence[tuple[SolidRecipe, float]], traversal: Traversal, space: Space
) -> list[Built]:
    """Each comes with the model's usual scale in the level, at which its cards are judged."""
    keys = [(recipe.digest, space.metres_per_unit, scale) for recipe, scale in wanted]
    found = {key: _remembered.pop(key) for key in keys if key in _remembered}
    missing = {key: recipe for key, (recipe, _) in zip(keys, wanted, strict=True)}
    for batch in _batches({key: missing[key] for key in missing if key not in found}, space):
        searched = [it.mesh for drafts in batch.values() for it in drafts if it.may_have_leaves]
        islands = iter(island_numbers(searched))
        for key, drafts in batch.items():
            made = [_finished(it, islands, traversal, key[2]) for it in drafts]
            mesh = _joined([mesh for mesh, _ in made])
            leaves = sum(count for _, count in made)
            found[key] = Built(mesh, digest(mesh.positions, mesh.triangles), leaves)
    _remembered.update(found)
    excess = sum(map(_size, _remembered.values())) - _REMEMBERED_BYTES
    while excess > 0:
        excess -= _size(_remembered.popitem(last=False)[1])
    return [found[key] for key in keys]


def forget() -> None:
    _remembered.clear()


def is_cut_out(material: bpy.types.Material | None, traversal: Traversal) -> bool:
    """Whether a texture, or anything else that varies, makes holes in it."""
    for node in traversal.meshes.material(material).nodes if material else ():
        if node.type == "BSDF_TRANSPARENT":
            return True
        if node.type == "BSDF_PRINCIPLED" and node.inputs["Alpha"].is_linked:
            return True
    return False


def _size(built: Built) -> int:
    return built.mesh.positions.nbytes + built.mesh.triangles.nbytes + _ENTRY_BYTES


def _batches(recipes: dict[_Key, SolidRecipe], space: Space) -> Iterator[dict[_Key, list[_Draft]]]:
    """Small models are searched together, which spares most of NumPy's cost for each call."""
    batch: dict[_Key, list[_Draft]] = {}
    count = 0
    for key, recipe in recipes.items():
        batch[key] = [_draft(solid, space) for solid in recipe.solids if solid.form != "NONE"]
        count += sum(len(draft.mesh) for draft in batch[key])
        if count > _BATCH_TRIANGLES:
            yield batch
            batch, count = {}, 0
    yield batch


def _draft(solid: Solid, space: Space) -> _Draft:
    pieces = {piece: _triangles(piece) for piece in {part.piece for part in solid.parts}}
    if solid.form not in ("AUTO", "MESH"):
        return _Draft(solid, _convex(solid, pieces, space), False)
    mesh = _joined([_placed(part, pieces[part.piece], space) for part in solid.parts])
    return _Draft(solid, mesh, solid.form == "AUTO" and any(map(_has_open_edges, pieces)))


def _finished(
    draft: _Draft, islands: Iterator[Array], traversal: Traversal, scale: float
) -> tuple[TriangleMesh, int]:
    """With how many leaf triangles it lost."""
    mesh = draft.mesh
    normals = face_normals(mesh.positions, mesh.triangles)
    is_kept = dot(normals, normals) > 0
    if not draft.may_have_leaves or not may_hold_cards(numbers := next(islands)):
        return _only(mesh, is_kept), 0
    materials, cut_outs = _materials(draft.solid.parts, traversal)
    rows = slice(None) if is_kept.all() else np.flatnonzero(is_kept)
    judged = TriangleMesh(mesh.positions * np.float32(scale), mesh.triangles[rows])
    normals = normals[rows] * np.float32(scale**2)
    is_leaf = leaf_triangles(judged, normals, numbers[rows], materials[rows], cut_outs)
    is_kept[rows] = ~is_leaf
    return _only(mesh, is_kept), int(np.count_nonzero(is_leaf))


def _triangles(piece: Piece) -> Array:
    mesh = piece.mesh
    corners = column(mesh.attributes[".corner_vert"].data, "value").view(np.uint32)
    if len(corners) == 3 * len(mesh.polygons):
        return corners.reshape(-1, 3)
    return corners.ravel().take(column(mesh.loop_triangles, "loops", 3))


def _has_open_edges(piece: Piece) -> bool:
    return 2 * len(piece.mesh.edges) != len(piece.mesh.loops)


def _placed(part: PlacedPiece, triangles: Array, space: Space) -> TriangleMesh:
    piece, at = part
    if at is IDENTITY:
        return TriangleMesh(_in_engine_space(piece.positions, space), triangles)
    is_mirrored = np.linalg.det(at[:3, :3]) < 0
    points = _in_engine_space(_moved(piece.positions, at), space)
    return TriangleMesh(points, triangles[:, ::-1].copy() if is_mirrored else triangles)


def _in_engine_space(points: Array, space: Space) -> Array:
    """By columns, since a product of matrices this tall keeps BLAS's threads spinning."""
    converted = np.empty(points.shape, np.float32)
    for source, target, factor in _axes(space):
        np.multiply(points[:, source], factor, out=converted[:, target])
    return converted


@cache
def _axes(space: Space) -> list[tuple[int, int, float]]:
    matrix = space.points(np.eye(3))
    return [(row, to, float(matrix[row, to])) for row, to in np.argwhere(matrix).tolist()]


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


def _materials(parts: Sequence[PlacedPiece], traversal: Traversal) -> tuple[Array, Array]:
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
    cut_outs = np.array([is_cut_out(material, traversal) for material in numbers])
    return np.concatenate([by_piece[part.piece] for part in parts]), cut_outs


def _joined(meshes: list[TriangleMesh]) -> TriangleMesh:
    if not meshes:
        return NO_TRIANGLES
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

"""A lod from meshoptimizer: attribute-aware and permissive, with its vertices updated."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bake.both_cores import both
from bake.geometry.arrays import Array, equal_rows, extent, length
from bake.geometry.mesh import Mesh
from bake.native.meshopt import Meshoptimizer, Simplify, Vertex
from bake.source.attribute_weights import AttributeWeights
from bake.source.model import SourceModel

_DENSE, _HALVED_FROM = 200_000, 70_000  # Triangles.
_SQUARES = 5  # Along the model's longest side.

type _Simplifier = Callable[[Array, float, Array, Array], Array]


def simplify(
    model: SourceModel,
    attribute_weights: AttributeWeights,
    library: Meshoptimizer,
    mesh: Mesh,
    target: int,
    weight: float,
) -> Mesh:
    """About `target` drawn triangles, or more if seams stop it.

    `weight` is that of the attributes. With 0, all their seams stay and no vertex moves.
    """
    motion = attribute_weights.motion[mesh.anchor]
    attributes = np.column_stack([mesh.shading, motion]) if motion.size else mesh.shading
    weights = np.append(
        _weights(model, attribute_weights, mesh, weight), [2 / model.size] * motion.shape[1]
    )
    first, point = equal_rows([mesh.positions])
    seams = attribute_weights.uv_columns if weight else [slice(None)]
    flags = _flags(model, attribute_weights, mesh, first[point], seams)

    def simplified(triangles: Array, wanted: float, flags: Array, rows: Array | None) -> Array:
        """The triangles that are left of those, over `rows` of the vertices. Updates `moved`."""

        def own(values: Array) -> Array:
            return values if rows is None else values.take(rows, axis=0)

        triangles, positions, values, _error = library.simplify(
            own(mesh.positions),
            triangles,
            round(wanted),
            attributes=own(attributes) if weight or motion.size else None,
            weights=weights,
            flags=own(flags),
            options=Simplify.PERMISSIVE,
            update=weight > 0,
        )
        if weight:
            if not (np.isfinite(positions).all() and np.isfinite(values).all()):
                return triangles[:0]
            free = np.flatnonzero(own(flags) & int(Vertex.LOCK) == 0)
            at = free if rows is None else rows[free]
            moved.positions[at], moved.shading[at] = positions[free], values[free, : model.width]
        return triangles if rows is None else rows.astype(np.int32).take(triangles)

    wanted = target * len(mesh.triangles) / model.drawn(mesh)
    result = mesh
    for _ in range(5):  # Instances make the drawn count differ from the library's own.
        moved = (
            replace(mesh, positions=mesh.positions.copy(), shading=mesh.shading.copy())
            if weight
            else mesh
        )
        is_large = wanted >= _HALVED_FROM and library.can_weigh
        left = _in_halves(mesh, point, wanted, flags, simplified) if is_large else None
        left = simplified(mesh.triangles, wanted, flags, None) if left is None else left
        if not len(left):
            break
        result = moved.with_triangles(left)
        share = model.drawn(result) / target
        if 0.98 <= share <= 1.01 or model.copies.max() == 1 or len(left) > 1.03 * wanted:
            break
        wanted /= share
    return result


def _in_halves(
    mesh: Mesh, point: Array, wanted: float, flags: Array, simplified: _Simplifier
) -> Array | None:
    """On two cores. The halves are a chequerboard, so both have their share of flat and of fine."""
    low, high = extent(mesh.positions[::64])
    # The squares differ from one lod to the next, so that no line stays dense.
    squares = (_SQUARES + np.log(len(mesh.triangles)) % 1) / max(float((high - low).max()), 1e-30)
    x, y, z = ((mesh.positions - low.astype(np.float32)) * np.float32(squares)).astype(np.int8).T
    is_black = ((x ^ y ^ z) & 1).view(bool).take(mesh.triangles[:, 0])
    halves = [mesh.triangles.compress(it, axis=0) for it in (is_black, ~is_black)]
    used, touched = np.zeros((2, 2, len(point)), bool)
    for members, own, points in zip(halves, used, touched, strict=True):
        own[members] = True
        points[point[own]] = True
    flags = flags | touched.all(axis=0)[point] * np.uint8(Vertex.LOCK)
    if min(map(len, halves)) < 0.2 * len(mesh.triangles) or touched.all(axis=0).sum() > wanted / 10:
        return None

    def half(side: int) -> Array:
        rows, share = np.flatnonzero(used[side]), len(halves[side]) / len(mesh.triangles)
        triangles = (np.cumsum(used[side], dtype=np.int32) - 1).take(halves[side])
        return simplified(triangles, share * wanted, flags, rows)

    # Only locked vertices are in both halves, so the two never write to the same one.
    left = both(lambda: half(0), lambda: half(1))
    return np.concatenate(left) if all(map(len, left)) else None


def _weights(
    model: SourceModel, attribute_weights: AttributeWeights, mesh: Mesh, weight: float
) -> Array:
    weights = np.full(model.width, weight)
    a, b = mesh.triangles[:: 1 + len(mesh.triangles) // 2000, :2].T
    metres = length(mesh.positions[a] - mesh.positions[b]).sum() / model.size
    for at in attribute_weights.uv_columns:  # UVs that tile many times would outweigh the shape.
        weights[at] *= min(
            1, metres / (length(mesh.shading[a, at] - mesh.shading[b, at]).sum() + 1e-20)
        )
    return weights


def shape_is_enough(
    model: SourceModel, attribute_weights: AttributeWeights, mesh: Mesh, target: int
) -> bool:
    """Whether attributes can be left out, which halves the time.

    A dense lod of a smooth surface that curves everywhere keeps small triangles in any case.
    """
    normals, count = model.columns.get("NORMAL"), len(mesh.triangles)
    if min(target, count) < _DENSE or not normals or "COLOR_0" in model.columns:
        return False
    if attribute_weights.motion.size or len(mesh.positions) > 0.6 * count:  # Seams add vertices.
        return False
    corners = mesh.shading[mesh.triangles[:: count // 5000], normals]
    return bool(np.mean(length(corners[:, 0] - corners[:, 1]) < 1e-5) < 0.05)


def _flags(
    model: SourceModel,
    attribute_weights: AttributeWeights,
    mesh: Mesh,
    leader: Array,
    seams: list[slice],
) -> Array:
    """Seams between parts, and those in the columns `seams`, are protected. Others may give way."""
    twins = np.flatnonzero(leader != np.arange(len(leader)))
    leaders = leader[twins]
    differs = model.part_of[mesh.origin[twins]] != model.part_of[mesh.origin[leaders]]
    for at in seams:
        differs |= (mesh.shading[twins, at] != mesh.shading[leaders, at]).any(axis=1)
    if attribute_weights.motion.size:
        differs |= (
            attribute_weights.sheets[mesh.anchor[twins]]
            != attribute_weights.sheets[mesh.anchor[leaders]]
        )
    seam = np.zeros(len(leader), np.uint8)
    seam[leaders[differs]] = Vertex.PROTECT
    return seam[leader] | model.locked[mesh.anchor] * np.uint8(Vertex.LOCK)

"""A lod from meshoptimizer: attribute-aware and permissive, with its vertices updated."""

from dataclasses import replace

import numpy as np

from bake.geometry.arrays import Array, equal_rows, length
from bake.geometry.mesh import Mesh
from bake.native.meshopt import Meshoptimizer, Simplify, Vertex
from bake.source.attribute_weights import AttributeWeights
from bake.source.model import SourceModel

_DENSE = 200_000  # Triangles.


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
    flags = _flags(
        model, attribute_weights, mesh, attribute_weights.uv_columns if weight else [slice(None)]
    )
    wanted = target * len(mesh.triangles) / model.drawn(mesh)
    result = mesh
    for _ in range(5):  # Instances make the drawn count differ from the library's own.
        triangles, positions, values, _error = library.simplify(
            mesh.positions,
            mesh.triangles,
            round(wanted),
            attributes=attributes,
            weights=weights,
            flags=flags,
            options=Simplify.PERMISSIVE,
            update=weight > 0,
        )
        if not len(triangles) or not (np.isfinite(positions).all() and np.isfinite(values).all()):
            break
        moved = replace(mesh, positions=positions, shading=values[:, : model.width])
        result = moved.with_triangles(triangles)
        share = model.drawn(result) / target
        if 0.98 <= share <= 1.01 or model.copies.max() == 1 or len(triangles) > 1.03 * wanted:
            break
        wanted /= share
    return result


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
    model: SourceModel, attribute_weights: AttributeWeights, mesh: Mesh, seams: list[slice]
) -> Array:
    """Seams between parts, and those in the columns `seams`, are protected. Others may give way."""
    first, point = equal_rows([mesh.positions])
    twins = np.flatnonzero(first[point] != np.arange(len(point)))
    leaders = first[point[twins]]
    differs = model.part_of[mesh.origin[twins]] != model.part_of[mesh.origin[leaders]]
    for at in seams:
        differs |= (mesh.shading[twins, at] != mesh.shading[leaders, at]).any(axis=1)
    if attribute_weights.motion.size:
        differs |= (
            attribute_weights.sheets[mesh.anchor[twins]]
            != attribute_weights.sheets[mesh.anchor[leaders]]
        )
    seam = np.zeros(len(first), bool)
    seam[point[twins[differs]]] = True
    return seam[point] * int(Vertex.PROTECT) | model.locked[mesh.anchor] * int(Vertex.LOCK)

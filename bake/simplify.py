"""Recipes on meshoptimizer's simplifier."""

from dataclasses import replace

import numpy as np

from .arrays import Array, equal_rows
from .mesh import Mesh
from .meshopt import Meshoptimizer, Simplify, Vertex
from .model import Model


def simplify(model: Model, mesh: Mesh, target: int, library: Meshoptimizer) -> Mesh:
    """About `target` drawn triangles, or as few as can be reached."""
    for keep_uv_seams in (True, False):
        flags = _flags(model, mesh, keep_uv_seams)
        wanted = target * len(mesh.triangles) / model.drawn(mesh)
        for _ in range(4):
            triangles, positions, shading, _error = library.simplify(
                mesh.positions,
                mesh.triangles,
                round(wanted),
                attributes=mesh.shading,
                weights=np.full(model.width, 0.1),
                flags=flags,
                options=Simplify.PERMISSIVE,
                update=True,
            )
            if not len(triangles):
                return mesh
            result = replace(mesh, positions=positions, shading=shading).with_triangles(triangles)
            share = model.drawn(result) / target
            if 0.97 <= share <= 1.02 or model.copies.max() == 1:
                break
            wanted /= share
        if share <= 1.03:
            break
    return result


def _flags(model: Model, mesh: Mesh, keep_uv_seams: bool) -> Array:
    keys = [model.part_of[mesh.origin]]
    if keep_uv_seams:
        keys += [mesh.shading[:, at] for name, at in model.columns.items() if "TEXCOORD" in name]
    first, point = equal_rows([mesh.positions])
    differs = np.zeros(len(first), bool)
    for key in keys:
        differs[point[(key != key[first[point]]).reshape(len(key), -1).any(axis=1)]] = True
    return differs[point] * int(Vertex.PROTECT) | model.locked[mesh.anchor] * int(Vertex.LOCK)

"""`SOURCE OUTPUT CUTS`: each triangle as CUTS² curved ones, by Phong tessellation."""

import sys
from pathlib import Path

import numpy as np

from bake import gltf
from bake.geometry.arrays import dot, equal_rows, unit


def pattern(cuts):
    """Barycentric weights of a triangle's grid, and the grid's triangles."""
    nodes = [(i, j) for i in range(cuts + 1) for j in range(cuts + 1 - i)]
    at = {node: number for number, node in enumerate(nodes)}
    ups = [(at[i, j], at[i + 1, j], at[i, j + 1]) for i, j in nodes if i + j < cuts]
    downs = [(at[i + 1, j], at[i + 1, j + 1], at[i, j + 1]) for i, j in nodes if i + j < cuts - 1]
    return np.array([(cuts - i - j, i, j) for i, j in nodes]) / cuts, np.array(ups + downs)


def subdivide(document, primitive, cuts):
    weights, grid = pattern(cuts)
    coarse = gltf.triangles_of(document, primitive)
    given = {name: document.floats(index) for name, index in primitive["attributes"].items()}
    fine = {name: weights @ values[coarse].astype(float) for name, values in given.items()}
    # Both sides of a seam must bulge alike, so they share one normal.
    first, point = equal_rows([given["POSITION"]])
    corners, normals = given["POSITION"][coarse, None], given["NORMAL"][first[point]][coarse, None]
    heights = dot(fine["POSITION"][:, None] - corners, normals)
    fine["POSITION"] -= 0.75 * np.einsum("nc,tcn,tck->tnk", weights, heights, normals[:, :, 0])
    fine["NORMAL"] = unit(fine["NORMAL"])
    fine["TANGENT"][..., :3] = unit(fine["TANGENT"][..., :3])
    fine["TANGENT"][..., 3] = np.where(fine["TANGENT"][..., 3] < 0, -1, 1)
    fine = {name: a.reshape(-1, a.shape[2]).astype(np.float32) for name, a in fine.items()}
    first, group = equal_rows(fine.values())
    for name, values in fine.items():
        primitive["attributes"][name] = document.add_attribute(name, values[first])
    triangles = grid + len(weights) * np.arange(len(coarse))[:, None, None]
    primitive["indices"] = document.add_indices(group[triangles])


if __name__ == "__main__":
    model = gltf.read(Path(sys.argv[1]))
    subdivide(model, model.json["meshes"][0]["primitives"][0], int(sys.argv[3]))
    Path(sys.argv[2]).write_bytes(gltf.to_glb(model))

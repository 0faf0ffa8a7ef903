"""Looks at baked files."""

import numpy as np

from bake import gltf
from bake.geometry.arrays import border_vertices, face_normals, length
from bake.geometry.closest import TriangleTree
from bake.geometry.mesh import interpolate
from bake.gltf.scene import influences, transform
from bake.measure.error import scatter


def lods(folder, report):
    return [gltf.read(folder / lod.file) for lod in report.levels]


def primitives(document):
    return [primitive for mesh in document.items("meshes") for primitive in mesh["primitives"]]


def corner_values(document, name):
    """(triangles, 3, width) for every primitive, in its own space."""
    return np.concatenate(
        [
            document.floats(p["attributes"][name])[gltf.triangles_of(document, p)]
            for p in primitives(document)
        ]
    )


def world_corners(document, morph=0.0):
    """(triangles, 3, 3) as drawn: skinned, and with every morph target at `morph`."""
    found = []
    for placement in gltf.placements(document):
        for primitive in document.json["meshes"][placement.mesh]["primitives"]:
            points = document.floats(primitive["attributes"]["POSITION"])
            for target in primitive.get("targets", ()):
                points = points + morph * document.floats(target["POSITION"])
            if placement.joints is None:
                placed = [transform(matrix, points) for matrix in placement.matrices]
            else:
                slots = influences(document, primitive)
                blend = sum(placement.joints[j] * w[:, None, None] for j, w in slots)
                placed = [np.einsum("nij,nj->ni", blend[:, :3, :3], points) + blend[:, :3, 3]]
            found += [each[gltf.triangles_of(document, primitive)] for each in placed]
    return np.concatenate(found)


def posed(document, clip):
    """A copy whose nodes stand at the clip's middle keyframe."""
    result, animation = document.copy(), document.json["animations"][clip]
    for channel in animation["channels"]:
        values = document.floats(animation["samplers"][channel["sampler"]]["output"])
        node = result.json["nodes"][channel["target"]["node"]]
        node[channel["target"]["path"]] = values[len(values) // 2].tolist()
    return result


def distances(first, second, samples=3000):
    """From points on each set of corners to the other set."""
    ways = []
    for here, there in ((first, second), (second, first)):
        points, triangles = here.reshape(-1, 3), np.arange(3 * len(here)).reshape(-1, 3)
        chosen, weights = scatter(length(face_normals(points, triangles)), samples, seed=9)
        tree = TriangleTree(there.reshape(-1, 3), np.arange(3 * len(there)).reshape(-1, 3))
        ways.append(tree.closest(interpolate(points, triangles[chosen], weights))[0])
    return np.concatenate(ways)


def rms(first, second):
    return float(np.sqrt(np.mean(distances(first, second) ** 2)))


def border_points(corners):
    """The positions on open edges, once equal positions are joined."""
    points, triangles = np.unique(corners.reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
    return {
        tuple(point) for point in points[border_vertices(triangles.reshape(-1, 3), len(points))]
    }

"""Small generated models. A shape is a dict of attribute arrays, with "triangles"."""

import io
import os
from itertools import product

import numpy as np
from PIL import Image
from scipy.spatial import ConvexHull

from bake import gltf
from bake.geometry.arrays import face_normals, unit


def grid(columns, rows, surface):
    """`surface(u, v)` gives x, y and z for u and v from 0 to 1."""
    u, v = (a.ravel() for a in np.meshgrid(*(np.linspace(0, 1, n + 1) for n in (columns, rows))))
    corner = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).reshape(-1, 1)
    triangles = corner + np.array([0, columns + 1, 1, 1, columns + 1, columns + 2])
    return {
        "POSITION": np.stack(surface(u, v), axis=1).round(6),
        "TEXCOORD_0": np.stack([u, v], axis=1),
        "triangles": triangles.reshape(-1, 3),
    }


def sphere(columns=32, rows=16):
    def surface(u, v):
        ring = np.sin(np.pi * v)
        return ring * np.cos(2 * np.pi * u), -np.cos(np.pi * v), ring * np.sin(2 * np.pi * u)

    shape = grid(columns, rows, surface)
    areas = np.linalg.norm(face_normals(shape["POSITION"], shape["triangles"]), axis=1)
    return shape | {"NORMAL": unit(shape["POSITION"]), "triangles": shape["triangles"][areas > 0]}


def document(*shapes, materials=(), nodes=({},)):
    """One mesh with a primitive for each shape, drawn by each of `nodes`."""
    result = gltf.Document()
    primitives = []
    for number, shape in enumerate(shapes):
        attributes = {
            name: result.add_attribute(name, a if a.dtype.kind == "u" else a.astype(np.float32))
            for name, a in shape.items()
            if name != "triangles"
        }
        primitive = {"attributes": attributes, "indices": result.add_indices(shape["triangles"])}
        if materials:
            primitive["material"] = result.add("materials", materials[number])
        primitives.append(primitive)
    result.add("meshes", {"primitives": primitives})
    roots = [result.add("nodes", {"mesh": 0} | node) for node in nodes]
    result.json.update(scene=0, scenes=[{"nodes": roots}])
    return result


def save(path, *shapes, **options):
    path.write_bytes(gltf.to_glb(document(*shapes, **options)))
    return path


def faceted(shape):
    """The same triangles, flat-shaded."""
    corners = shape["triangles"].ravel()
    normals = unit(face_normals(shape["POSITION"], shape["triangles"]))
    return {
        "POSITION": shape["POSITION"][corners],
        "NORMAL": np.repeat(normals, 3, axis=0),
        "triangles": np.arange(len(corners)).reshape(-1, 3),
    }


def icosphere(points=642):
    height, angle = np.linspace(-1, 1, points), np.arange(points) * np.pi * (3 - np.sqrt(5))
    ring = np.sqrt(1 - height**2)
    positions = np.stack([ring * np.cos(angle), height, ring * np.sin(angle)], axis=1)
    return _hull(positions)


def box(centre, size):
    corners = np.array(list(product((-0.5, 0.5), repeat=3))) * size
    shape = _hull(corners)
    return shape | {"POSITION": shape["POSITION"] + centre}


def _hull(positions):
    triangles = ConvexHull(positions).simplices
    inward = np.sum(face_normals(positions, triangles) * positions[triangles[:, 0]], axis=1) < 0
    triangles[inward] = triangles[inward, ::-1]
    return {"POSITION": positions, "triangles": triangles}


def joined(shapes):
    starts = np.cumsum([0, *(len(shape["POSITION"]) for shape in shapes)])
    result = {name: np.concatenate([shape[name] for shape in shapes]) for name in shapes[0]}
    moved = [shape["triangles"] + start for shape, start in zip(shapes, starts, strict=False)]
    return result | {"triangles": np.concatenate(moved)}


def hills(cells=24):
    return grid(cells, cells, lambda u, v: (u, 0.08 * np.sin(7 * u) * np.cos(9 * v), v))


def leaves(count=500, seed=0):
    """Separate quads that face all ways, in a ball."""
    random = np.random.default_rng(seed)
    centres = unit(random.normal(size=(count, 3))) * random.random((count, 1)) ** (1 / 3)
    frames = np.linalg.qr(random.normal(size=(count, 3, 3)))[0][:, :2]
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    return {
        "POSITION": (centres[:, None] + 0.16 * (square - 0.5) @ frames).reshape(-1, 3),
        "TEXCOORD_0": np.tile(square, (count, 1)).astype(float),
        "triangles": (4 * np.arange(count)[:, None] + (0, 1, 2, 0, 2, 3)).reshape(-1, 3),
    }


def textured(shape, image, media_type="image/png", **material):
    texture = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    result = document(shape, materials=[texture | material])
    source = result.add("images", {"bufferView": result.add_view(image), "mimeType": media_type})
    result.add("textures", {"source": source})
    return result


def picture(pixels, kind="PNG", **options):
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file, kind, **options)
    return file.getvalue()


def end_process(_data):
    """A codec that fails as native code would."""
    os._exit(1)


DEGENERATE = {
    "one triangle": (np.eye(3), [(0, 1, 2)]),
    "one point": (np.zeros((4, 3)), [(0, 1, 2), (1, 2, 3)] * 4),
    "one line": (np.outer(np.arange(9.0), (1, 0, 0)), [(n, n + 1, n + 2) for n in range(7)]),
    "repeats": (np.eye(3), [(0, 1, 2), (0, 2, 1), (0, 0, 1)] * 6),
    "tangle": (
        np.random.default_rng(0).random((20, 3)),
        np.random.default_rng(0).integers(0, 20, (80, 3)),
    ),
}

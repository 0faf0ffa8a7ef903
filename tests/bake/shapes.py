"""Small generated models. A shape is a dict of attribute arrays, with "triangles"."""

import numpy as np

from bake import gltf
from bake.arrays import face_normals, unit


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

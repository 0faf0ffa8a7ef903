"""Small levels, made without Blender, and ways to look at what they export."""

import io
import json
import struct
import wave

import numpy as np
from PIL import Image

from bake.gltf import Document, placements, to_glb, triangles_of
from engine_runtime.level import LazyAssets, LoadedLevel
from engine_runtime.storage import level_from_json

CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (0, 2) for z in (-1, 1)], np.float32)
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
FACES = np.array([face for a, b, c, d in QUADS for face in ((a, b, c), (a, c, d))])


def picture(size=(8, 8), kind="PNG", **options):
    pixels = np.random.default_rng(1).integers(0, 256, (size[1], size[0], 3), np.uint8)
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def cube(faces=12, image=None, **node):
    """One-sided, two metres wide, and standing on its origin."""
    document = Document()
    attributes = {"POSITION": document.add_attribute("POSITION", CORNERS)}
    primitive = {"attributes": attributes, "indices": document.add_indices(FACES[:faces])}
    if image:
        attributes["TEXCOORD_0"] = document.add_attribute("TEXCOORD_0", CORNERS[:, :2])
        view = document.add_view(image)
        document.add("images", {"name": "Bark", "bufferView": view, "mimeType": "image/png"})
        document.add("textures", {"source": 0})
        shading = {"baseColorTexture": {"index": 0}}
        primitive["material"] = document.add("materials", {"pbrMetallicRoughness": shading})
    document.add("meshes", {"primitives": [primitive]})
    document.add("nodes", {"mesh": 0, **node})
    document.json |= {"scene": 0, "scenes": [{"nodes": [0]}]}
    return to_glb(document)


def silence(frames=800):
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 8000, frames, "NONE", ""))
        sound.writeframes(bytes(2 * frames))
    return file.getvalue()


def files():
    trees = {f"tree{n}.glb": cube(faces, picture()) for n, faces in enumerate((12, 8, 4))}
    return trees | {"crate.glb": cube(), "wind.wav": silence()}


def valley():
    """As level.json holds it, with something of every kind."""
    lods = [{"url": "tree0.glb", "maxDistance": 20}, {"url": "tree1.glb", "maxDistance": 50}]
    wood = [{"x": x, "y": 0, "z": z} for x, z in ((10, 10), (25, 10), (25, 25))]
    return {
        "format": "fieldwalk-level",
        "version": 1,
        "name": "Valley",
        "environment": {
            "terrain": {
                "bounds": {"w": 64, "d": 64},
                "height": 3,
                "segments": 16,
                "waterLevel": -1,
            },
            "roads": [{"path": [[-30, 0], [30, 4]]}],
        },
        "lighting": {"sun": {"direction": [0.48, -0.6, -0.64]}},
        "models": {
            "tree": {"url": "tree0.glb", "variants": {"levels": [*lods, {"url": "tree2.glb"}]}},
            "crate": {"url": "crate.glb", "anchor": "origin"},
        },
        "collision": {"crate": [{"center": [0, 1, 0], "halfExtents": [1, 1, 1]}]},
        "placements": [
            {"id": "oak", "model": "tree", "position": [5, 0, -10]},
            {"id": "crate", "model": "crate", "position": [-8, 0, -8]},
            {"id": "crate-2", "model": "crate", "position": [-12, 0, -8]},
        ],
        "document": {
            "markers": [
                {"id": "spawn", "kind": "player_spawn", "position": {"x": 0, "y": 0, "z": 0}},
                {
                    "id": "chest",
                    "kind": "chest",
                    "position": {"x": 3, "y": 1, "z": 9},
                    "rotationY": 1.5,
                    "meta": {"gold": 12},
                },
            ],
            "volumes": [
                {"id": "gate", "kind": "zone", "shape": "box", "center": {"x": 9, "y": 0, "z": 0}}
            ],
            "paths": [{"id": "wood", "kind": "scatter", "points": wood, "meta": {"item": "tree"}}],
        },
        "audio": {
            "sounds": {"wind": {"id": "wind", "bus": "ambience", "url": "wind.wav", "loop": True}},
            "zones": [
                {
                    "id": "hill",
                    "sound": "wind",
                    "shape": {"kind": "sphere", "center": [0, 0, 0], "radius": 9},
                }
            ],
        },
        "names": {"oak": "Old Oak", "crate": "Crate", "spawn": "Spawn", "hill": "Hill"},
    }


def loaded(data=None, contents=None):
    assets = LazyAssets()
    for url, content in (files() if contents is None else contents).items():
        assets.add(url, lambda content=content: content)
    return LoadedLevel(level_from_json(data or valley()), assets)


def write_source(folder, data=None):
    folder.mkdir(exist_ok=True)
    (folder / "level.json").write_text(json.dumps(data or valley()), encoding="utf-8")
    for name, content in files().items():
        (folder / name).write_bytes(content)
    return folder


def contents(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def json_of(glb):
    content = glb.read_bytes()
    return json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])


def world_triangles(document, mesh_name=None):
    """(n, 3, 3) for each drawn copy, wound as a renderer takes them: a mirrored node flips."""
    for placement in placements(document):
        mesh = document.json["meshes"][placement.mesh]
        node = document.json["nodes"][placement.node]
        if mesh_name in (None, mesh.get("name")):
            corners = np.concatenate(
                [
                    document.floats(part["attributes"]["POSITION"])[triangles_of(document, part)]
                    for part in mesh["primitives"]
                ]
            )
            is_batch = "EXT_mesh_gpu_instancing" in node.get("extensions", {})
            for matrix in placement.matrices:
                sign = np.prod(node.get("scale", 1)) if is_batch else np.linalg.det(matrix)
                moved = corners @ matrix[:3, :3].T + matrix[:3, 3]
                yield moved[:, ::-1] if sign < 0 else moved

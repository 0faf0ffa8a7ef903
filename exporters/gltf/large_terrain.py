"""A large terrain as glTF tiles with MSFT_lod. Its vertices are never all in memory."""

from functools import partial
from typing import Any

import numpy as np

from bake.gltf import Document, JsonObject
from bake.gltf.write import OUTSIDE
from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.grid import Grid
from engine_runtime.spool import Content
from engine_runtime.surfaces.tile_levels import switch_distances
from exporters.bundle import Bundle
from exporters.export_input import ExportInput
from exporters.ground_tiles import Cells, made_of_tiles
from exporters.ground_weights import GROUND_FOLDER

from .instances import add_lods
from .surfaces import GENERATOR, SPECULAR
from .tiles import simplified_tiles


def large_terrain(given: ExportInput, error: float | None = None) -> Document:
    """It must not be changed. With an `error`, each tile's first level is simplified too."""
    tiles = list(made_of_tiles(given, ("glTF tile", error), partial(_tile, given, error)))
    return given.tools.build_cache.get(
        ("large terrain", error), list(map(id, tiles)), lambda: (_joined(tiles), tiles)
    )[0]


def moved_outside(document: Document, name: str, given: ExportInput, bundle: Bundle) -> Document:
    """With its vertices in a file of the folder."""
    if not document.items("meshes"):
        return document

    def move() -> tuple[Document, Content, Document]:
        moved, pieces, size = document.copy(), list[Any](), 0
        images = {image["bufferView"] for image in moved.items("images")}
        for number, (view, data) in enumerate(
            zip(moved.items("bufferViews"), moved.views, strict=True)
        ):
            if number not in images:
                view.update({OUTSIDE: "", "byteOffset": size})
                pieces += data, bytes(-len(data) % 4)
                size += len(data) + -len(data) % 4
        return moved, Content(*pieces), document

    moved, content, _ = given.tools.build_cache.get(("outside", name), id(document), move)
    path = bundle.add_asset(GROUND_FOLDER, f"{name}.bin", content)
    for view in (it for it in moved.items("bufferViews") if OUTSIDE in it):
        view[OUTSIDE] = path
    return moved


def _tile(given: ExportInput, error: float | None, levels: list[Surface], cells: Cells) -> Document:
    if error is not None and cells:
        levels[0] = next(simplified_tiles(levels[0], error, given.tools.library, max(cells)))
    document = Document()
    for level in (it for it in levels if len(it.triangles)):
        colours = np.ones((len(level.positions), 4))
        colours[:, :3] = np.clip(np.asarray(level.colors), 0, 1)
        normals = np.asarray(level.normals)
        attributes = {
            "POSITION": level.positions.astype("<f4"),
            "NORMAL": (normals / np.linalg.norm(normals, axis=1, keepdims=True)).astype("<f4"),
            "COLOR_0": (colours * 65535 + 0.5).astype("<u2"),
        }
        primitive = {
            "attributes": {
                key: document.add_attribute(key, it, normalized=key == "COLOR_0")
                for key, it in attributes.items()
            },
            "indices": document.add_indices(level.triangles),
        }
        document.add("meshes", {"name": levels[-1].name, "primitives": [primitive]})
    views: list[Any] = list(map(given.tools.build_cache.spool.put, document.views))
    assert given.level.environment.terrain
    radius = float(np.linalg.norm(np.ptp(levels[0].positions, axis=0))) / 2 if views else 0
    distances = switch_distances(Grid.of(given.level.environment.terrain))
    extras = {"radius": radius, "distances": [round(it + radius, 1) for it in distances]}
    return Document(document.json | {"extras": extras}, views)


def _joined(tiles: list[Document]) -> Document:
    """Tiles of one size share their triangles."""
    document = Document({"asset": {"version": "2.0", "generator": GENERATOR}, "scene": 0})
    shading = {"metallicFactor": 0.0, "roughnessFactor": 1.0}
    matt = {"pbrMetallicRoughness": shading, "extensions": {SPECULAR: {"specularFactor": 0.0}}}
    material = document.add("materials", {"name": "Terrain", **matt})
    document.use_extension(SPECULAR)
    shared: dict[str, int] = {}

    def accessor(tile: Document, number: int) -> int:
        own = tile.json["accessors"][number]
        view, data = tile.json["bufferViews"][own["bufferView"]], tile.views[own["bufferView"]]
        if (key := f"{own['type']} {Content.of(data).digest}") not in shared or own[
            "type"
        ] != "SCALAR":
            placed = own | {"bufferView": document.add_view(data, **view)}
            shared[key] = document.add("accessors", placed)
        return shared[key]

    tops = []
    for tile in (it for it in tiles if it.items("meshes")):
        meshes: list[int | None] = []
        for mesh in tile.items("meshes"):
            (own,) = mesh["primitives"]
            primitive: JsonObject = {
                "attributes": {key: accessor(tile, it) for key, it in own["attributes"].items()},
                "indices": accessor(tile, own["indices"]),
                "material": material,
            }
            meshes.append(document.add("meshes", mesh | {"primitives": [primitive]}))
        node, extras = {"name": mesh["name"], "mesh": meshes[0]}, tile.json["extras"]
        if len(meshes) > 1:
            add_lods(
                document,
                node,
                {},
                meshes[1:],
                extras["distances"][: len(meshes) - 1],
                extras["radius"],
            )
        tops.append(document.add("nodes", node))
    document.add("scenes", {"nodes": tops})
    return document

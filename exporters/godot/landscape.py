"""The ground with its collider, the roads and the water."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from bake.gltf import Document
from engine_runtime.collision.mesh_file import TriangleMesh
from engine_runtime.colour import linear_to_srgb
from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.grid import TILE_CELLS
from engine_runtime.level import Level
from engine_runtime.surfaces.water_mesh import WATER_COLOUR, WATER_ROUGHNESS
from exporters.gltf.landscape import ROADS, TERRAIN, WATER, landscape_document
from exporters.gltf.tiles import simplified_tiles
from exporters.ground_tiles import Cells, is_large, made_of_tiles

from .layers import layer_material, noise_texture
from .meshes import MeshFiles
from .project import FOLDER, Project
from .shapes import CONCAVE, GROUND_LAYER, faces
from .streamed import add_large_terrain
from .text_scene import ROOT, Literal, Properties, TextScene, numbers, transform

_GROUND = {"collision_layer": 1 | GROUND_LAYER}


def add_landscape(scene: TextScene, project: Project, files: MeshFiles) -> str | None:
    """Gives the water's node."""
    given, surfaces = project.given, project.given.world.surfaces
    if is_large(given):
        add_large_terrain(scene, project, layer_material(scene, project))
    elif surfaces.of_kind(*TERRAIN):
        scene.add(ROOT, "Terrain", scene.file("PackedScene", _add_terrain(project, files)))
    elif given.world.has_ground:
        unseen = scene.add(ROOT, "Ground", "StaticBody3D", _GROUND)
        scene.add(
            unseen, "Shape", "CollisionShape3D", {"shape": scene.resource("WorldBoundaryShape3D")}
        )
    if surfaces.of_kind(*ROADS):  # Their shadows would be a dark seam along each edge.
        _add_drawn(
            scene, project, files, "Roads", landscape_document(given, ROADS), {"cast_shadow": 0}
        )
    if not surfaces.of_kind(*WATER):
        return None
    *linear, alpha = WATER_COLOUR
    look = {"color": numbers("Color", [*linear_to_srgb(linear).round(5), alpha])}
    look |= {"noise": noise_texture(scene, project)}
    material = project.material(scene, "water.gdshader", {**look, "roughness": WATER_ROUGHNESS})
    own = {"material_override": material, "cast_shadow": 0}
    water = _add_drawn(scene, project, files, "Water", landscape_document(given, WATER), own)
    scene.set(water, {"script": project.script(scene, "water.gd"), **_waters(given.level)})
    return water


def _add_drawn(
    scene: TextScene,
    project: Project,
    files: MeshFiles,
    name: str,
    document: Document,
    properties: Properties,
) -> str:
    """The properties are for each of its meshes."""

    def numbered() -> tuple[Document, Document]:
        copy = document.copy()
        for number, node in enumerate(copy.items("nodes")):
            node["name"] = f"Part{number}"  # Godot would change a designer's name in its own way.
        return copy, document

    parts = project.given.tools.build_cache.get(("parts", name), id(document), numbered)[0]
    path = files.add(f"level.{name.lower()}", parts)
    node = scene.add(ROOT, name, scene.file("PackedScene", path))
    for part in parts.items("nodes") if properties else ():
        scene.change(node, part["name"], properties)
    return node


def _add_terrain(project: Project, files: MeshFiles) -> str:
    given, scene = project.given, TextScene("Terrain", FOLDER)
    tiles = partial(simplified_tiles, error=None, cells=TILE_CELLS)
    drawn = landscape_document(given, TERRAIN, "Godot", tiles, is_bare=True)
    material = layer_material(scene, project)
    _add_drawn(
        scene, project, files, "Ground", drawn, {"material_override": material} if material else {}
    )
    body = scene.add(ROOT, "Body", "StaticBody3D", _GROUND)
    for made in made_of_tiles(given, "Godot shape", lambda *it: [*_collider(*it)], is_bare=True):
        for kind, shape, place in made:
            own = {"transform": place, "shape": scene.resource(kind, **shape)}
            scene.add(body, "Tile", "CollisionShape3D", own)
    return project.add_scene(f"{FOLDER}/terrain.tscn", scene)


def _collider(levels: list[Surface], cells: Cells) -> Iterator[tuple[str, Properties, Literal]]:
    """A height map has the drawn triangles. Only a tile that a hole has cut needs those."""
    points, triangles = levels[0].positions, levels[0].triangles
    if cells:
        low, high = points.min(axis=0), points.max(axis=0)
        across, down = (high - low)[::2] / cells
        heights = numbers("PackedFloat32Array", (points[:, 1] / across).round(5))
        own = {"map_width": cells[0] + 1, "map_depth": cells[1] + 1, "map_data": heights}
        place = transform((low + high) * (0.5, 0, 0.5), np.diag([across, across, down]))
        yield "HeightMapShape3D", own, place
    elif len(triangles):
        mesh = TriangleMesh(points.astype(np.float32), triangles.astype(np.uint32))
        yield CONCAVE, faces(mesh), transform((0, 0, 0))


def _waters(level: Level) -> dict[str, Any]:
    terrain = level.environment.terrain
    lakes = [it for it in level.rivers if it.form == "lake"]
    return {
        "sea_level": terrain and terrain.water_level,
        "rivers": [
            [
                numbers("PackedVector3Array", it.points),
                numbers("PackedFloat32Array", it.widths or [it.width] * len(it.points)),
            ]
            for it in level.rivers
            if len(it.points) > 1
        ],
        "lakes": [[numbers("PackedVector2Array", it.line.points), it.points[0][1]] for it in lakes],
    }

"""What a script builds round the camera as the game runs: tiles of instances, and large terrain."""

import struct
from functools import partial

import numpy as np

from engine_runtime.collision.groups import least_solid_scales, solid_mesh
from engine_runtime.colour import linear_to_srgb
from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.grid import Grid
from engine_runtime.instances.tile_file import read_tile
from engine_runtime.layers.pictures import as_bytes
from engine_runtime.level.instance_sets import InstanceSet, SetSpecies
from engine_runtime.lod.variants import switch_distances
from engine_runtime.records import Json
from engine_runtime.spool import Content, Spool
from engine_runtime.surfaces import tile_levels
from exporters.bundle import Bundle
from exporters.export_input import ExportInput
from exporters.ground_tiles import Cells, made_of_tiles

from .instances import add_meshes
from .obstacles import concave_shape
from .scripted import ASSET_FOLDER, script
from .text_scene import ROOT, TextScene, metadata

SUFFIX = ".tile"


def add_instance_sets(scene: TextScene, given: ExportInput, bundle: Bundle) -> None:
    level = given.level
    for owner in (it for it in level.instance_sets if it.tiles):
        script(scene, bundle, "near_camera.gd")
        properties = {
            "script": script(scene, bundle, "instance_set.gd"),
            "species": [_species(scene, given, bundle, it) for it in owner.species],
            "tiles": [[tile.url, *tile.box] for tile in owner.tiles],
        }
        if _has_mirrors(given, owner):
            properties["has_mirrors"] = True
        properties |= metadata(id=owner.id, count=sum(it.count or 0 for it in owner.tiles))
        scene.add(scene.group("Scatter"), level.name_of(owner.id), "Node3D", properties)


def _has_mirrors(given: ExportInput, owner: InstanceSet) -> bool:
    tiles = (read_tile(it, len(owner.species), given.assets.read(it.url)) for it in owner.tiles)
    return any((np.linalg.det(it.transforms[..., :3]) < 0).any() for it in tiles)


def _species(scene: TextScene, given: ExportInput, bundle: Bundle, species: SetSpecies) -> Json:
    level, world = given.level, given.world
    model = level.models[species.model]
    scale = (species.max_scale or 1) if level.scaled_distances else 1
    found = {
        "model": species.model,
        "levels": [scene.file("PackedScene", it) for it in add_meshes(given, bundle, model).paths],
        "switches": [scale * it for it in switch_distances(model.variants)]
        if model.variants
        else [],
        "distance": species.draw_distance or 0.0,
    }
    least = least_solid_scales(level).get(species.model, np.inf)
    if level.mesh_collision and least <= (species.max_scale or least) < np.inf:
        mesh = solid_mesh(level, species.model, species.model, given.assets, world.problems.append)
        found |= (
            {"shape": concave_shape(scene, mesh, np.eye(3)), "solid_from": least} if mesh else {}
        )
    return found


def add_large_terrain(scene: TextScene, given: ExportInput, bundle: Bundle) -> None:
    tiles, terrain = [], given.level.environment.terrain
    assert terrain
    make = partial(_tile_files, given.tools.build_cache.spool)
    for box, cells, heights, shapes in filter(None, made_of_tiles(given, "Godot tile", make)):
        paths = [bundle.add_asset(ASSET_FOLDER, f"shape{SUFFIX}", it) for it in shapes]
        path = bundle.add_asset(ASSET_FOLDER, f"ground{SUFFIX}", heights)
        tiles.append([path, *box, paths, list(cells or ())])
    script(scene, bundle, "near_camera.gd")
    properties = {
        "script": script(scene, bundle, "terrain.gd"),
        "switches": tile_levels.switch_distances(Grid.of(terrain)),
        "tiles": tiles,
    }
    scene.add(ROOT, "Terrain", "Node3D", properties)


def _tile_files(
    spool: Spool, levels: list[Surface], cells: Cells
) -> tuple[list[float], Cells, Content, list[Content]] | None:
    """Its box, what is its own, and each level's shape, which tiles of one size share."""
    if not len(levels[0].triangles):
        return None
    flat = levels[0].positions[:, ::2]
    low, high, own, shapes = flat.min(axis=0), flat.max(axis=0), [], []
    for level in levels:
        count = struct.pack("<I", len(level.positions))
        looks = np.hstack(
            [
                np.asarray(level.normals) / 2 + 0.5,
                linear_to_srgb(np.asarray(level.colors).clip(0, 1)),
            ]
        )
        own += [count, level.positions[:, 1].astype("<f4").tobytes(), as_bytes(looks).tobytes()]
        places = ((level.positions[:, ::2] - low).round(5) + 0.0).astype("<f4")
        clockwise = level.triangles[:, ::-1].astype("<i4")
        shapes.append(spool.put(count + places.tobytes() + clockwise.tobytes()))
    return [*low.tolist(), *high.tolist()], cells, spool.put(b"".join(own)), shapes

"""What a script builds round the camera as the game runs: tiles of instances, and large terrain."""

import struct
from functools import partial

import numpy as np

from engine_runtime.collision.groups import least_solid_scales
from engine_runtime.colour import linear_to_srgb
from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.grid import Grid
from engine_runtime.layers.pictures import as_bytes
from engine_runtime.level import Level
from engine_runtime.level.instance_sets import SetSpecies
from engine_runtime.lod.variants import switch_distances
from engine_runtime.records import Json
from engine_runtime.spool import Content, Spool
from engine_runtime.surfaces import tile_levels
from exporters.ground_tiles import Cells, made_of_tiles

from .models import Models
from .project import FOLDER, Project
from .text_scene import ROOT, Literal, TextScene, matrix_transform, metadata

SUFFIX = ".tile"


def add_instance_sets(scene: TextScene, project: Project, models: Models) -> None:
    level = project.given.level
    for owner in (it for it in level.instance_sets if it.tiles):
        properties = {
            "script": project.script(scene, "instance_set.gd"),
            "species": [_species(scene, level, models, it) for it in owner.species],
            "tiles": [[tile.url, *tile.box] for tile in owner.tiles],
            "has_mirrors": owner.id in project.given.mirrored_sets or None,
        }
        count = sum(it.count or 0 for it in owner.tiles)
        properties |= metadata(id=owner.id, count=count, properties=owner.meta or None)
        scene.add(scene.group("Scatter"), level.name_of(owner.id), "Node3D", properties)


def _species(scene: TextScene, level: Level, models: Models, species: SetSpecies) -> Json:
    model = level.models[species.model]
    scale = (species.max_scale or 1) if level.scaled_distances else 1
    found = {
        "model": species.model,
        "levels": [scene.file("PackedScene", it) for it in models.meshes[species.model].paths],
        "switches": [scale * it for it in switch_distances(model.variants)]
        if model.variants
        else [],
        "distance": species.draw_distance or 0.0,
        **models.shadows(species.model),
    }
    least = least_solid_scales(level).get(species.model, np.inf)
    if level.mesh_collision and least <= (species.max_scale or least) < np.inf:
        shapes = models.shapes.of(scene, species.model)
        found |= {"shapes": [[it, matrix_transform(at)] for it, at in shapes], "solid_from": least}
    return found


def add_large_terrain(scene: TextScene, project: Project, material: Literal | None) -> None:
    given, bundle = project.given, project.bundle
    tiles, terrain = [], given.level.environment.terrain
    assert terrain
    make = partial(_tile_files, given.tools.build_cache.spool)
    made = made_of_tiles(given, "Godot tile", make, is_bare=True)
    for box, cells, heights, shapes in filter(None, made):
        paths = [bundle.add_asset(FOLDER, f"shape{SUFFIX}", it) for it in shapes]
        path = bundle.add_asset(FOLDER, f"ground{SUFFIX}", heights)
        tiles.append([path, *box, paths, list(cells or ())])
    properties = {
        "script": project.script(scene, "terrain.gd"),
        "switches": tile_levels.switch_distances(Grid.of(terrain)),
        "material": material,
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

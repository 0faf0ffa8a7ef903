"""The scene's ground into a Level, and a Level's ground into editable objects."""

import json
from dataclasses import replace
from functools import partial

import bpy
import numpy as np

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space
from blender_addon.core.watching import PerFile
from blender_addon.models.level_collision import collides_by_meshes
from engine_runtime import cures
from engine_runtime.authoring.checks import RoadWarning, check_courses
from engine_runtime.authoring.compiler import Compiler, Landscape
from engine_runtime.authoring.decompile import imported_plan, terrain_settings
from engine_runtime.authoring.engine_ground import as_the_engine_takes_it
from engine_runtime.authoring.limits import check_plan
from engine_runtime.authoring.plan import GroundPlan, TerrainSettings
from engine_runtime.authoring.roads.bridges import Bridge
from engine_runtime.authoring.roads.structures import is_structure
from engine_runtime.authoring.roads.tunnels import Tunnel
from engine_runtime.checks.limits import check_ground
from engine_runtime.collision.mesh_file import SUFFIX, TriangleMesh
from engine_runtime.errors import InputError, Problem
from engine_runtime.files import digest_of
from engine_runtime.ground.grid import Grid
from engine_runtime.ground.ground import Ground
from engine_runtime.level import Level
from engine_runtime.level.collision import CollisionMesh
from engine_runtime.level.environment import LARGE_GRID, Environment
from engine_runtime.level.height_file import HEIGHTS, at_url, height_bytes, with_offsets
from engine_runtime.level.level import source_id
from engine_runtime.level.models import Model
from engine_runtime.level.placements import Placements
from engine_runtime.records import encode
from exporters.gltf.surfaces import surfaces_glb

from .current import after_reloading, tracker_of
from .joining import store_joins
from .objects import build_area, build_course
from .relief import build_ground_mesh, build_heightmap, sculpt_nodes

_FEATURE = "ground"
_HILL_HEIGHT, _HILLS_PER_METRE = 20.0, 0.011

_checked = PerFile[int, tuple[Landscape, list[RoadWarning]]]()  # By scene.


def start(scene: bpy.types.Scene) -> None:
    reset_terrain(scene)
    terrain = scene.fieldwalk_terrain
    terrain.height, terrain.frequency = Space.of(scene).units(_HILL_HEIGHT), _HILLS_PER_METRE
    terrain.soft_shore = True


def reset_terrain(scene: bpy.types.Scene) -> None:
    settings = scene.fieldwalk_terrain
    settings.from_record(TerrainSettings(), Space.of(scene))
    settings.heightmap_high = Space.of(scene).units(30)


def read(reading: Reading) -> None:
    tracker = tracker_of(reading.scene)
    tracker.forget_objects()  # Hidden objects change without a word from Blender.
    landscape = tracker.update(reading.scene, reading.id_of)
    reading.update(environment=landscape.environment, rivers=landscape.rivers)
    reading.problems += tracker.problems()
    plan = landscape.plan
    if plan.relief and plan.relief.grid.size > LARGE_GRID:
        reading.assets.add(url := f"ground/relief{HEIGHTS}", partial(height_bytes, plan.relief))
        reading.update(relief=at_url(plan.relief, url))
        plan = replace(plan, relief=None)
    reading.store_for_import(_FEATURE, plan)
    try:
        check_ground(reading.level)
    except InputError as error:
        reading.problems.append(Problem.of(error, place="Terrain"))
    reading.problems += [
        Problem("warning", reading.names[found.id], found.cause, found.cure, found.id)
        for found in _warnings(reading, landscape)
    ]
    for structure in landscape.built:
        _add_structure(reading, structure)
    if not collides_by_meshes(reading.scene):
        cutting = [it.id for it in landscape.plan.areas if it.settings.is_hole]
        for identifier in (*cutting, *(source_id(it.id) for it in landscape.tunnels)):
            cause = "The player cannot go under the ground in a level that collides by boxes"
            cure = cures.COLLIDE_WITH_MESHES
            name = reading.names[identifier]
            reading.problems.append(Problem("warning", name, cause, cure, identifier))


def _warnings(reading: Reading, landscape: Landscape) -> list[RoadWarning]:
    scene, terrain = reading.scene, landscape.environment.terrain
    if reading.is_to_play and terrain and Grid.of(terrain).is_large:
        return []
    if _checked.get(scene.session_uid, (None,))[0] is not landscape:
        _checked[scene.session_uid] = landscape, list(check_courses(landscape))
    return _checked[scene.session_uid][1]


def restore(restoring: Restoring) -> None:
    scene, level = restoring.scene, restoring.level
    plan = restoring.authored(_FEATURE, GroundPlan)
    if plan and level.relief:
        plan = replace(plan, relief=with_offsets(level.relief, restoring.assets))
    if plan and not _compiles_to(plan, level):
        cause = "The ground was edited after its export, so its curves come back as straight pieces"
        restoring.problems.append(Problem("warning", level.name, cause, "Check the roads"))
        plan = None
    if plan:
        restoring.level = _without_bridges(level, {course.id for course in plan.courses})
    plan = plan or imported_plan(level)

    settings = replace(
        terrain_settings(plan.terrain), sculpt_cell_size=plan.sculpt_cell_size or 1.0
    )
    settings = replace(settings, soft_shore=bool(plan.soft_shore))
    scene.fieldwalk_terrain.from_record(settings, restoring.space)
    sculpts = [it for it in (plan.relief, plan.sculpt) if it]
    if plan.terrain and any(it.grid.size > LARGE_GRID for it in sculpts):
        build_heightmap(scene, plan.terrain, sculpts)
        plan = replace(plan, relief=None, sculpt=None)
    scene.fieldwalk_terrain.imported_sculpt = json.dumps(encode(plan.sculpt)) if plan.sculpt else ""
    scene.fieldwalk_terrain.unknown_keys = json.dumps(plan.unknown)
    if relief := plan.relief:
        x, z = sculpt_nodes(relief)
        natural = Ground(Environment(terrain=plan.terrain)).heights(x, z)
        build_ground_mesh(scene, "Sculpted Ground", x, z, natural + relief.grid)

    def name(identifier: str) -> str:
        return level.names.get(identifier) or identifier.replace("-", " ").title()

    made = {area.id: build_area(scene, name(area.id), area) for area in plan.areas}
    made |= {item.id: build_course(scene, name(item.id), item) for item in plan.courses}
    for identifier, obj in made.items():
        obj.fieldwalk.id = identifier
    for course in plan.courses:
        store_joins(made[course.id], course.joins, restoring.space)
    restoring.objects |= made
    after_reloading()


def _compiles_to(plan: GroundPlan, level: Level) -> bool:
    """Other features may add clearings of their own."""
    try:
        check_plan(plan)
    except InputError as error:
        raise error.within(f"$.authoring.{_FEATURE}") from None
    compiled = replace(Compiler().compile(plan).environment, clearings=())
    found = replace(level.environment, clearings=())
    return compiled == found or as_the_engine_takes_it(compiled) == found


def _without_bridges(level: Level, roads: set[str]) -> Level:
    """Their roads make them again, so they must not come back as props too."""
    placed = level.placements
    decks = {
        model
        for at, model in zip(placed.ids, placed.models, strict=True)
        if source_id(at) in roads and is_structure(at)
    }
    if solid := level.mesh_collision:
        solid = replace(solid, meshes={k: it for k, it in solid.meshes.items() if k not in decks})
    return replace(
        level,
        mesh_collision=solid,
        models={key: model for key, model in level.models.items() if key not in decks},
        collision={key: boxes for key, boxes in level.collision.items() if key not in decks},
    )


class TunnelMeshes(dict[str, CollisionMesh]):
    """By model, for a level that collides by meshes."""

    def __init__(self, _reading: Reading) -> None:
        super().__init__()


def _add_structure(reading: Reading, structure: Bridge | Tunnel) -> None:
    level, surface = reading.level, structure.surface
    content = np.concatenate([surface.positions, np.asarray(surface.colors)]).round(4).tobytes()
    model = f"{surface.name.lower()}-{digest_of(content)[:12]}"
    url = f"models/{model}.glb"
    reading.assets.add(url, partial(surfaces_glb, [surface]))
    placed = Placements((structure.id,), (model,), np.array([structure.origin]), np.eye(3)[None])
    reading.update(
        models=level.models | {model: Model(url=url, anchor="origin")},
        placements=level.placements + placed,
    )
    if isinstance(structure, Bridge):
        reading.update(collision=level.collision | {model: structure.boxes})
    else:
        solid = reading.shared(TunnelMeshes)[model] = CollisionMesh(
            url=f"collision/{model}{SUFFIX}"
        )
        mesh = TriangleMesh(
            surface.positions.astype(np.float32), surface.triangles.astype(np.uint32)
        )
        reading.assets.add(solid.url, mesh.to_bytes)

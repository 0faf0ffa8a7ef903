"""The scene's ground into a Level, and a Level's ground into editable objects."""

import json
from dataclasses import replace
from functools import partial

import bpy
import numpy as np

from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.space import Space
from engine_runtime.authoring.bridges import Bridge
from engine_runtime.authoring.checks import check_courses
from engine_runtime.authoring.compiler import Compiler
from engine_runtime.authoring.decompile import imported_plan, terrain_settings
from engine_runtime.authoring.limits import check_plan
from engine_runtime.authoring.plan import GroundPlan, TerrainSettings
from engine_runtime.checks.limits import check_ground
from engine_runtime.errors import InputError, Problem
from engine_runtime.files import digest_of
from engine_runtime.ground.ground import Ground
from engine_runtime.level import Level
from engine_runtime.level.environment import Environment
from engine_runtime.level.level import source_id
from engine_runtime.level.models import Model
from engine_runtime.level.placements import Placements
from engine_runtime.records import encode
from exporters.gltf.surfaces import surfaces_glb

from .current import after_reloading, tracker_of
from .objects import build_area, build_course
from .relief import build_ground_mesh, sculpt_nodes

_FEATURE = "ground"
_HILL_HEIGHT, _HILLS_PER_METRE = 20.0, 0.011


def start(scene: bpy.types.Scene) -> None:
    reset_terrain(scene)
    terrain = scene.fieldwalk_terrain
    terrain.height, terrain.frequency = Space.of(scene).units(_HILL_HEIGHT), _HILLS_PER_METRE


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
    reading.store_for_import(_FEATURE, landscape.plan)
    try:
        check_ground(reading.level)
    except InputError as error:
        reading.problems.append(Problem.of(error, place="Terrain"))
    reading.problems += [
        Problem("warning", reading.names[found.id], found.cause, found.cure, found.id)
        for found in check_courses(landscape)
    ]
    for bridge in landscape.bridges:
        _add_bridge(reading, bridge)


def restore(restoring: Restoring) -> None:
    scene, level = restoring.scene, restoring.level
    plan = restoring.authored(_FEATURE, GroundPlan)
    if plan and not _compiles_to(plan, level):
        cause = "The ground was edited after it was exported, so its curves come back as polylines"
        restoring.problems.append(Problem("warning", level.name, cause, "Check the roads"))
        plan = None
    if plan:
        restoring.level = _without_bridges(level, {course.id for course in plan.courses})
    plan = plan or imported_plan(level)

    settings = replace(terrain_settings(plan.terrain), sculpt_cell_size=plan.sculpt_cell_size)
    scene.fieldwalk_terrain.from_record(settings, restoring.space)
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
    restoring.objects |= made
    after_reloading()


def _compiles_to(plan: GroundPlan, level: Level) -> bool:
    """Other features may add clearings of their own."""
    try:
        check_plan(plan)
    except InputError as error:
        raise error.within(f"$.authoring.{_FEATURE}") from None
    compiled = Compiler().compile(plan).environment
    return replace(compiled, clearings=()) == replace(level.environment, clearings=())


def _without_bridges(level: Level, roads: set[str]) -> Level:
    """Their roads make them again, so they must not come back as props too."""
    placed = level.placements
    decks = {m for at, m in zip(placed.ids, placed.models, strict=True) if source_id(at) in roads}
    return replace(
        level,
        models={key: model for key, model in level.models.items() if key not in decks},
        collision={key: boxes for key, boxes in level.collision.items() if key not in decks},
    )


def _add_bridge(reading: Reading, bridge: Bridge) -> None:
    level, surface = reading.level, bridge.surface
    content = np.concatenate([surface.positions, np.asarray(surface.colors)]).round(4).tobytes()
    model = f"bridge-{digest_of(content)[:12]}"
    url = f"models/{model}.glb"
    reading.assets.add(url, partial(surfaces_glb, [surface]))
    placed = Placements((bridge.id,), (model,), np.array([bridge.origin]), np.eye(3)[None])
    reading.update(
        models=level.models | {model: Model(url=url, anchor="origin")},
        collision=level.collision | {model: bridge.boxes},
        placements=level.placements + placed,
    )

"""What jgengine cannot represent, and where its own limits bite."""

from collections.abc import Iterator

import numpy as np

from engine_runtime.errors import Problem
from engine_runtime.geometry.placement import model_matrix
from engine_runtime.instances.scatter import ScatterSettings, scatter_paths
from engine_runtime.level import Level
from engine_runtime.level.level import source_id
from engine_runtime.level.models import Box, Model
from exporters.export_input import ExportInput
from exporters.game_code import game_code_problems
from exporters.zones import zone_problems

from .shapes import MAX_COPIES, MAX_SCALES, SCALE_STEP, fit_placements
from .solids import box_problems


def problems(given: ExportInput) -> Iterator[Problem]:
    level = given.level
    yield from _shapes(level)
    yield from box_problems(given.world) if level.mesh_collision else _collision(level)
    yield from _scatter(given)
    yield from _ground(level)
    if has_water(level):
        cause, cure = "jgengine draws no water", "Add the GLB that level.ts's waterUrl() gives"
        yield _warning(level, level.rivers[0].id if level.rivers else "Terrain", cause, cure)
    yield from zone_problems(level, "jgengine")
    yield from game_code_problems(level, "jgengine")


def has_water(level: Level) -> bool:
    terrain = level.environment.terrain
    return bool(level.rivers or (terrain and terrain.water_level is not None))


def scatter_items(level: Level) -> list[tuple[str, str]]:
    """Each scattered model, with the id of each scatter that uses it."""
    return [
        (item, path.id)
        for path in scatter_paths(level.document)
        for item, _ in ScatterSettings.from_meta(path.meta).species
    ]


def _warning(level: Level, identifier: str, cause: str, cure: str) -> Problem:
    return Problem("warning", level.name_of(identifier), cause, cure, source_id(identifier))


def _ground(level: Level) -> Iterator[Problem]:
    environment = level.environment
    pavings = [road.paving for road in environment.roads if road.paving]
    lost = {
        "their materials": level.road_looks,
        "smooth changes of width, which it gets in steps": any(it.widths for it in pavings),
    }
    if named := [name for name, is_lost in lost.items() if is_lost]:
        cause = f"jgengine draws roads its own way, without {' or '.join(named)}"
        yield Problem("warning", "Roads", cause, "Dress them in the game, or use level.glb's roads")
    for place, cuts in (("Holes", environment.holes), ("Tunnels", environment.bores)):
        if cuts:
            cause = (
                "jgengine cannot cut its ground, so there these are closed and cannot be entered"
            )
            yield Problem(
                "warning", place, cause, "Use an open cutting, or export to Godot or glTF"
            )


def _shapes(level: Level) -> Iterator[Problem]:
    ids, fit = level.placements.ids, fit_placements(level.placements)
    for source in dict.fromkeys(source_id(ids[row]) for row in fit.straightened):
        cause = f"jgengine draws it upright and evenly scaled: {MAX_COPIES} shapes a model are kept"
        yield _warning(level, source, cause, "Share one tilt between props, or apply the transform")
    for model, row in {level.placements.models[row]: row for row in fit.rounded[::-1]}.items():
        cause = (
            f'The model "{model}" has over {MAX_SCALES} scales, so for jgengine they are rounded '
            f"by up to {(SCALE_STEP - 1) / 2:.0%}"
        )
        yield _warning(level, ids[row], cause, "Use fewer scales, or a Fieldwalk scatter")


def _collision(level: Level) -> Iterator[Problem]:
    for name, rows in level.placements.rows_by_model().items():
        boxes, model = level.collision.get(name, ()), level.models.get(name)
        if model is None or _is_own_box(model, boxes):
            continue
        source = level.placements.ids[rows[0]]
        if "bridge" in source.partition("/")[2]:
            cause = "In jgengine a bridge is a prop: it has no road lift, and one box for its deck"
        elif boxes:
            cause = f'jgengine measures the collision of "{name}" from its mesh, not from its boxes'
        else:
            cause = f'"{name}" has no collision here, but jgengine measures one from its mesh'
        yield _warning(level, source, cause, "Set it in the game from level.json's collision")


def _is_own_box(model: Model, boxes: tuple[Box, ...]) -> bool:
    if len(boxes) != 1 or model.dims is None or boxes[0].rotation_y:
        return False
    matrix = model_matrix(model)
    low, high = np.array(model.dims.corners) @ matrix[:3, :3].T + matrix[:3, 3]
    own = (boxes[0].center, boxes[0].half_extents)
    return np.allclose(own, ((low + high) / 2, (high - low) / 2), atol=0.01)


def _scatter(given: ExportInput) -> Iterator[Problem]:
    level = given.level
    users = scatter_items(level)
    varied = (user for item, user in users if item in level.models and level.models[item].variants)
    for source in dict.fromkeys(varied):
        cause = "jgengine 0.37.0 appears not to draw scattered models that have levels of detail"
        yield _warning(level, source, cause, "Check it in your game, or remove the levels")

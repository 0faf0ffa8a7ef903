"""Whether the player can start where the level says."""

from collections.abc import Iterator

import numpy as np

from engine_runtime.errors import Problem
from engine_runtime.play.boxes import HEIGHT, RADIUS
from engine_runtime.world.obstacles import world_bounds

from ..survey import Survey


def spawn_problems(survey: Survey) -> Iterator[Problem]:
    level, spawn = survey.level, survey.level.spawn
    if spawn is None:
        cause = "There is no spawn, so the player starts at the origin"
        yield Problem("warning", level.name, cause, "Add a spawn marker")
        return
    name, (x, y, z) = level.name_of(spawn.id), spawn.position.point
    terrain = level.environment.terrain
    if terrain and (abs(x) > terrain.bounds.w / 2 or abs(z) > terrain.bounds.d / 2):
        cure = "Move it, or make the terrain larger"
        yield Problem("warning", name, "The spawn is beyond the terrain's edge", cure, spawn.id)
    if wall := _wall_at(survey, x, max(y, survey.ground.height(x, z)), z):
        cause = f"The spawn is inside the collision box of {level.name_of(wall)}"
        yield Problem("warning", name, cause, "Move it clear, or change that collision", spawn.id)


def _wall_at(survey: Survey, x: float, y: float, z: float) -> str | None:
    """The first instance that the player's body overlaps and cannot step onto."""
    level, instances = survey.level, survey.instances
    low = x - RADIUS, y + level.player.movement.step_height, z - RADIUS
    high = x + RADIUS, y + HEIGHT, z + RADIUS
    for model, rows in instances.rows_by_model().items():
        if boxes := level.collision.get(model):
            bounds = world_bounds(boxes, instances.positions[rows], instances.bases[rows])
            overlaps = ((bounds[..., :3] < high) & (bounds[..., 3:] > low)).all(axis=2)
            for row in np.flatnonzero(overlaps.any(axis=1)):
                return instances.ids[rows[row]]
    return None

"""Compiles a level that collides by meshes for the engine's walker, which knows only boxes."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice

from engine_runtime.authoring.roads.structures import is_structure
from engine_runtime.box_fitting import fit_boxes, jump_height, shared_warning
from engine_runtime.checks.whole_level import level_problems
from engine_runtime.collision.boxes import BoxSolids
from engine_runtime.collision.solids import CROUCHED_HEIGHT, HEIGHT, Obstacle
from engine_runtime.errors import InputError, Problem
from engine_runtime.instances.scatter import scatter_paths
from engine_runtime.level import LoadedLevel
from engine_runtime.level.level import source_id
from engine_runtime.world import World
from exporters.target import with_fitted

# How many are looked at for low ceilings: an object's instances, and an instance's widest boxes.
_MOST_INSTANCES, _MOST_BOXES = 20, 300
_NARROWEST_CEILING = 0.5


def with_boxes(loaded: LoadedLevel) -> LoadedLevel:
    """A level with faults gets none, and the check names them."""
    plain = with_fitted(loaded)
    if plain.level.mesh_collision is None or level_problems(plain.level):
        return plain
    try:
        world = World(plain.level, plain.assets)
        fitted, lost = fit_boxes(world)
    except InputError as error:
        refusal = Problem.of(error)
        return replace(plain, problems=(*plain.problems, refusal))
    problems = dict.fromkeys([*plain.problems, *world.problems, *lost])
    return replace(with_fitted(plain, fitted), problems=tuple(problems))


def box_problems(world: World) -> Iterator[Problem]:
    """Where the engine differs from the modelled level, however well the boxes fit."""
    level, solids = world.level, world.solids
    if not isinstance(solids, BoxSolids):
        return
    if not world.has_ground:
        depth = solids.ground.height(0.0, 0.0)
        cause = f"In jgengine a player who falls out lands at {depth:g} m, and does not come back"
        yield Problem("warning", level.name, cause, "Wall the level in, or respawn in the game")
        paths = (path.id for path in scatter_paths(level.document))
        lowered = [*paths, *(["Roads"] if level.environment.roads else [])]
        cause = f"With no terrain, jgengine puts roads and scatter on its ground, at {depth:g} m"
        yield from shared_warning(level, lowered, cause, "Add terrain")
    rooms, highest = list(_headrooms(world, solids)), HEIGHT + jump_height(level.player)
    yield from shared_warning(
        level,
        (name for name, room in rooms if CROUCHED_HEIGHT <= room < HEIGHT),
        "In jgengine the player is as tall when crouching, and so cannot duck under this",
        f"Leave {HEIGHT:g} m of headroom where the player has to pass",
    )
    yield from shared_warning(
        level,
        (name for name, room in rooms if HEIGHT <= room < highest),
        "In jgengine a ceiling does not stop a jump: the head enters it, and the player is thrown "
        "out sideways",
        f"Leave {highest + 0.05:.1f} m of headroom, or jump lower",
    )


def _headrooms(world: World, solids: BoxSolids) -> Iterator[tuple[str, float]]:
    """Instances' ids, with the height of clear spaces under their widest boxes."""
    step = world.level.player.movement.step_height
    for _, of_object in groupby(solids, key=lambda box: source_id(box.id)):
        for name, boxes in islice(groupby(of_object, key=lambda box: box.id), _MOST_INSTANCES):
            if is_structure(name):
                continue  # A bridge meets its banks, so some of it is low whatever is done.
            for box in heapq.nlargest(_MOST_BOXES, boxes, key=_width):
                x, z = (box.min_x + box.max_x) / 2, (box.min_z + box.max_z) / 2
                ground = solids.ground.height(x, z)
                if _width(box) < _NARROWEST_CEILING or box.min_y < ground + CROUCHED_HEIGHT:
                    continue
                floor = solids.floor(x, z, lowest=ground, highest=box.min_y)
                if not solids.within(x, z, 0.2, floor + step, box.min_y - 0.01):
                    yield name, box.min_y - floor


def _width(box: Obstacle) -> float:
    return min(box.max_x - box.min_x, box.max_z - box.min_z)

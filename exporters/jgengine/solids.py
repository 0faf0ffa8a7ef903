"""Compiles a level that collides by meshes for the engine's walker, which knows only boxes."""

from dataclasses import replace

from engine_runtime.collision.fitting import fit_boxes
from engine_runtime.errors import InputError, Problem
from engine_runtime.level import LoadedLevel
from engine_runtime.level.validation import level_problems
from engine_runtime.world.world import World

from ..target import with_fitted


def with_boxes(loaded: LoadedLevel) -> LoadedLevel:
    """A level with faults gets none, and the check names them."""
    plain = with_fitted(loaded)
    if plain.level.mesh_collision is None or level_problems(plain.level):
        return plain
    try:
        world = World(plain.level, plain.assets)
        fitted, lost = fit_boxes(world)
    except InputError as error:
        refusal = Problem("error", error.place, error.cause, error.cure)
        return replace(plain, problems=(*plain.problems, refusal))
    problems = dict.fromkeys([*plain.problems, *world.problems, *lost])
    return replace(with_fitted(plain, fitted), problems=tuple(problems))

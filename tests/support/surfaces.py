"""What a level's World builds, for tests that have no assets."""

import numpy as np

from engine_runtime.level import LazyAssets, Level
from engine_runtime.surfaces.parts import Kind
from engine_runtime.world import World


def world_of(level):
    return World(level, LazyAssets())


def terrain_surface(environment):
    return next(iter(world_of(Level(environment=environment)).surfaces.joined(Kind.TERRAIN)), None)


def road_surfaces(level):
    return world_of(level).surfaces.joined(Kind.ROADS, Kind.MARKINGS)


def assert_same_surfaces(kept, made):
    assert set(kept) == set(made)
    for key, surface in made.items():
        other = kept[key]
        for array in ("positions", "triangles", "colors", "normals"):
            assert np.array_equal(getattr(other, array), getattr(surface, array)), (key, array)

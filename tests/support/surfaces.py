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
        for array in ("triangles", *surface.arrays):
            assert np.array_equal(getattr(other, array), getattr(surface, array)), (key, array)


def covering(surfaces, x, z):
    """The height of each triangle that faces up over a point."""
    corners = np.concatenate(
        [np.empty((0, 3, 3)), *(it.positions[it.triangles] for it in surfaces)]
    )
    a, b, c = (corners[..., ::2] - (x + 1e-4, z + 3e-4)).swapaxes(0, 1)
    areas = np.array([p[:, 1] * q[:, 0] - p[:, 0] * q[:, 1] for p, q in ((b, c), (c, a), (a, b))]).T
    over = (areas > 0).all(axis=1)
    return (areas[over] * corners[over, :, 1]).sum(axis=1) / areas[over].sum(axis=1)

"""The water plane and the rivers, as triangles."""

import numpy as np

from engine_runtime.colour import hex_to_linear
from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.grid import cell_triangles
from engine_runtime.level.environment import Environment, River
from engine_runtime.records import Floats

from .ribbons import ribbon

WATER_COLOUR = (*hex_to_linear("#2b6680"), 0.78)
WATER_ROUGHNESS = 0.08


def water_plane(environment: Environment) -> Surface | None:
    terrain = environment.terrain
    if terrain is None or terrain.water_level is None:
        return None
    x, z = terrain.bounds.box[::2], terrain.bounds.box[1::2]
    corners = [(across, terrain.water_level, down) for down in z for across in x]
    return water_surface("Water", np.array(corners), cell_triangles(1, 1))


def river_surface(river: River, name: str) -> Surface | None:
    path = [(x, z) for x, _, z in river.points]
    levels = np.repeat([y for _, y, _ in river.points], 2)
    if len(path) < 2 or river.width <= 0 or river.form == "lake":
        return None
    positions, triangles = ribbon(path, river.width, lambda *_: levels, elevation=0, longest=np.inf)
    return water_surface(name, positions, triangles[:, ::-1].copy())


def water_surface(name: str, positions: Floats, triangles: np.typing.NDArray[np.int32]) -> Surface:
    normals = np.tile((0.0, 1.0, 0.0), (len(positions), 1))
    return Surface(
        name,
        positions,
        triangles,
        normals=normals,
        base_color=WATER_COLOUR,
        roughness=WATER_ROUGHNESS,
    )

"""A level's ground, roads and water as triangles."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..colour import hex_to_linear
from ..level import Level
from ..level.environment import Environment, River
from ..records import Floats
from ..surface import Surface
from .grid import Grid, cell_triangles
from .ground import Ground
from .paving import strips_of
from .ribbons import ribbon
from .road_mesh import RoadMesher
from .terrain_mesh import TerrainMesh

_WATER_COLOUR = (*hex_to_linear("#2b6680"), 0.78)
_WATER_ROUGHNESS = 0.08


def terrain_surface(environment: Environment) -> Surface | None:
    if environment.terrain is None:
        return None
    mesh = TerrainMesh(Grid.of(environment.terrain))
    mesh.rebuild(Ground(environment), *mesh.whole)
    return mesh.surface("Terrain", *mesh.whole)


def road_surfaces(level: Level) -> list[Surface]:
    """The roads with their junctions, and the scene document's ordinary paths."""
    mesher = RoadMesher(strips_of(level), Ground(level.environment))
    patches = {key: patch for key in sorted(mesher.keys()) if (patch := mesher.patch(key))}
    markings = [mesher.markings(index, patches) for index in range(len(mesher.strips))]
    parts = {
        "Roads": [patch.surface for patch in patches.values()],
        "Road Markings": [surface for surface in markings if surface],
    }
    return [joined(name, surfaces) for name, surfaces in parts.items() if surfaces]


def water_surfaces(level: Level) -> list[Surface]:
    rivers = (river_surface(river, level.name_of(river.id)) for river in level.rivers)
    return [surface for surface in (water_plane(level.environment), *rivers) if surface]


def water_plane(environment: Environment) -> Surface | None:
    terrain = environment.terrain
    if terrain is None or terrain.water_level is None:
        return None
    x, z = terrain.bounds.w / 2, terrain.bounds.d / 2
    corners = [(across, terrain.water_level, down) for down in (-z, z) for across in (-x, x)]
    return _water("Water", np.array(corners), cell_triangles(1, 1))


def river_surface(river: River, name: str) -> Surface | None:
    path = [(x, z) for x, _, z in river.points]
    levels = np.repeat([y for _, y, _ in river.points], 2)
    if len(path) < 2 or river.width <= 0:
        return None
    positions, triangles = ribbon(path, river.width, lambda *_: levels, elevation=0, longest=np.inf)
    return _water(name, positions, triangles[:, ::-1].copy())


def joined(name: str, surfaces: Sequence[Surface]) -> Surface:
    """Surfaces of one material, each with colours and normals, as one."""
    starts = np.cumsum([0] + [len(part.positions) for part in surfaces]).tolist()
    return replace(
        surfaces[0],
        name=name,
        positions=np.concatenate([part.positions for part in surfaces]),
        triangles=np.concatenate(
            [p.triangles + at for p, at in zip(surfaces, starts, strict=False)]
        ),
        colors=np.concatenate([part.colors for part in surfaces if part.colors is not None]),
        normals=np.concatenate([part.normals for part in surfaces if part.normals is not None]),
    )


def _water(name: str, positions: Floats, triangles: np.typing.NDArray[np.int32]) -> Surface:
    normals = np.tile((0.0, 1.0, 0.0), (len(positions), 1))
    return Surface(
        name,
        positions,
        triangles,
        normals=normals,
        base_color=_WATER_COLOUR,
        roughness=_WATER_ROUGHNESS,
    )

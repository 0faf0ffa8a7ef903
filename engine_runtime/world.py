"""A level as it is built: its ground, what is drawn and stands on it, and what is solid."""

from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from .collision.boxes import BoxSolids
from .collision.groups import (
    SolidGroup,
    least_solid_scales,
    solid_groups,
    solid_mesh,
    surface_group,
)
from .collision.meshes import MeshSolids
from .collision.solids import HEIGHT, Solids
from .collision.standing import Standing
from .errors import Problem
from .ground.ground import Ground
from .instances.instances import all_instances
from .instances.scatter import scatter_document
from .instances.scatter.fill import Scattered
from .instances.tiled import TiledInstances
from .layers.pictures import read_picture
from .layers.weights import Layering
from .level import Assets, Level
from .level.environment import Environment, Terrain
from .level.lighting import AFTERNOON, Lighting
from .level.placements import Placements
from .records import Point3
from .surfaces.parts import Kind
from .surfaces.surfaces import Surfaces

_FALL = 15.0  # A player this far below all that is solid has left the level.
_BOTTOM = 20.0
MOST_SOLID, MOST_NAMED = 3_000_000, 300_000  # Of the instances in tiles: by meshes, and by boxes.


class Start(NamedTuple):
    position: Point3
    heading: float


class World:
    """Each part is built once, when it is first asked for."""

    def __init__(self, level: Level, assets: Assets, ground: Ground | None = None) -> None:
        """`ground` is the level's own, from a caller who has it already."""
        self.level, self.assets = level, assets
        self.ground = ground or Ground.of(level)
        self.problems: list[Problem] = []  # Met in building the parts asked for so far.
        self.surfaces = Surfaces(level, self.ground)

    def updated(
        self, level: Level, assets: Assets | None = None, ground: Ground | None = None
    ) -> "World":
        """The world of an edited level. It keeps the ground and surfaces that have not changed."""
        if not ground and _same_ground(level, self.level):
            ground = self.ground
        world = World(level, self.assets if assets is None else assets, ground)
        world.surfaces = Surfaces(level, world.ground, self.surfaces)
        return world

    @property
    def lighting(self) -> Lighting:
        """A level from elsewhere that says nothing of light gets New Level's sun."""
        is_from_elsewhere = self.level.lighting == Lighting() and not self.level.authoring
        return Lighting(sun=AFTERNOON) if is_from_elsewhere else self.level.lighting

    @cached_property
    def layering(self) -> Layering | None:
        if not (self.level.ground_layers and self.level.environment.terrain):
            return None
        picture = cache(partial(read_picture, self.assets))
        return Layering(self.level.ground_layers.layers, self.ground, picture)

    @cached_property
    def scattered(self) -> Scattered:
        """Also what is beyond the limit of what is drawn."""
        return scatter_document(self.level.document, self.ground)

    @cached_property
    def instances(self) -> Placements:
        """Placements, catalog markers and the engine's scatter. The rest are `tiled`."""
        return all_instances(self.level, self.ground, self.scattered)

    @cached_property
    def tiled(self) -> TiledInstances:
        return TiledInstances(self.level, self.assets, self.problems.append)

    @cached_property
    def solid_groups(self) -> list[SolidGroup]:
        """Of a level that collides by meshes, also where boxes have been fitted to them."""
        return self.untiled_groups + self._tiled_groups

    @cached_property
    def _tiled_groups(self) -> list[SolidGroup]:
        if not self.level.mesh_collision:
            return []
        groups = []
        for it in self.tiled.gathered(least_solid_scales(self.level), MOST_SOLID):
            if mesh := solid_mesh(
                self.level, it.model, it.ids[0], self.assets, self.problems.append
            ):
                groups.append(SolidGroup(it.model, mesh, it.ids, it.positions, it.bases))
        return groups

    @cached_property
    def untiled_groups(self) -> list[SolidGroup]:
        if not self.level.mesh_collision:
            return []
        groups = list(solid_groups(self.level, self.instances, self.assets, self.problems.append))
        if not self.has_ground:  # Elsewhere the ground carries whoever is on a road.
            groups += map(surface_group, self.surfaces.joined(Kind.ROADS))
        return groups

    @cached_property
    def solids(self) -> Solids:
        meshes = self.level.mesh_collision
        if meshes and (fitted := meshes.fitted):
            own = (self.instances + meshes.placements).without(set(fitted.placements.ids))
            return BoxSolids(self._modelled.ground, fitted.boxes, own + fitted.placements)
        return self._modelled

    @cached_property
    def _modelled(self) -> Solids:
        """Without any boxes that a target has fitted."""
        if (meshes := self.level.mesh_collision) is None:
            tiled = self.tiled.placements(self.level.collision, MOST_NAMED)
            return BoxSolids(self.ground, self.level.collision, self.instances + tiled)
        ground = self.ground
        if not self.has_ground:
            bottom = Terrain(base_height=self._lowest - _BOTTOM)
            ground = Ground(Environment(terrain=bottom), self.level.rivers)
        return MeshSolids(ground, self.solid_groups, meshes.slope_limit)

    @property
    def has_ground(self) -> bool:
        """By the engine's rules it always has, level and unseen where there is no terrain."""
        return self.level.mesh_collision is None or self.level.environment.terrain is not None

    @property
    def fall_limit(self) -> float:
        return self._lowest - _FALL

    def is_outside(self, x: float, y: float, z: float) -> bool:
        """Whether something there has fallen out of the level."""
        if self.level.mesh_collision is None or y > self.fall_limit:
            return False
        return not self.has_ground or y < self.ground.height(x, z) - HEIGHT

    @cached_property
    def standing(self) -> Standing:
        """By what was modelled, so that every target starts in the same place."""
        return Standing(self._modelled, self.is_outside)

    def unburied(self, point: Point3) -> Point3:
        """On the ground if that is higher, unless a floor under the ground will carry it."""
        x, y, z = point
        ground = self.solids.ground.height(x, z)
        if y < ground and isinstance(self.solids, MeshSolids):
            floor = self.standing.floor_below(x, y + 0.1, z)
            is_below = floor is not None and floor < ground - HEIGHT / 2
            ground = y if is_below or self.ground.openings.holds(x, ground, z) else ground
        return x, max(y, ground), z

    def floor_at(self, x: float, z: float) -> Point3:
        """For a place given with no height: the floor that is nearest to the ground's level."""
        point = x, self.ground.height(x, z), z
        return (self.level.mesh_collision and self.standing.nearest_floor(*point)) or point

    def floor_under_eye(self, eye: Point3) -> Point3 | None:
        """None over the unseen ground beyond the terrain's edge, which most engines lack."""
        feet, terrain = self.standing.below(eye), self.level.environment.terrain
        if feet and terrain and not terrain.bounds.holds(*feet[::2]):
            return None if feet[1] == self.standing.solids.ground.height(*feet[::2]) else feet
        return feet

    @cached_property
    def start(self) -> Start:
        """At the spawn, or else below the camera, or else on a large clear floor."""
        spawn, camera = self.level.spawn, self.level.camera
        wanted = Start((0.0, self.ground.height(0.0, 0.0), 0.0), 0.0)
        if spawn:
            wanted = Start(self.unburied(spawn.position.point), spawn.rotation_y or 0.0)
        if self.level.mesh_collision is None:
            return wanted
        standing, (x, y, z) = self.standing, wanted.position
        has_floor = spawn and standing.floor_below(x, y + HEIGHT / 2, z) is not None
        if has_floor and not standing.wall_at(x, y, z, trusts_rooms=True):
            return wanted
        if spawn and (near := standing.below((x, y + HEIGHT / 2, z), trusts_rooms=True)):
            return Start(near, wanted.heading)
        if camera and (near := self.floor_under_eye(camera.position)):
            return Start(near, camera.rotation_y)
        return Start(*(standing.best_floor(self.solid_groups) or wanted))

    @cached_property
    def _lowest(self) -> float:
        """In whole metres, so that small edits leave it where it is."""
        lows = (group.world_bounds[0][:, 1].min() for group in self.solid_groups)
        return float(np.floor(min(lows, default=0.0)))


def _same_ground(first: Level, second: Level) -> bool:
    return (first.environment, first.rivers) == (second.environment, second.rivers)

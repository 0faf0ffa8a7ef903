"""A level, and what checks and targets work out from it. Each part is built once, when asked."""

from collections.abc import Callable
from functools import cached_property

from bake.gltf import Document
from engine_runtime.level import Assets, Level
from engine_runtime.level.placements import Placements
from engine_runtime.surface import Surface
from engine_runtime.world.ground import Ground
from engine_runtime.world.surfaces import road_surfaces, terrain_surface, water_surfaces
from engine_runtime.world.world import World

from .gltf.surfaces import surfaces_glb
from .models import read_model
from .options import Tools


class Survey:
    def __init__(self, level: Level, assets: Assets, tools: Tools | None = None) -> None:
        self.level, self.assets, self.tools = level, assets, tools or Tools()
        self._models: dict[str, Document] = {}

    def moved(self, level: Level, assets: Assets, models: dict[str, Document]) -> "Survey":
        """The same level under other urls."""
        survey = Survey(level, assets, self.tools)
        survey._models, survey.world = models, self.world
        return survey

    def model(self, url: str) -> Document:
        """A model's glTF, plain and with its images embedded. Copy it before changing it."""
        if url not in self._models:
            self._models[url] = read_model(self.assets, url, self.tools)
        return self._models[url]

    @cached_property
    def world(self) -> World:
        ground = self.of_landscape("ground", lambda: Ground.of(self.level))
        return World(self.level, self.assets, ground)

    @property
    def ground(self) -> Ground:
        return self.world.ground

    @property
    def instances(self) -> Placements:
        return self.world.instances

    @cached_property
    def terrain(self) -> Surface | None:
        return self.of_landscape("terrain", lambda: terrain_surface(self.level.environment))

    @cached_property
    def roads(self) -> list[Surface]:
        return self.of_landscape("roads", lambda: road_surfaces(self.level))

    @cached_property
    def water(self) -> list[Surface]:
        return self.of_landscape("water", lambda: water_surfaces(self.level))

    @cached_property
    def terrain_glb(self) -> bytes:
        """The ground grid at full detail. Like the two below, it is plain, and may be empty."""
        return self._glb("terrain.glb", lambda: [self.terrain] if self.terrain else [])

    @cached_property
    def roads_glb(self) -> bytes:
        return self._glb("roads.glb", lambda: self.roads)

    @cached_property
    def water_glb(self) -> bytes:
        return self._glb("water.glb", lambda: self.water)

    def of_landscape[T](self, name: str, build: Callable[[], T]) -> T:
        """Built again only when the ground, a road or a river has changed."""
        level = self.level
        drawn = tuple(path for path in level.document.paths if path.kind != "scatter")
        rivers = tuple((river, level.name_of(river.id)) for river in level.rivers)
        return self.tools.memo.get(name, (level.environment, rivers, drawn), build)

    def _glb(self, name: str, surfaces: Callable[[], list[Surface]]) -> bytes:
        return self.of_landscape(name, lambda: surfaces_glb(surfaces()))

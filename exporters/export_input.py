"""What checks and targets work from: a level's World, its models as glTF, and the tools."""

from functools import cached_property

from bake.gltf import Document, bounds
from bake.gltf.assets import read_model
from engine_runtime.errors import Problem
from engine_runtime.files import digest_of
from engine_runtime.geometry.placement import model_matrix
from engine_runtime.ground.ground import Ground
from engine_runtime.level import Assets, FolderAssets, LazyAssets, Level
from engine_runtime.level.models import Model
from engine_runtime.records import Floats, Point3
from engine_runtime.world import World

from .models import with_spooled_images
from .options import Tools
from .texture_limit import limited


class ExportInput:
    def __init__(
        self,
        level: Level,
        assets: Assets,
        tools: Tools | None = None,
        texture_limit: int | None = None,
    ) -> None:
        self.level, self.assets, self.tools = level, assets, tools or Tools()
        self.texture_limit = texture_limit  # In pixels.
        self.warnings: list[Problem] = []  # Of what only the writing finds out.
        self.mirrored_sets: set[str] = set()  # By id, once their tiles are gathered.
        self._models: dict[str, Document] = {}

    def moved(self, level: Level, assets: Assets, models: dict[str, Document]) -> "ExportInput":
        """The same level under other urls."""
        given = ExportInput(level, assets, self.tools, self.texture_limit)
        given._models, given.world, given.warnings = models, self.world, self.warnings
        given.mirrored_sets = self.mirrored_sets
        return given

    def model(self, url: str) -> Document:
        """A model's glTF, plain and with its images embedded. Copy it before changing it."""
        if url not in self._models:
            assets, tools = self.assets, self.tools

            def read() -> Document:
                return self.stowed(
                    read_model(assets, url, codecs=tools.codecs, library=tools.library)
                )

            if isinstance(assets, FolderAssets):  # The files beside it may have changed.
                self._models[url] = read()
            else:
                name = "read", url, self.texture_limit
                self._models[url] = tools.build_cache.get(name, digest_of(assets.read(url)), read)
        return self._models[url]

    def corners(self, model: Model) -> tuple[Point3, Point3]:
        """The least and the greatest of its nearest level. Its url must be the final one."""

        def measure() -> tuple[Point3, Point3]:
            low, high = bounds(self.model(model.urls[0]))
            return tuple(low.tolist()), tuple(high.tolist())

        return self.tools.build_cache.get(("bounds", model.urls[0]), None, measure)

    def pivot(self, model: Model) -> Floats:
        """From its GLB's space to a placement's."""
        return model_matrix(model, None if model.target_height is None else self.corners(model))

    def stowed(self, document: Document) -> Document:
        """With its images within the limit, and out of memory."""
        smaller = limited(document, self.texture_limit, self.tools.codecs)
        return with_spooled_images(smaller, self.tools.build_cache.spool)

    @cached_property
    def world(self) -> World:
        level, build_cache = self.level, self.tools.build_cache
        ground = build_cache.get(
            "ground", (level.environment, level.rivers), lambda: Ground.of(level)
        )
        # An empty world passes the surfaces on, and keeps no models or solids alive.
        earlier = build_cache.get("world", None, lambda: World(Level(), LazyAssets()))
        return earlier.updated(level, self.assets, ground)

"""Layered ground for a viewer that has no shader for it: as vertex colours, or a texture a tile."""

from dataclasses import replace

import numpy as np

from engine_runtime.files import digest_of
from engine_runtime.geometry.surface import Surface
from engine_runtime.layers.maps import GroundMaps, srgb_picture
from engine_runtime.level.layers import GroundLayers
from engine_runtime.level.urls import urls_in
from engine_runtime.png import encode_png

from .export_input import ExportInput

_FINEST = 0.125  # A pixel, in metres.
_MOST_PIXELS = 3072  # Across a square terrain.


class GroundTextures:
    def __init__(self, given: ExportInput, maps: GroundMaps, layers: GroundLayers) -> None:
        self._given, self.maps, grid = given, maps, maps.mesh.grid
        self._pixel = max(_FINEST, (grid.width * grid.depth) ** 0.5 / _MOST_PIXELS)
        self._pixel = max(self._pixel, max(grid.width, grid.depth) / (2 * _MOST_PIXELS))
        self._looks = [(it.look, it.size) for it in layers.layers]
        contents = [digest_of(given.world.assets.read(url)) for url in urls_in(layers)]
        terrain = given.level.environment.terrain
        self.inputs = layers, contents, terrain and terrain.material_regions

    @classmethod
    def of(cls, given: ExportInput) -> "GroundTextures | None":
        """The world's level has the urls that its assets know."""
        world = given.world
        if not (world.layering and world.level.ground_layers and world.surfaces.terrain_mesh):
            return None
        maps = GroundMaps(world.layering, world.surfaces.terrain_mesh)
        return cls(given, maps, world.level.ground_layers)

    def coloured(self, whole: Surface) -> Surface:
        grid = self.maps.mesh.grid
        x, z = grid.axes(*self.maps.mesh.whole)
        bands = (self.maps.patch(x, rows) for rows in np.array_split(z, 1 + len(z) // 128))
        return replace(
            whole, colors=np.vstack([*map(self.maps.mean_colours, bands)]).reshape(-1, 3)
        )

    def textured(self, tile: Surface) -> Surface:
        """The middles of its outer pixels lie on its edges, where its neighbours' do too."""
        places = tile.positions[:, ::2]
        low, size = places.min(axis=0), np.ptp(places, axis=0)
        counts = np.ceil(size / self._pixel).astype(int) + 1
        x, z = map(np.linspace, low, low + size, counts)
        patch = self.maps.patch(x[None], z[:, None])

        def bake() -> bytes:
            return encode_png(srgb_picture(self.maps.colours(patch, self._pixel)), quickly=True)

        inputs = self._looks, self._pixel, [digest_of(it.tobytes()) for it in patch]
        return replace(
            tile,
            colors=None,
            uvs=((places - low) / size * (counts - 1) + 0.5) / counts,
            roughness=round(self.maps.roughness(patch), 2),
            texture=self._given.tools.build_cache.get(("ground texture", tile.name), inputs, bake),
        )

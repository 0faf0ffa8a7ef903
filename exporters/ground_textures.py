"""Layered ground for a viewer that has no shader for it: as vertex colours, or a texture a tile."""

import zlib
from dataclasses import replace

import numpy as np

from engine_runtime.colour import hex_to_linear
from engine_runtime.files import digest_of
from engine_runtime.geometry.surface import Surface, Textures
from engine_runtime.layers.maps import GroundMaps, srgb_picture
from engine_runtime.layers.pictures import Pixels, read_picture
from engine_runtime.level import Assets
from engine_runtime.level.layers import GroundLayers, Look
from engine_runtime.level.urls import urls_in
from engine_runtime.png import encode_png

from .export_input import ExportInput

_FINEST = 0.125  # A pixel, in metres.
_PIXELS_AT_ONCE = 65_536  # So that the work stays in the processor's cache.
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
        bands = np.array_split(z[:, None], 1 + counts.prod() // _PIXELS_AT_ONCE)
        patches = [self.maps.patch(x[None], rows) for rows in bands]

        def bake() -> bytes:
            pixels = [srgb_picture(self.maps.colours(it, self._pixel)) for it in patches]
            return encode_png(np.vstack(pixels), quickly=True)

        digests = [zlib.crc32(np.ascontiguousarray(it).data) for own in patches for it in own]
        inputs = self._looks, self._pixel, digests
        return replace(
            tile,
            colors=None,
            uvs=((places - low) / size * (counts - 1) + 0.5) / counts,
            roughness=round(float(np.mean([*map(self.maps.roughness, patches)])), 2),
            textures=Textures(
                self._given.tools.build_cache.get(("ground texture", tile.name), inputs, bake)
            ),
        )


def paved(surface: Surface, look: Look, assets: Assets) -> Surface:
    """A road's surface with its material, which repeats."""
    if not look.color_height:
        return replace(
            surface, base_color=(*hex_to_linear(look.color), 1), roughness=look.roughness
        )
    textures = Textures(_opaque(read_picture(assets, look.color_height.url)), repeats=True)
    if not look.normal_roughness:
        return replace(surface, textures=textures, roughness=look.roughness)
    packed = read_picture(assets, look.normal_roughness.url)
    textures = textures._replace(normal=_opaque(packed), roughness=_opaque(packed[..., [3] * 4]))
    return replace(surface, textures=textures, roughness=1.0)


def _opaque(pixels: Pixels) -> bytes:
    return encode_png(pixels | np.array([0, 0, 0, 255], np.uint8), quickly=True)

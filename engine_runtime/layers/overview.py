"""The layers' mean colours over the whole terrain. An edit redraws only its tiles."""

import numpy as np

from engine_runtime.ground.grid import TILE_CELLS
from engine_runtime.surfaces.parts import Kind
from engine_runtime.surfaces.surfaces import Surfaces

from .maps import GroundMaps, srgb_picture
from .pictures import Pixels
from .weights import Layering, pixel_middles

SIDE = 512


class Overview:
    def __init__(self) -> None:
        self.pixels: Pixels = np.zeros((SIDE, SIDE, 4), np.uint8)
        self._basis: object = None
        self._stamps: set[str] = set()

    def update(self, layering: Layering, surfaces: Surfaces) -> None:
        if not (mesh := surfaces.terrain_mesh):
            return
        masks = (mask for it in layering.layers for mask in (it.image, it.paint) if mask)
        basis = layering.layers, [layering.picture(it.url).tobytes() for it in masks]
        drawn, self._basis = self._stamps if basis == self._basis else set(), basis
        maps, grid, tiles = GroundMaps(layering, mesh), mesh.grid, surfaces.of_kind(Kind.TERRAIN)
        x, z = pixel_middles(grid.bounds, SIDE, SIDE)
        middles = (np.arange(SIDE) + 0.5) / SIDE
        for key in (key for key in tiles if surfaces.stamp(key) not in drawn):
            columns, rows = (
                np.flatnonzero(middles * count // TILE_CELLS == number)
                for count, number in zip((grid.columns, grid.rows), key.tile, strict=True)
            )
            if len(columns) and len(rows):
                colours = maps.mean_colours(maps.patch(x[:, columns], z[rows]))
                self.pixels[np.ix_(rows, columns)] = srgb_picture(colours)
        self._stamps = set(map(surfaces.stamp, tiles))

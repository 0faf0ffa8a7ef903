"""The regions as pictures, for a shader. After an edit, only the blocks it touches are drawn."""

from itertools import product

import numpy as np

from engine_runtime.level.environment import Bounds

from .maps import in_threes
from .pictures import Pixels, as_bytes
from .weights import Layering, mask_size, pixel_middles

_BLOCK = 256


class RegionPictures:
    """The first channel is how much all regions cover. Each layer in `named` has another."""

    def __init__(self) -> None:
        self.named: list[int] = []
        self._blocks: dict[tuple[int, int], object] = {}  # What each was drawn from.
        self._channels: Pixels = np.zeros((0, 0, 0), np.uint8)
        self._layout: object = None

    @property
    def pictures(self) -> list[Pixels]:
        return in_threes(self._channels)

    def update(self, layering: Layering) -> bool:
        """Whether they have changed."""
        terrain = layering.ground.environment.terrain
        bounds = terrain.bounds if terrain else Bounds(w=1, d=1)
        self.named = sorted(set(layering.named.tolist()) - {0})
        columns, rows = mask_size(bounds.w, bounds.d) if len(layering.named) else (0, 0)
        layout = bounds, columns, [(n, layering.layers[n - 1].id) for n in self.named]
        if has_changed := layout != self._layout:
            count = bool(columns) + len(self.named)
            self._channels, self._blocks = np.zeros((count, rows, columns), np.uint8), {}
        self._layout, (all_x, all_z) = layout, pixel_middles(bounds, columns, rows)
        for top, left in product(range(0, rows, _BLOCK), range(0, columns, _BLOCK)):
            x, z = all_x[:, left : left + _BLOCK], all_z[top : top + _BLOCK]
            regions = layering.ground.palette.regions_in(x.min(), z.min(), x.max(), z.max())
            if regions != self._blocks.get((top, left), []):
                weights = np.zeros((1 + len(layering.layers), z.size, x.size), np.float32)
                layering.paint_regions(weights, x, z)
                block = as_bytes(np.array([weights.sum(axis=0), *weights[self.named]]))
                self._channels[:, top : top + _BLOCK, left : left + _BLOCK] = block
                self._blocks[top, left], has_changed = regions, True
        return has_changed

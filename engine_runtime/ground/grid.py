"""The terrain mesh's grid: its cell counts, and where its vertices and triangles lie."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine_runtime.errors import InputError
from engine_runtime.javascript import round_half_up
from engine_runtime.level.environment import LARGE_GRID, Bounds, Terrain
from engine_runtime.records import Floats, Point2

VERTEX_CEILING = 1_000_000  # The engine's, for a density given as a cell size.
TILE_CELLS = 128
_DEFAULT_SEGMENTS = 96


@dataclass(frozen=True)
class Grid:
    width: float
    depth: float
    columns: int  # Cells along x.
    rows: int
    center: Point2 = (0.0, 0.0)

    @classmethod
    def of(cls, terrain: Terrain) -> Self:
        bounds, segments, size = terrain.bounds, terrain.segments, terrain.cell_size
        if size is None:
            given = _DEFAULT_SEGMENTS if segments is None else segments
            counts = given if isinstance(given, tuple) else (given, given)
            columns, rows = (max(1, math.floor(count)) for count in counts)
            return cls(bounds.w, bounds.d, columns, rows, bounds.middle)
        if segments is not None:
            raise InputError("cellSize", "Segments are given as well", "Remove one of them", "both")
        if not math.isfinite(size) or size <= 0:
            cure = "Write a length above zero"
            raise InputError("cellSize", f"The cell size is {size:g}", cure, "cellSize")
        grid = cls.with_cells_of(bounds, size)
        if grid.vertices > VERTEX_CEILING:
            cause = (
                f"Cells of {size:g} m make {grid.vertices:,} vertices, "
                f"and the limit is {VERTEX_CEILING:,}"
            )
            cure = f"Use a cell size of {smallest_cell(bounds):g} m or more"
            raise InputError("cellSize", cause, cure, "ceiling")
        return grid

    @classmethod
    def with_cells_of(cls, bounds: Bounds, size: float) -> Self:
        counts = (round_half_up(min(extent / size, 2.0**53)) for extent in (bounds.w, bounds.d))
        columns, rows = (max(1, int(count)) for count in counts)
        return cls(bounds.w, bounds.d, columns, rows, bounds.middle)

    @property
    def vertices(self) -> int:
        return (self.columns + 1) * (self.rows + 1)

    @property
    def is_large(self) -> bool:
        return self.vertices > LARGE_GRID

    @property
    def triangles(self) -> int:
        return 2 * self.columns * self.rows

    @property
    def cell(self) -> tuple[float, float]:
        return self.width / self.columns, self.depth / self.rows

    @property
    def box(self) -> tuple[float, float, float, float]:
        """The least x and z, then the greatest."""
        return self.bounds.box

    @property
    def bounds(self) -> Bounds:
        return Bounds(w=self.width, d=self.depth, center=self.center if any(self.center) else None)

    def nodes_at(self, x: Floats, z: Floats) -> tuple[Floats, Floats]:
        """The column and the row, with their fractions. Beyond the edge, the edge's."""
        u, v = (x - self.center[0]) / self.width + 0.5, (z - self.center[1]) / self.depth + 0.5
        return np.clip(u, 0, 1) * self.columns, np.clip(v, 0, 1) * self.rows

    def axes(self, columns: range, rows: range) -> tuple[Floats, Floats]:
        """The x of these vertex columns as a row, and the z of these rows as a column."""
        x = (np.arange(columns.start, columns.stop) / self.columns - 0.5) * self.width
        z = (np.arange(rows.start, rows.stop) / self.rows - 0.5) * self.depth
        return x[None, :] + self.center[0], z[:, None] + self.center[1]


@lru_cache(maxsize=8)
def smallest_cell(bounds: Bounds, most: int = VERTEX_CEILING) -> float:
    """The smallest cell size that gives no more vertices than that, in whole millimetres."""
    low, high = math.sqrt(bounds.w * bounds.d / most) / 2, max(bounds.w, bounds.d, 1)
    for _ in range(64):
        middle = (low + high) / 2
        if Grid.with_cells_of(bounds, middle).vertices <= most:
            high = middle
        else:
            low = middle
    return math.ceil(high * 1000) / 1000


@lru_cache(maxsize=6)
def cell_triangles(columns: int, rows: int) -> NDArray[np.int32]:
    """Facing up, with every diagonal from a cell's (i + 1, j) corner to its (i, j + 1)."""
    stride = columns + 1
    corner = np.arange(rows, dtype=np.int32)[:, None] * stride + np.arange(columns, dtype=np.int32)
    steps = np.array([0, stride, 1, 1, stride, stride + 1], dtype=np.int32)
    triangles = (corner[..., None] + steps).reshape(-1, 3).astype(np.int32, copy=False)
    triangles.flags.writeable = False  # It is shared.
    return triangles


def on_triangles(heights: Floats, u: Floats, v: Floats) -> Floats:
    """The height of those triangles over `heights[v, u]`, between the nodes."""
    i = np.clip(np.floor(u), 0, heights.shape[1] - 2).astype(np.intp)
    j = np.clip(np.floor(v), 0, len(heights) - 2).astype(np.intp)
    p, q, right, below = u - i, v - j, heights[j, i + 1], heights[j + 1, i]
    first, last = heights[j, i], heights[j + 1, i + 1]
    near = first + (right - first) * p + (below - first) * q
    return np.where(p + q <= 1, near, last + (below - last) * (1 - p) + (right - last) * (1 - q))

"""The terrain mesh: the ground's heights and colours on its grid, rebuilt window by window."""

import numpy as np

from engine_runtime.colour import srgb_to_linear
from engine_runtime.geometry.blending import length, mix, sat
from engine_runtime.geometry.sampling import sampled
from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.batches import in_batches
from engine_runtime.ground.grid import TILE_CELLS, Grid, cell_triangles, on_triangles
from engine_runtime.ground.ground import Ground
from engine_runtime.ground.noise import mottle
from engine_runtime.level.environment import Terrain
from engine_runtime.records import Floats

LAYERS = "layers"  # The look of the terrain.
_LINEAR = srgb_to_linear(np.arange(256) / 255)
_ROWS_AT_ONCE = 128


class TerrainMesh:
    """Windows are ranges of vertex columns and rows."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.whole = range(grid.columns + 1), range(grid.rows + 1)
        # With a rim of one cell, since a vertex's colour and normal need its neighbours.
        self._heights = np.zeros((grid.rows + 3, grid.columns + 3))
        self._bare = np.zeros_like(self._heights)  # Without the roads' lift.
        self._colours = np.zeros((grid.rows + 1, grid.columns + 1, 3), dtype=np.float32)
        # The tiles of a large one are built when they are first read, from the latest `ground`.
        self._is_stale = np.zeros(
            (-(-grid.rows // TILE_CELLS), -(-grid.columns // TILE_CELLS)), bool
        )
        self.ground: Ground | None = None

    def rebuild(self, ground: Ground, columns: range, rows: range) -> None:
        self.ground = ground
        if self.grid.is_large:
            across, down = (
                slice(max(0, it[0] - 2) // TILE_CELLS, (it[-1] + 1) // TILE_CELLS + 1)
                for it in (columns, rows)
            )
            self._is_stale[down, across] = True
        else:
            self._build(ground, columns, rows)

    def _catch_up(self, columns: range, rows: range) -> None:
        if self.ground and self.grid.is_large:
            left, right, top, bottom = (
                min(max(node, 0), cells - 1) // TILE_CELLS
                for span, cells in ((columns, self.grid.columns), (rows, self.grid.rows))
                for node in (span[0], max(span[0], span[-1] - 1))
            )
            for row, column in np.argwhere(
                self._is_stale[top : bottom + 1, left : right + 1]
            ).tolist():
                self._is_stale[top + row, left + column] = False
                self._build(self.ground, *tile_window(self.grid, (left + column, top + row)))

    def _build(self, ground: Ground, columns: range, rows: range) -> None:
        padded = (range(span.start - 1, span.stop + 1) for span in (columns, rows))
        x, z = self.grid.axes(*padded)
        bare = self.padded_bare(columns, rows)[:] = ground.heights_under_roads(x, z)
        self._padded(columns, rows)[:] = bare + in_batches(ground.stages.lift, x, z)
        for top in rows[::_ROWS_AT_ONCE]:
            band = range(top, min(top + _ROWS_AT_ONCE, rows.stop))
            x, z = self.grid.axes(columns, band)
            heights, steepness = self.heights(columns, band), length(*self._gradient(columns, band))
            self.colours(columns, band)[:] = _vertex_colours(ground, x, z, heights, steepness)

    def heights(self, columns: range, rows: range) -> Floats:
        self._catch_up(columns, rows)
        return self._padded(columns, rows)[1:-1, 1:-1]

    def heights_at(self, x: Floats, z: Floats) -> Floats:
        """On the triangles. Beyond the edge, the edge's."""
        u, v = self.grid.nodes_at(x, z)
        if u.size:
            self._catch_up(*(range(int(it.min()), int(it.max()) + 2) for it in (u, v)))
        return on_triangles(self._heights[1:-1, 1:-1], u, v)

    def between_nodes(self, x: Floats, z: Floats) -> Floats:
        """The height, normal and colour on a last axis, for a row of x and a column of z."""
        u, v = self.grid.nodes_at(x, z)
        columns, rows = (range(int(it.min()), int(np.ceil(it.max())) + 1) for it in (u, v))
        normals = normals_from_gradient(*self._gradient(columns, rows))
        nodes = np.dstack([self.heights(columns, rows), normals, self.colours(columns, rows)])
        u, v = (u - columns.start + 0.5) / len(columns), (v - rows.start + 0.5) / len(rows)
        return sampled(nodes.astype(np.float32), u, v, repeats=False)

    def colours(self, columns: range, rows: range) -> np.typing.NDArray[np.float32]:
        self._catch_up(columns, rows)
        return self._colours[rows.start : rows.stop, columns.start : columns.stop]

    def surface(self, name: str, columns: range, rows: range) -> Surface:
        x, z = np.broadcast_arrays(*self.grid.axes(columns, rows))
        u, v = np.meshgrid(np.divide(columns, self.grid.columns), np.divide(rows, self.grid.rows))
        return Surface(
            name,
            np.stack([x, self.heights(columns, rows), z], axis=-1).reshape(-1, 3),
            cell_triangles(len(columns) - 1, len(rows) - 1),
            colors=self.colours(columns, rows).reshape(-1, 3).astype(np.float64),
            normals=normals_from_gradient(*self._gradient(columns, rows)).reshape(-1, 3),
            uvs=np.stack([u, v], axis=-1).reshape(-1, 2),
            look=LAYERS,
        )

    def is_paved(self, columns: range, rows: range) -> np.typing.NDArray[np.bool_]:
        return self.heights(columns, rows) != self.padded_bare(columns, rows)[1:-1, 1:-1]

    def padded_bare(self, columns: range, rows: range) -> Floats:
        """The heights without the roads' lift, and those of one more vertex all round."""
        self._catch_up(columns, rows)
        return self._bare[rows.start : rows.stop + 2, columns.start : columns.stop + 2]

    def _padded(self, columns: range, rows: range) -> Floats:
        return self._heights[rows.start : rows.stop + 2, columns.start : columns.stop + 2]

    def _gradient(self, columns: range, rows: range) -> tuple[Floats, Floats]:
        self._catch_up(columns, rows)
        return central_gradient(self._padded(columns, rows), self.grid.cell)


def tile_window(grid: Grid, tile: tuple[int, ...]) -> tuple[range, range]:
    """Neighbours share the vertices on their border."""
    columns, rows = (
        range(number * TILE_CELLS, min((number + 1) * TILE_CELLS, cells) + 1)
        for number, cells in zip(tile, (grid.columns, grid.rows), strict=True)
    )
    return columns, rows


def central_gradient(padded: Floats, cell: tuple[float, float]) -> tuple[Floats, Floats]:
    """Along x and z, for all but the rim of a grid of heights."""
    along_x = (padded[1:-1, 2:] - padded[1:-1, :-2]) / (2 * cell[0])
    return along_x, (padded[2:, 1:-1] - padded[:-2, 1:-1]) / (2 * cell[1])


def normals_from_gradient(along_x: Floats, along_z: Floats) -> Floats:
    upright = 1 / np.sqrt(along_x * along_x + along_z * along_z + 1)
    return np.stack([-along_x * upright, upright, -along_z * upright], axis=-1)


def _vertex_colours(
    ground: Ground, x: Floats, z: Floats, heights: Floats, steepness: Floats
) -> Floats:
    terrain = ground.environment.terrain or Terrain()
    palette = np.moveaxis(ground.palette(x, z), (2, 3), (0, 1))
    swing = 1.2 * terrain.height
    if 2 * swing > 1e-6:
        altitude = sat((heights - (terrain.base_height - swing)) / (2 * swing))
    else:
        altitude = np.full_like(heights, 0.5)
    colours = mix(_LINEAR[palette[0]], _LINEAR[palette[1]], altitude)
    if terrain.water_level is not None:
        wet = heights <= terrain.water_level
        colours[:, wet] += (_LINEAR[palette[2][:, wet]] - colours[:, wet]) * 0.65
    colours *= 1 + 0.28 * (mottle(x, z) - 0.5)
    shade = 0.5 * steepness / (steepness + 1)
    grey = 0.299 * colours[0] + 0.587 * colours[1] + 0.114 * colours[2]
    return np.moveaxis(mix(colours, grey, shade / 2) * (1 - 0.4 * shade), 0, -1)

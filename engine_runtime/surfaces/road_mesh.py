"""Drawn roads, cut out of a finer copy of the terrain's own triangles.

Every triangle lies within one of the terrain's and above it at each corner, so the ground cannot
show through. The work is done in square patches that stand alone.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine_runtime.colour import hex_to_linear
from engine_runtime.geometry.polyline import subdivided
from engine_runtime.geometry.polyline_set import Hits, PolylineSet
from engine_runtime.geometry.surface import Surface
from engine_runtime.ground.batches import flat
from engine_runtime.ground.grid import Grid, cell_triangles, on_triangles
from engine_runtime.ground.ground import Ground
from engine_runtime.ground.openings import Openings
from engine_runtime.records import Floats

from .ribbons import dashes, straight_ribbons
from .road_bands import FIRST_DISTANCE, ROUGHNESS, Band, bands_of, place_columns, welded
from .road_fields import strip_distances, strip_places
from .strips import Strip
from .terrain_mesh import TerrainMesh, central_gradient, normals_from_gradient

type PatchKey = tuple[int, int]

PATCH_CELLS = 48
_LEAST_ELEVATION = 0.02


@dataclass(frozen=True)
class FineGrid:
    """The terrain's grid with each cell cut up. Without terrain it has no end."""

    coarse: Grid
    parts: tuple[int, int]
    is_bounded: bool

    @classmethod
    def under(cls, strips: Sequence[Strip], ground: Ground) -> "FineGrid":
        narrowest = min((strip.half - strip.kerb for strip in strips), default=2)
        size = 1.34 if narrowest >= 1.3 else 0.67 if narrowest >= 0.65 else 0.34
        terrain = ground.environment.terrain
        grid = Grid.of(terrain) if terrain else Grid(2, 2, 1, 1)
        across, down = (math.ceil(extent / size) for extent in grid.cell)
        return cls(grid, (across, down), terrain is not None)

    @property
    def fine(self) -> Grid:
        grid, (across, down) = self.coarse, self.parts
        return replace(grid, columns=grid.columns * across, rows=grid.rows * down)

    @property
    def margin(self) -> float:
        """The furthest that a triangle's corners are apart."""
        return math.hypot(*self.fine.cell) + 1e-3

    def nodes(self, x: Floats, z: Floats) -> tuple[Floats, Floats]:
        fine = self.fine
        x, z = x - fine.center[0], z - fine.center[1]
        return (x / fine.width + 0.5) * fine.columns, (z / fine.depth + 0.5) * fine.rows

    def box(self, key: PatchKey) -> tuple[float, float, float, float]:
        x, z = self.fine.axes(*(range(it * PATCH_CELLS, (it + 1) * PATCH_CELLS + 1) for it in key))
        return x[0, 0], z[0, 0], x[0, -1], z[-1, 0]

    def holds(self, key: PatchKey) -> bool:
        inside = (0 <= index * PATCH_CELLS < self._end(axis) for axis, index in enumerate(key))
        return not self.is_bounded or all(inside)

    def window(self, key: PatchKey) -> tuple[range, range]:
        columns, rows = (
            range(index * PATCH_CELLS, 1 + min((index + 1) * PATCH_CELLS, self._end(axis)))
            for axis, index in enumerate(key)
        )
        return columns, rows

    def keys(self, rectangles: Floats) -> set[PatchKey]:
        """The patches that rectangles of (left, top, right, bottom) touch."""
        corners = self.nodes(*rectangles[:, :2].T) + self.nodes(*rectangles[:, 2:].T)
        spans = np.floor(np.stack(corners, axis=1) / PATCH_CELLS)
        if self.is_bounded:
            spans[:, :2] = np.maximum(spans[:, :2], 0)
            spans[:, 2:] = np.minimum(
                spans[:, 2:], [(self._end(a) - 1) // PATCH_CELLS for a in (0, 1)]
            )
        return {
            (column, row)
            for left, top, right, bottom in set(map(tuple, spans.astype(int).tolist()))
            for column in range(left, right + 1)
            for row in range(top, bottom + 1)
        }

    def _end(self, axis: int) -> int:
        return (self.fine.columns, self.fine.rows)[axis] if self.is_bounded else 2**62


@dataclass(frozen=True)
class RoadPatch:
    surfaces: list[Surface]  # One for each look.
    heights: Floats  # Of the asphalt, at the patch's nodes.


class RoadMesher:
    """Given the `terrain` mesh of the same ground, it takes heights from there to save time."""

    def __init__(
        self, strips: Sequence[Strip], ground: Ground, terrain: TerrainMesh | None = None
    ) -> None:
        self.strips, self._ground, self._terrain = strips, ground, terrain
        self.lattice = FineGrid.under(strips, ground)
        self._holes = Openings(ground.environment.holes)
        reaches = [strip.furthest + self.lattice.margin for strip in strips]
        self._lines = PolylineSet([strip.line.points for strip in strips], reaches)

    def keys(self) -> set[PatchKey]:
        """Every patch that a strip may cross."""
        boxes = [np.empty((0, 4))]
        for strip in self.strips:
            points, reach = subdivided(strip.line.points, 8), strip.furthest + 4
            boxes.append(np.hstack([points - reach, points + reach]))
        return self.lattice.keys(np.concatenate(boxes))

    def strips_in(self, rectangles: Iterable[Sequence[float]]) -> set[int]:
        """Those that may cross any of these (left, top, right, bottom)."""
        lines = self._lines
        return {i for box in rectangles for i in lines.line[lines.overlapping(*box)].tolist()}

    def patch(self, key: PatchKey) -> RoadPatch | None:
        if not self.lattice.holds(key):  # It is left from a larger terrain.
            return None
        columns, rows = self.lattice.window(key)
        padded = [range(span.start - 1, span.stop + 1) for span in (columns, rows)]
        x, z = self.lattice.fine.axes(*padded)
        hits = self._lines.hits(*(points := flat(x, z)))
        if not len(hits.point):
            return None
        lines = np.flatnonzero(np.bincount(hits.line)).tolist()
        strips = [self.strips[line] for line in lines]
        fields = self._fields(lines, hits, *points).reshape(z.size, x.size, -1)

        if self._terrain and self.lattice.parts == (1, 1):
            bare = self._terrain.padded_bare(columns, rows)
        else:
            bare = self._ground.heights_under_roads(x, z)
        is_near = fields[..., : len(strips)] < [it.reach + self.lattice.margin for it in strips]
        lift = (is_near * [strip.lift for strip in strips]).max(axis=2)
        rise = (is_near * [max(s.elevation, _LEAST_ELEVATION) for s in strips]).max(axis=2)
        drawn = self._drawn_ground(columns, rows)
        heights = np.maximum((bare + lift)[1:-1, 1:-1], drawn) + rise[1:-1, 1:-1]
        normals = normals_from_gradient(*central_gradient(bare, self.lattice.fine.cell))
        position = np.broadcast_arrays(x[:, 1:-1], heights, z[1:-1])
        nodes = np.dstack([*position, normals, fields[1:-1, 1:-1]]).reshape(heights.size, -1)

        triangles = cell_triangles(len(columns) - 1, len(rows) - 1)
        distances = nodes[:, FIRST_DISTANCE : FIRST_DISTANCE + len(strips)]
        is_paved = np.any(distances <= [s.reach for s in strips], axis=1)
        first, second, third = (is_paved[column] for column in triangles.T)
        if not len(corners := nodes[triangles[first | second | third]]):
            return None
        for index, strip in enumerate(strips):
            if strip.loop and any(strip.looks):  # No triangle may span the place where it closes.
                along = corners[..., place_columns(strips, index).start]
                along -= np.rint((along - along[:, :1]) / strip.loop) * strip.loop
        by_look: dict[str, list[Band]] = {}
        for band in bands_of(corners, strips):
            by_look.setdefault(band.look, []).append(band)
        made = (welded(f"Roads {key[0]} {key[1]}", bands) for bands in by_look.values())
        surfaces = [it for it in map(self._holes.cut, made) if len(it.triangles)]
        return RoadPatch(surfaces, heights) if surfaces else None

    def _fields(self, lines: list[int], hits: Hits, x: Floats, z: Floats) -> Floats:
        """For each point, the columns that follow its position and its normal."""
        distances, places = [], []
        for line in lines:
            strip, first = self.strips[line], int(np.searchsorted(self._lines.line, line))
            own = hits.take(np.flatnonzero(hits.line == line)) if len(lines) > 1 else hits
            distances.append(strip_distances(strip, own, first, x, z, self._lines.reaches[line]))
            if any(strip.looks):
                places.append(strip_places(strip, own, first, x, z))
        return np.column_stack([*distances, *places])

    def markings(self, index: int, patches: dict[PatchKey, RoadPatch]) -> Surface | None:
        """A strip's centre line, which stops at junctions."""
        strip = self.strips[index]
        pieces = (
            dashes(strip.line.points, 3.2, 4.0) if strip.marking_colour else np.empty((0, 2, 2))
        )
        probes = pieces[:, :1] + np.diff(pieces, axis=1) * np.linspace(0, 1, 3)[:, None]
        hits = self._lines.hits(*probes.reshape(-1, 2).T)
        clear = np.array([other.half + 0.25 if other.kerb else -1 for other in self.strips])
        crossed = hits.point[(hits.line != index) & (hits.distance <= clear[hits.line])] // 3
        corners, triangles = straight_ribbons(
            np.delete(pieces, crossed, axis=0), max(0.25, 0.07 * strip.half), parts=4
        )
        x, z = corners.T
        positions = np.stack([x, self._asphalt(x, z, patches) + 0.05, z], axis=1)
        triangles = triangles[np.isfinite(positions[triangles, 1]).all(axis=1)]
        used, renumbered = np.unique(triangles, return_inverse=True)
        if not len(used):
            return None
        whole = Surface(
            f"Markings {index}",
            positions[used],
            renumbered.astype(np.int32),
            colors=np.tile(hex_to_linear(strip.marking_colour), (len(used), 1)),
            normals=np.tile((0.0, 1.0, 0.0), (len(used), 1)),
            roughness=ROUGHNESS,
        )
        return left if len((left := self._holes.cut(whole)).triangles) else None

    def _asphalt(self, x: Floats, z: Floats, patches: dict[PatchKey, RoadPatch]) -> Floats:
        """NaN where none is drawn."""
        (column, u), (row, v) = (np.divmod(at, PATCH_CELLS) for at in self.lattice.nodes(x, z))
        keys, own = np.unique_inverse(column + 1j * row)
        sheets = np.full((len(keys), PATCH_CELLS + 1, PATCH_CELLS + 1), np.nan)
        for sheet, key in zip(sheets, keys.tolist(), strict=True):
            if patch := patches.get((int(key.real), int(key.imag))):
                sheet[: len(patch.heights), : patch.heights.shape[1]] = patch.heights
        return on_triangles(sheets.reshape(-1, PATCH_CELLS + 1), u, v + own * (PATCH_CELLS + 1))

    def _drawn_ground(self, columns: range, rows: range) -> Floats:
        """The height of the terrain's triangles at these nodes of the lattice."""
        if not self.lattice.is_bounded:
            return np.array(-np.inf)
        across, down = self.lattice.parts
        left, top = columns.start // across, rows.start // down
        corners = range(left, -(-columns[-1] // across) + 1), range(top, -(-rows[-1] // down) + 1)
        if self._terrain:
            heights = self._terrain.heights(*corners)
        else:
            heights = self._ground.heights(*self.lattice.coarse.axes(*corners))
        u, v = np.subtract(columns, left * across) / across, np.subtract(rows, top * down) / down
        return on_triangles(heights, u[None, :], v[:, None])

"""Fits boxes to one mesh in one shape, as finely as a number of boxes allows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from engine_runtime.collision.mesh_file import TriangleMesh
from engine_runtime.collision.patch import face_normals
from engine_runtime.collision.solids import CROUCHED_HEIGHT, HEIGHT
from engine_runtime.records import Floats

from .cover import Leeway, cover
from .grid import CELL, LEVEL, SHEET, Axis, FittingGrid, Outline, outlines
from .hollows import insides
from .ladders import guards
from .lumps import is_lump
from .raster import Pieces, TooFine, cut
from .spans import COLUMN, MM, Flags, Ints, Spans
from .steep import beside_ramps, ledges
from .turned import jambs, pared

MOST_BOXES = 6000

_MOST_CELLS = 600_000
_MOST_PIECES = 1_000_000
_BATCH = 150_000  # Triangles. A mesh with more gets an even grid.
_COARSER = 1.5
_WIDEST_PARED = 0.25
_LUMP_CELLS, _WIDEST_LUMP = 10, 15.0  # Across a lump; and in metres.
_COARSEST_LUMP = 0.35
_ABOVE_TOP = 20  # Millimetres.
_LARGEST = 1e5


@dataclass(frozen=True)
class Rules:
    slope_limit: float  # In degrees.
    step_height: float
    jump_height: float
    most_boxes: int = MOST_BOXES
    keeps_rooms: bool = False  # A closed shape is hollow, whichever way its faces look.
    pares: bool = True

    @property
    def least_up(self) -> float:
        """Of a floor's normal."""
        return math.cos(math.radians(self.slope_limit)) - 1e-4


@dataclass(frozen=True, eq=False)
class Fit:
    corners: Floats  # (boxes, 6): the least and the greatest.
    cell: float = CELL
    has_filled_room: bool = False  # It took a closed shape that one could stand in for solid.
    has_crawlway: bool = False  # It filled a space that one could have crouched in.
    has_high_steps: bool = False  # A slope that could be walked no longer can.


def fit_mesh(mesh: TriangleMesh, basis: Floats, rules: Rules) -> Fit:
    """The boxes are square to the world's axes, round the mesh as `basis` turns and scales it."""
    points = mesh.positions @ basis.T
    low, high = points.min(axis=0), points.max(axis=0)
    size, winding = float((high - low).max()), -1 if np.linalg.det(basis) < 0 else 1

    def batches() -> Iterator[Floats]:
        for start in range(0, len(mesh), _BATCH):
            corners = points[mesh.triangles[start : start + _BATCH, ::winding]]
            yield corners[face_normals(corners).any(axis=1)]

    finest, width = CELL, float((high - low)[::2].max())
    along_x, along_z = (Outline.slanted(low[axis], high[axis]) for axis in (0, 2))
    if len(mesh) <= _BATCH and size <= _LARGEST:
        corners = next(batches())
        if _LUMP_CELLS * CELL < width <= _WIDEST_LUMP and is_lump(corners, rules.least_up):
            finest = min(width / _LUMP_CELLS, _COARSEST_LUMP)
            # Every cell that it touches is solid, which adds half a cell on each side.
            points[:, ::2] += ((low + high) / 2 - points)[:, ::2] * finest / width
        else:
            along_x, along_z = outlines(corners)
    cell = finest
    while size <= _LARGEST and (cell == finest or cell < width):
        x, z = Axis.of(along_x, low[0], high[0], cell), Axis.of(along_z, low[2], high[2], cell)
        grid = FittingGrid(x, z, low[1] - 10 * (1 + cell), cell)
        try:
            if len(grid) <= _MOST_CELLS:
                pieces = cut(batches(), grid, _MOST_PIECES + 4 * len(mesh))
                ends = None
                if rules.pares and cell <= max(finest, _WIDEST_PARED):
                    ends = cut(map(jambs, batches()), grid, _MOST_PIECES).spans
                fit = _fit_pieces(pieces, grid, rules, ends)
                fit = replace(fit, corners=_within(fit.corners, low, high))
                if CELL < cell == finest:
                    return Fit(fit.corners)
                return _guarded(fit, pieces, grid, rules) if rules.pares and cell == CELL else fit
        except TooFine as excess:
            cell *= max(math.sqrt(excess.times) / _COARSER, 1)
        cell *= _COARSER
    return Fit(_within(np.append(low, high)[None], low, high), size)


def _fit_pieces(pieces: Pieces, grid: FittingGrid, rules: Rules, wall_ends: Spans | None) -> Fit:
    """Turned walls are pared only if their ends are given."""
    if not len(pieces.ends):
        return Fit(np.empty((0, 6)))
    ups = np.abs(pieces.normals[:, 1])
    is_floor = ups >= rules.least_up
    floors, slopes = pieces.where(is_floor), pieces.where(~is_floor & (ups > 0.02))
    filled = insides(pieces.spans, floors, grid, keeps_rooms=rules.keeps_rooms)
    solid, has_room = pieces.spans | filled, bool((filled.lengths >= HEIGHT * MM - 2).any())
    has_crawlway = _has_crawlway(solid, floors, grid)
    solid = _without_low_gaps(solid)
    is_steep = slopes.normals_at(solid.ends).any(axis=1)
    is_steep &= ~floors.normals_at(solid.ends).any(axis=1)
    is_steep &= ~beside_ramps(solid, is_steep, floors, grid, round(rules.step_height * MM))
    rise = round((max(rules.jump_height, rules.step_height) + 0.2) * MM)
    solid = _without_low_gaps(solid | ledges(solid, is_steep, grid, rise))
    if wall_ends is not None:
        least = round(rules.step_height * MM)
        solid = _without_low_gaps(pared(solid, pieces, wall_ends, grid, least))

    normals = np.abs(floors.normals_at(solid.ends))
    grades = normals[:, ::2] / normals[:, 1:2].clip(0.01)
    solid, leeway = _with_leeway(solid, grades.sum(axis=1), normals[:, 1] > 0, grid, rules)
    i, j = np.divmod(solid.cells, len(grid.z))
    climbs = grades * np.column_stack([grid.x.widths[i], grid.z.widths[j]])
    shares = (climbs * MM / (leeway.below_top + leeway.above_top)[:, None]).clip(max=1)
    if (for_slopes := shares.prod(axis=1).sum()) > rules.most_boxes:
        raise TooFine(for_slopes / rules.most_boxes)
    corners = cover(solid, leeway, grid, rules.most_boxes)
    return Fit(corners, grid.cell, has_room, has_crawlway, bool(climbs.max() > rules.step_height))


def _guarded(fit: Fit, pieces: Pieces, grid: FittingGrid, rules: Rules) -> Fit:
    """Only level tops can be rungs. The steps of a slope are meant to be climbed."""
    levels = pieces.ends[np.abs(pieces.normals[:, 1]) > LEVEL] % COLUMN
    is_level = np.isin(((fit.corners[:, 4] - grid.base) * MM).round(), levels)
    added, _ = guards(fit.corners[is_level], rules.step_height, rules.jump_height)
    return replace(fit, corners=np.vstack([fit.corners, added]))


def _without_low_gaps(solid: Spans) -> Spans:
    """The engine's walker cannot duck, so what is lower than it is as good as solid."""
    return Spans.joining(solid.starts, solid.ends, within=round(HEIGHT * MM) - 2)


def _has_crawlway(solid: Spans, floors: Pieces, grid: FittingGrid) -> bool:
    gaps = Spans(solid.ends[:-1], solid.starts[1:])
    gaps = gaps.where((gaps.lengths >= CROUCHED_HEIGHT * MM) & (gaps.lengths < HEIGHT * MM - 2))
    i, j = np.divmod(gaps.cells[floors.normals_at(gaps.starts)[:, 1] > 0], len(grid.z))
    return bool(grid.x.widths[i] @ grid.z.widths[j] > 0.5)


def _with_leeway(
    solid: Spans, grades: Floats, is_floor: Flags, grid: FittingGrid, rules: Rules
) -> tuple[Spans, Leeway]:
    """Sloping sheets are also made thick enough for their steps to touch."""
    coarseness = grid.cell / CELL
    # A body stands on the highest step under it, so steps are put below the slope.
    highest = max(rules.step_height - 0.05, 0.01) - grades * grid.cell
    risers = np.minimum(np.minimum(0.6 * grades, 0.2) * coarseness, highest)
    below_top = np.where(is_floor, risers.clip(min(0.03, rules.step_height)), 0.15 * coarseness)
    if grid.cell <= CELL:
        # A crease, or the inside of a spiral, rises by more than its faces say.
        step = round(rules.step_height * MM)
        spare = (step - _ABOVE_TOP - 1 - _rises(solid, grid, step)).clip(0)
        below_top = np.minimum(below_top, spare / MM)
    thick = np.where(risers > 0.03, risers + grades * grid.cell, 0)
    starts = np.minimum(solid.starts, solid.ends - (thick * MM).astype(np.int64))
    headroom = starts - np.append(-COLUMN, solid.ends[:-1]) - round(HEIGHT * MM)
    below_bottom = np.where(is_floor, np.maximum(0.12, risers), 0.12) * MM
    return Spans(starts, solid.ends), Leeway(
        above_top=_ABOVE_TOP,
        below_top=(below_top * MM).astype(np.int64),
        above_bottom=round(300 * coarseness),
        below_bottom=np.minimum(below_bottom.astype(np.int64), headroom).clip(0),
    )


def _rises(solid: Spans, grid: FittingGrid, step: int) -> Ints:
    """From each top, the highest step up to a cell round it that could be taken."""
    rises = np.zeros(len(solid), np.int64)
    for i, j in product((-1, 0, 1), repeat=2):
        level = solid.ends + (i * len(grid.z) + j) * COLUMN
        rise = solid.ends[np.searchsorted(solid.ends, level + step, "right") - 1] - level
        rises = np.maximum(rises, rise * (rise <= step))
    return rises


def _within(corners: Floats, low: Floats, high: Floats) -> Floats:
    """Cut to the mesh's bounds, and as thick as a sheet. A floor keeps its top."""
    least, greatest = corners[:, :3].clip(low, high), corners[:, 3:].clip(low, high)
    lacking = (SHEET - (greatest - least)).clip(0)
    return np.hstack([least - lacking * (0.5, 1, 0.5), greatest + lacking * (0.5, 0, 0.5)])

"""The sculpt that makes up the difference between the wanted ground and the engine's."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from engine_runtime.ground.batches import in_batches
from engine_runtime.ground.grid import Grid, smallest_cell
from engine_runtime.ground.heights import Stages, sculpt_offsets
from engine_runtime.level.environment import Environment, Sculpt, SculptBounds, Terrain
from engine_runtime.records import Floats
from engine_runtime.surfaces.changes import (
    EVERYWHERE,
    Rect,
    dragged,
    ground_changes,
    marked_rect,
    windows,
)

from .plan import GroundPlan

_BLOCK = 32  # A sculpt's bounds move in steps of this many cells, so they seldom move.


def sculpt_grid(terrain: Terrain, cell_size: float) -> Grid:
    if not cell_size:
        return Grid.of(terrain)
    return Grid.with_cells_of(terrain.bounds, max(cell_size, smallest_cell(terrain.bounds)))


def wanted_stages(terrain: Terrain | None, relief: Sculpt | None) -> Stages:
    """The rules, with the designer's own ground under the pads and profiles."""
    if relief is None:
        return Stages(Environment(terrain=terrain))
    natural = Stages(Environment(terrain=terrain and replace(terrain, flatten=()))).natural
    return Stages(
        Environment(terrain=terrain),
        lambda x, z: natural(x, z) + sculpt_offsets(relief, x, z).ravel(),
    )


def footprint(sculpt: Sculpt | None) -> Rect | None:
    return next(iter(marked_rect(sculpt, sculpt.grid != 0)), None) if sculpt else None


def cropped(grid: Grid, offsets: Floats) -> Sculpt | None:
    """Offsets at every node of a grid as a sculpt, without most of the zeros round them."""
    used, spans = offsets != 0, []
    for axis, count in enumerate((grid.columns, grid.rows)):
        nodes = np.flatnonzero(used.any(axis=axis))
        if not len(nodes):
            return None
        first, last = (nodes[0] - 1) // _BLOCK * _BLOCK, (nodes[-1] // _BLOCK + 1) * _BLOCK
        spans.append(range(max(0, first), min(count, last) + 1))
    columns, rows = spans
    x, z = (axis.ravel().tolist() for axis in grid.axes(columns, rows))
    return Sculpt(
        bounds=SculptBounds(min_x=x[0], min_z=z[0], max_x=x[-1], max_z=z[-1]),
        cell_size=min(grid.cell),
        cols=len(x) - 1,
        rows=len(z) - 1,
        offsets=offsets[rows.start : rows.stop, columns.start : columns.stop].flatten(),
    )


class Sculptor:
    """Remembers its last offsets, and works out again only those that an edit can change."""

    def __init__(self) -> None:
        self._basis: tuple[Grid, Sculpt | None, Sculpt | None] | None = None
        self._terrains = (Environment(), Environment())
        self._offsets = np.zeros((0, 0))
        self._sculpt: Sculpt | None = None
        self._owed: dict[Rect, None] = {}  # What a drag has put off.

    def sculpt(
        self, plan: GroundPlan, wanted: Terrain, engine: Terrain, *, is_dragging: bool = False
    ) -> Sculpt | None:
        grid = sculpt_grid(wanted, plan.sculpt_cell_size)
        basis, terrains = (grid, plan.relief, plan.sculpt), (_bare(wanted), _bare(engine))
        if basis == self._basis:
            pairs = zip(self._terrains, terrains, strict=True)
            stale = [rect for pair in pairs for rect in ground_changes(*pair).heights]
            before = (self._terrains[0].terrain or wanted).path_profiles
            if is_dragging and (near := dragged(before, wanted.path_profiles)):
                self._owed, stale = self._owed | dict.fromkeys(stale), near
            elif not is_dragging:
                self._owed, stale = {}, [*stale, *self._owed]
        else:
            self._offsets = np.zeros((grid.rows + 1, grid.columns + 1))
            is_whole = plan.relief or plan.sculpt
            stale = [EVERYWHERE] if is_whole else ground_changes(*terrains).heights
            if plan.relief and not (plan.sculpt or plan.sculpt_cell_size):
                stale = self._start_from(plan.relief, grid, terrains)
        if stale or basis != self._basis:
            self._basis = None  # In case the work is interrupted.
            self._fill(plan, grid, stale, wanted_stages(wanted, plan.relief), Stages(terrains[1]))
        self._basis, self._terrains = basis, terrains
        return self._sculpt

    def _start_from(
        self, relief: Sculpt, grid: Grid, terrains: tuple[Environment, ...]
    ) -> list[Rect]:
        """Away from pads and roads the sculpt is the relief. Gives where they are."""
        axes = grid.axes(range(grid.columns + 1), range(grid.rows + 1))
        self._offsets = in_batches(
            lambda x, z: sculpt_offsets(relief, x, z).ravel().round(3) + 0, *axes
        )
        terrain = terrains[0].terrain
        plain = Environment(terrain=terrain and replace(terrain, flatten=(), path_profiles=()))
        return [rect for it in terrains for rect in ground_changes(plain, it).heights]

    def _fill(
        self, plan: GroundPlan, grid: Grid, stale: list[Rect], wanted: Stages, engine: Stages
    ) -> None:
        for columns, rows in windows(grid, stale):
            x, z = grid.axes(columns, rows)
            missing = in_batches(wanted.carved, x, z) - in_batches(engine.carved, x, z)
            if plan.sculpt:
                missing += sculpt_offsets(plan.sculpt, x, z)
            self._offsets[rows.start : rows.stop, columns.start : columns.stop] = (
                missing.round(3) + 0
            )
        sculpt = cropped(grid, self._offsets)
        cells = sculpt.cols * sculpt.rows if sculpt and not grid.is_large else 0
        self._sculpt = sculpt and replace(sculpt, surfaces=_unpainted(cells))


def _bare(terrain: Terrain) -> Environment:
    """Without what only colours it."""
    shape = replace(terrain, material="grass", colors=None, biome_bands=(), material_regions=())
    return Environment(terrain=replace(shape, water_level=None))


@lru_cache(maxsize=1)
def _unpainted(cells: int) -> tuple[None, ...]:
    return (None,) * cells

"""Ground within jgengine's limits: centred on the origin, and of at most a million vertices."""

from dataclasses import replace

from engine_runtime.ground.batches import in_batches
from engine_runtime.ground.grid import VERTEX_CEILING, Grid, smallest_cell
from engine_runtime.ground.heights import sculpt_offsets
from engine_runtime.level.environment import Bounds, Environment, Sculpt, Terrain


def as_the_engine_takes_it(environment: Environment) -> Environment:
    """The same object if it takes it as it is."""
    if not (terrain := environment.terrain):
        return environment
    sculpt, smaller = environment.sculpt, _terrain(terrain)
    if smaller is terrain:
        return environment
    is_fine = sculpt and sculpt.grid.size > VERTEX_CEILING and not any(sculpt.surfaces)
    return replace(
        environment, terrain=smaller, sculpt=_resampled(sculpt) if sculpt and is_fine else sculpt
    )


def _terrain(terrain: Terrain) -> Terrain:
    grid, (x, z) = Grid.of(terrain), terrain.bounds.middle
    if grid.vertices <= VERTEX_CEILING and not terrain.bounds.center:
        return terrain
    bounds = Bounds(w=grid.width + 2 * abs(x), d=grid.depth + 2 * abs(z))
    coarse = Grid.with_cells_of(bounds, max(*grid.cell, smallest_cell(bounds)))
    return replace(terrain, bounds=bounds, cell_size=None, segments=(coarse.columns, coarse.rows))


def _resampled(sculpt: Sculpt) -> Sculpt:
    (width, depth), box = sculpt.spans, sculpt.bounds
    bounds = Bounds(w=width, d=depth, center=(box.min_x + width / 2, box.min_z + depth / 2))
    grid = Grid.with_cells_of(bounds, smallest_cell(bounds))
    axes = grid.axes(range(grid.columns + 1), range(grid.rows + 1))
    offsets = in_batches(lambda x, z: sculpt_offsets(sculpt, x, z).ravel(), *axes).round(3) + 0.0
    return Sculpt(
        bounds=box,
        cell_size=min(grid.cell),
        cols=grid.columns,
        rows=grid.rows,
        offsets=offsets.ravel(),
    )

"""How much ground a level may describe, so that no file can hold the machine for ever."""

import math
from collections.abc import Iterator, Sized
from dataclasses import fields
from typing import Any

import numpy as np

from engine_runtime.errors import InputError
from engine_runtime.ground.grid import Grid, smallest_cell
from engine_runtime.ground.palette import reach_of
from engine_runtime.ground.profiles import section
from engine_runtime.level.environment import MAX_GRID_NODES, Line, Road, Terrain
from engine_runtime.level.level import Level
from engine_runtime.level.paving import Bore, Deck
from engine_runtime.records import Record

MAX_NUMBER = 1e7
MAX_SIDE = 100_000.0
MAX_OCTAVES = 24
MAX_FEATURES = 20_000
MAX_POINTS = 500_000
MAX_CUT_POINTS = 10_000
MAX_CORNER = 300.0
MAX_LENGTH = 2_000_000.0  # Of all lines together.
MAX_PAVED_AREA = 4_000_000.0
MAX_SEGMENT_VISITS = 400_000_000  # Vertices within reach of a segment, over all segments.


def check_ground(level: Level) -> None:
    """Raise InputError, placed within the environment, for ground that is beyond the limits."""
    environment = level.environment
    terrain = environment.terrain or Terrain()
    try:
        grid = check_terrain(terrain)
    except InputError as error:
        raise InputError(f"terrain.{error.place}", error.cause, error.cure, error.code) from None

    lists = terrain.flatten, terrain.path_profiles, terrain.material_regions, terrain.biome_bands
    spans: list[Deck | Bore] = [*environment.decks, *environment.bores]
    others = environment.clearings, environment.roads, environment.holes, spans, level.rivers
    count = sum(map(len, (*lists, *others)))
    cut: list[Sized] = [
        *(it.line.points for it in environment.holes),
        *(it.points for it in environment.bores),
    ]
    _at_most(sum(len(points) for points in cut), MAX_CUT_POINTS, "points on holes and tunnels")
    _at_most(count, MAX_FEATURES, "roads, regions, pads, bands and clearings")
    if (largest := max(_magnitudes((environment, *level.rivers)))) > MAX_NUMBER:
        cure = f"Keep positions and sizes within {MAX_NUMBER:,.0f} m"
        raise InputError("", f"The ground has the number {largest:g}", cure)

    paved = [*map(_paved, environment.roads)] + [
        (Line.of([(point.x, point.z) for point in path.points]), (path.width or 4) / 2)
        for path in level.document.paths
        if path.kind != "scatter"
    ]
    lines = [
        *paved,
        *((item.line, section(item).reach) for item in terrain.path_profiles),
        *((item.line, reach_of(item)) for item in terrain.material_regions),
        *((Line.of([pad.center] * 2), pad.radius + pad.ring) for pad in terrain.flatten),
        *((Line.of([(c.x, c.z)] * 2), c.radius) for c in environment.clearings),
        *((Line.of([(x, z) for x, _, z in it.points]), it.width / 2) for it in spans),
        *((it.line, it.width / 2) for it in level.rivers if it.form),
    ]
    _at_most(sum(len(line.points) for line, _ in lines), MAX_POINTS, "points on lines")
    _at_most(sum(line.along[-1] for line, _ in lines), MAX_LENGTH, "metres of line")
    area = sum((line.along[-1] + 2 * abs(half)) * (2 * abs(half) + 4) for line, half in paved)
    _at_most(area, MAX_PAVED_AREA, "square metres of drawn road")
    whole = grid.width * grid.depth
    covers = (
        np.minimum((np.diff(line.along) + 2 * r) * 2 * r, whole) for line, r in lines if r > 0
    )
    visits = sum(cover.sum() for cover in covers) / whole * grid.vertices
    _at_most(visits, MAX_SEGMENT_VISITS, "terrain vertices along its roads")


def check_terrain(terrain: Terrain) -> Grid:
    if not all(0.01 <= side <= MAX_SIDE for side in (terrain.bounds.w, terrain.bounds.d)):
        cause = f"The terrain is {terrain.bounds.w:g} by {terrain.bounds.d:g} m"
        raise InputError("bounds", cause, f"Make each side from 0.01 to {MAX_SIDE:,.0f} m")
    if terrain.octaves > MAX_OCTAVES:
        cure = f"Use at most {MAX_OCTAVES}"
        raise InputError("octaves", f"The noise has {terrain.octaves:g} octaves", cure)
    grid = Grid.of(terrain)
    if grid.vertices > MAX_GRID_NODES:
        cause = f"The terrain has over {MAX_GRID_NODES:,} vertices"
        raise InputError(
            "segments",
            cause,
            f"Use cells of {smallest_cell(terrain.bounds, MAX_GRID_NODES):g} m or more",
        )
    return grid


def _paved(road: Road) -> tuple[Line, float]:
    aside = road.sidewalk.width if road.sidewalk else 0
    if not (paving := road.paving):
        return road.line, road.width / 2 + aside
    rounding = max((2 * math.dist(it.center, it.first) for it in paving.corners), default=0)
    _at_most(rounding / 2, MAX_CORNER, "metres in the radius of a junction")
    widest = max(road.width, paving.width, *paving.widths)
    return max(Line.of(paving.path), road.line, key=lambda it: it.along[-1]), widest / 2 + aside


def _at_most(found: float, limit: float, what: str) -> None:
    if not found <= limit:
        cause = f"The ground has {found:,.0f} {what}, and the limit is {limit:,.0f}"
        raise InputError("", cause, "Remove some, make them smaller, or split the level")


def _magnitudes(value: Any) -> Iterator[float]:
    if isinstance(value, Record):
        for item in fields(value):
            if item.name not in ("seed", "surfaces", "detail"):
                yield from _magnitudes(getattr(value, item.name))
    elif isinstance(value, tuple) and value and isinstance(value[0], Record):
        for item in value:
            yield from _magnitudes(item)
    elif isinstance(value, float | tuple | np.ndarray):
        yield float(max(np.max(value, initial=0), -np.min(value, initial=0)))

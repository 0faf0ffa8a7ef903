"""Authored terrain settings, regions, pads and clearings as the engine's records."""

from dataclasses import fields, replace
from typing import Any

from engine_runtime.geometry.splines import as_tuples
from engine_runtime.ground.grid import VERTEX_CEILING, Grid
from engine_runtime.level.environment import (
    BiomeBand,
    Bounds,
    CircleRegion,
    Clearing,
    FlattenPad,
    PolylineRegion,
    RectRegion,
    Region,
    Terrain,
)

from .decompile import area_from, flattened, is_close, source_of, terrain_settings
from .plan import LINE_TOLERANCE, Area, TerrainSettings, ground_lines

type AreaRecord = Region | FlattenPad | Clearing


def compile_terrain(settings: TerrainSettings) -> Terrain | None:
    if not settings.use_terrain:
        return None
    terrain = _terrain(settings)
    if (source := source_of(settings.source).terrain) is None:
        return terrain
    imported = _terrain(terrain_settings(source))
    untouched = {
        item.name: getattr(source, item.name)
        for item in fields(Terrain)
        if is_close(getattr(terrain, item.name), getattr(imported, item.name))
        and (item.name != "seed" or terrain.seed == imported.seed)
    }
    return replace(terrain, **untouched)


def compile_area(area: Area) -> list[AreaRecord]:
    """Several for a curve with several splines."""
    source = source_of(area.settings.source)
    original = source.area or source.pad or source.clearing
    if original is None:
        return _records(area)
    x, y, z = area.position
    position = x, y if area.settings.use_height else 0.0, z
    if is_close(
        replace(area, position=position, splines=flattened(area.splines)), area_from(source)
    ):
        return [original]
    return [replace(record, extra=original.extra) for record in _records(area)]


def _terrain(settings: TerrainSettings) -> Terrain:
    by_size, counts = settings.density == "CELL_SIZE", (settings.segments_x, settings.segments_y)
    center = settings.center_x, 0.0 - settings.center_y
    bounds = Bounds(w=settings.width, d=settings.depth, center=center if any(center) else None)
    if by_size and min(settings.cell_size, bounds.w, bounds.d) > 0:
        grid = Grid.with_cells_of(bounds, settings.cell_size)
        if grid.vertices > VERTEX_CEILING:  # The engine's rules refuse so many for a cell size.
            by_size, counts = False, (grid.columns, grid.rows)
    return Terrain(
        bounds=bounds,
        cell_size=settings.cell_size if by_size else None,
        segments=None if by_size else counts[0] if counts[0] == counts[1] else counts,
        height=settings.height,
        base_height=settings.base_height,
        seed=settings.seed or None,
        frequency=settings.frequency,
        octaves=settings.octaves,
        ridged=settings.ridged,
        water_level=settings.water_level if settings.use_water else None,
        material=settings.material,
        colors=settings.colors,
        biome_bands=tuple(
            BiomeBand(
                z=0.0 - band.position,
                fade=band.fade,
                material=band.material,
                colors=band.colors,
                extra=getattr(source_of(band.source).band, "extra", {}),
            )
            for band in settings.bands
        ),
    )


def _records(area: Area) -> list[AreaRecord]:
    settings, (x, y, z), radius = area.settings, area.position, max(area.half_extents)
    falloff = settings.falloff if settings.use_falloff else None
    if area.role == "clearing":
        feather = radius / 2 if falloff is None else falloff
        return [Clearing(x=x, z=z, radius=radius, feather=feather)]
    if area.role == "pad":
        height = y if settings.use_height else None
        return [FlattenPad(center=(x, z), radius=radius, height=height, falloff=falloff)]

    shapes: list[Region]
    falloff = 0.0 if settings.is_hole else falloff
    if settings.shape == "CIRCLE":
        shapes = [CircleRegion(center=(x, z), radius=radius)]
    elif settings.shape == "RECT":
        turn = 0.0 - area.yaw
        shapes = [RectRegion(center=(x, z), half_extents=area.half_extents, rotation_y=turn)]
    else:
        shapes = [
            PolylineRegion(points=as_tuples(line[:, ::2]), width=settings.width)
            for line in ground_lines(area.splines, LINE_TOLERANCE)
        ]
    style: dict[str, Any] = {"material": settings.material, "colors": settings.colors}
    return [
        replace(shape, falloff=falloff, ground_layer=settings.ground_layer, **style)
        for shape in shapes
    ]

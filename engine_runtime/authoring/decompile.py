"""The engine's records as a designer's settings.

Settings cannot hold all that JSON can: absent keys, unknown keys, every digit. So each keeps its
`source`, and gives that back for as long as the designer has not changed it.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any

import numpy as np

from engine_runtime.geometry.splines import Spline, as_tuples, poly_spline
from engine_runtime.ground.grid import Grid
from engine_runtime.ground.ground import Ground
from engine_runtime.ground.palette import falloff_of, style_colours
from engine_runtime.ground.profiles import section
from engine_runtime.level import Level
from engine_runtime.level.environment import (
    BiomeBand,
    CircleRegion,
    Clearing,
    FlattenPad,
    GradedHeight,
    PathProfile,
    PolylineRegion,
    RectRegion,
    Region,
    River,
    Road,
    Terrain,
)
from engine_runtime.records import Point2, Record, decode, encode
from engine_runtime.records.text import parse_json

from .plan import Area, AreaSettings, Course, GroundPlan, PlannedBand, RoadSettings, TerrainSettings

_BESIDE_THE_POINT: tuple[str, ...] = ("extra", "id", "order", "source", "max_grade", "tolerance")
_BESIDE_THE_POINT += ("corner_radius", "sidewalk_texture_size", "tunnel_height")


class EngineRecords(Record):
    profile: PathProfile | None = None
    road: Road | None = None
    area: Region | None = None
    pad: FlattenPad | None = None
    clearing: Clearing | None = None
    band: BiomeBand | None = None
    terrain: Terrain | None = None

    @property
    def text(self) -> str:
        return json.dumps(encode(self), separators=(",", ":"))


@lru_cache(maxsize=1024)
def source_of(text: str) -> EngineRecords:
    return decode(EngineRecords, parse_json(text)) if text else EngineRecords()


def is_close(first: Any, second: Any) -> bool:
    """Equal but for what Blender's 32-bit floats lose."""
    if isinstance(first, Record) and type(first) is type(second):
        names = (item.name for item in fields(first) if item.name not in _BESIDE_THE_POINT)
        return all(is_close(getattr(first, name), getattr(second, name)) for name in names)
    if isinstance(first, tuple) and isinstance(second, tuple):
        return first == second or (len(first) == len(second) and all(map(is_close, first, second)))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-6, abs_tol=2e-6)
    return bool(first.lower() == second.lower() if isinstance(first, str) else first == second)


def imported_plan(level: Level) -> GroundPlan:
    """For a level from elsewhere. Its objects are put on the ground, where they can be seen."""
    environment, ground = level.environment, Ground(level.environment)

    def draped(splines: tuple[Spline, ...]) -> tuple[Spline, ...]:
        lines = [np.array(spline.points) for spline in splines]
        for line in lines:
            line[:, 1] = ground.heights(line[:, 0], line[:, 2]).round(3)
        return tuple(
            replace(s, points=as_tuples(line)) for s, line in zip(splines, lines, strict=True)
        )

    areas = []
    for area in _areas(level):
        x, y, z = area.position
        is_placed = area.settings.use_height or area.settings.shape == "LINE"
        position = x, y if is_placed else round(ground.height(x, z), 3), z
        areas.append(replace(area, position=position, splines=draped(area.splines)))
    courses = [replace(course, splines=draped(course.splines)) for course in _courses(level)]
    return GroundPlan(
        terrain=environment.terrain and without_features(environment.terrain),
        sculpt=environment.sculpt,
        soft_shore=environment.soft_shore,
        areas=tuple(areas),
        courses=(*courses, *(_water_course(river, n) for n, river in enumerate(level.rivers, 1))),
        unknown=environment.extra,
    )


def flattened(splines: tuple[Spline, ...]) -> tuple[Spline, ...]:
    """Without their heights, which no source has."""
    return tuple(replace(s, points=tuple((x, 0.0, z) for x, _, z in s.points)) for s in splines)


def _courses(level: Level) -> Iterator[Course]:
    """A road and a profile along the same points become one curve, where their order allows."""
    terrain, waiting = level.environment.terrain, list(level.environment.roads)
    profiles = terrain.path_profiles if terrain else ()
    sources = []
    for profile in profiles:
        paths = [road.path for road in waiting]
        if profile.width > 0 and profile.points in paths:
            *before, road = waiting[: paths.index(profile.points) + 1]
            del waiting[: len(before) + 1]
            sources += [
                *(EngineRecords(road=item) for item in before),
                EngineRecords(profile=profile, road=road),
            ]
        else:
            sources.append(EngineRecords(profile=profile))
    for order, source in enumerate(sources + [EngineRecords(road=road) for road in waiting]):
        course = imported_course(source.text)
        settings = replace(course.settings, order=order, source=source.text)
        yield replace(course, id=f"{course.id}-{order + 1}", settings=settings)


def _areas(level: Level) -> Iterator[Area]:
    terrain = level.environment.terrain or Terrain()
    for order, hole in enumerate(level.environment.holes):
        area = area_from(EngineRecords(area=hole))
        yield replace(area, id=f"hole-{order + 1}", settings=replace(area.settings, is_hole=True))
    for sources in (
        [EngineRecords(pad=pad) for pad in terrain.flatten],
        [EngineRecords(area=region) for region in terrain.material_regions],
        [EngineRecords(clearing=clearing) for clearing in level.environment.clearings],
    ):
        for order, source in enumerate(sources):
            area = area_from(source)
            settings = replace(area.settings, order=order, source=source.text)
            yield replace(area, id=f"{area.role}-{order + 1}", settings=settings)


@lru_cache(maxsize=256)
def imported_course(text: str) -> Course:
    source = source_of(text)
    profile, road = source.profile, source.road
    settings: dict[str, Any] = {"use_carve": bool(profile), "use_surface": bool(road)}
    points: Sequence[Point2] = ()
    if profile:
        shape, points = section(profile), profile.points
        settings |= {
            "bed_width" if road else "width": max(0.0, profile.width),
            "shoulder": shape.shoulder,
            "depth": shape.depth,
            "wall_height": shape.wall,
            "wall_threshold": shape.threshold,
            "wall_taper": shape.taper,
        }
        for name, limit in (("max_cut", shape.max_cut), ("max_fill", shape.max_fill)):
            settings |= {f"use_{name}": True, name: limit} if math.isfinite(limit) else {}
        if isinstance(profile.height, GradedHeight):
            ends = {"start_height": shape.start, "end_height": shape.end}
            settings |= {"height_mode": "GRADE", "use_ground_ends": False} | ends
        elif not math.isnan(shape.start):
            settings |= {"height_mode": "FIXED", "level": shape.start}
    if road:
        points = road.path
        settings |= {
            "width": max(0.0, road.width),
            "color": road.color,
            "elevation": road.elevation,
            "use_markings": road.markings,
            "marking_color": road.marking_color,
            "use_sidewalk": bool(road.sidewalk),
        }
        if walk := road.sidewalk:
            settings |= {"sidewalk_width": max(0.0, walk.width), "sidewalk_color": walk.color}
    made = RoadSettings(use_river_bridges=False, **settings)
    return Course(id="road" if road else "profile", settings=made, splines=_level_line(points))


def area_from(source: EngineRecords) -> Area:
    if disc := source.clearing:
        settings = AreaSettings(use_falloff=True, falloff=max(0.0, disc.feather))
        area = Area(id="", role="clearing", settings=settings)
        return _placed(area, (disc.x, disc.z), (disc.radius, disc.radius))
    if pad := source.pad:
        settings = AreaSettings(
            use_falloff=pad.falloff is not None,
            falloff=max(0.0, pad.ring),
            use_height=pad.height is not None,
        )
        area = Area(id="", role="pad", settings=settings)
        return _placed(area, pad.center, (pad.radius, pad.radius), pad.height or 0.0)

    region = source.area or CircleRegion(center=(0, 0), radius=1)
    settings = AreaSettings(
        use_falloff=region.falloff is not None, falloff=falloff_of(region), **_style(region)
    )
    area = Area(id="", role="region", settings=settings)
    if isinstance(region, PolylineRegion):
        settings = replace(settings, shape="LINE", width=max(0.0, region.width))
        return replace(area, settings=settings, splines=_level_line(region.points))
    if isinstance(region, RectRegion):
        yaw = math.remainder(-region.rotation_y, math.tau)
        area = replace(area, settings=replace(settings, shape="RECT"), yaw=yaw)
        return _placed(area, region.center, region.half_extents)
    return _placed(area, region.center, (region.radius, region.radius))


def terrain_settings(terrain: Terrain | None) -> TerrainSettings:
    if terrain is None:
        return TerrainSettings(use_terrain=False)
    grid = Grid.of(terrain)
    return TerrainSettings(
        width=grid.width,
        depth=grid.depth,
        center_x=grid.center[0],
        center_y=0.0 - grid.center[1],
        density="SEGMENTS" if terrain.cell_size is None else "CELL_SIZE",
        cell_size=terrain.cell_size or max(grid.cell),
        segments_x=grid.columns,
        segments_y=grid.rows,
        height=terrain.height,
        base_height=terrain.base_height,
        seed="" if terrain.seed is None else str(terrain.seed),
        frequency=terrain.frequency,
        octaves=max(0.0, terrain.octaves),
        ridged=terrain.ridged,
        use_water=terrain.water_level is not None,
        water_level=terrain.water_level or 0.0,
        bands=tuple(
            PlannedBand(
                position=0.0 - item.z,
                fade=item.fade,
                source=EngineRecords(band=item).text,
                **_style(item),
            )
            for item in terrain.biome_bands
        ),
        source=EngineRecords(terrain=without_features(terrain)).text,
        **_style(terrain),
    )


def without_features(terrain: Terrain) -> Terrain:
    return replace(terrain, flatten=(), path_profiles=(), material_regions=())


def _water_course(river: River, number: int) -> Course:
    settings = RoadSettings(
        width=river.width, height_mode="CURVE", use_carve=False, use_surface=False, use_water=True
    )
    settings = replace(settings, use_lake=river.form == "lake")
    return Course(id=f"water-{number}", settings=settings, splines=(poly_spline(river.points),))


def _level_line(points: Sequence[Point2]) -> tuple[Spline, ...]:
    line = [(round(x, 3), 0.0, round(z, 3)) for x, z in points]
    return (poly_spline(line),) if points else ()


def _placed(area: Area, centre: Point2, extents: Point2, height: float = 0.0) -> Area:
    size = max(0.0, extents[0]), max(0.0, extents[1])
    return replace(area, position=(centre[0], height, centre[1]), half_extents=size)


def _style(style: Terrain | BiomeBand | Region) -> dict[str, Any]:
    settings: dict[str, Any] = {"material": style.material}
    for name, colour in zip(("low", "high", "waterline"), style_colours(style), strict=True):
        settings |= {name: colour, f"use_{name}": getattr(style.colors, name, None) is not None}
    return settings

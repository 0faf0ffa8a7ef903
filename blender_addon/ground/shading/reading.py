"""The scene's layers as records, with the materials and the images behind their urls."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import bpy

from blender_addon.core.finite import check_group
from blender_addon.core.ids import slug
from blender_addon.core.space import Space, tidy
from engine_runtime.errors import InputError, Problem
from engine_runtime.level.environment import Bounds, Environment, Terrain
from engine_runtime.level.layers import Between, GroundLayer, Look, Overlay, Patches

from .tiles import Tile, tile_of

PANEL = "Ground Layers"


@dataclass
class Shading:
    layers: tuple[GroundLayer, ...] = ()
    tiles: dict[str, Tile] = field(default_factory=dict)  # By url, as are the masks.
    masks: dict[str, int] = field(default_factory=dict)  # The session_uid of each image.
    problems: list[Problem] = field(default_factory=list)

    def look(
        self, scene: bpy.types.Scene, place: str, material: bpy.types.Material, size: float
    ) -> Look:
        tile = tile_of(scene, material, size)
        self.tiles |= dict.fromkeys(tile.urls, tile)
        for cause, cure in tile.faults:
            self.warn(place, f"{cause}, so it shows a plain colour", cure)
        return tile.look

    def warn(self, place: str, cause: str, cure: str) -> None:
        self.problems.append(Problem("warning", place, cause, cure))


def read_layers(scene: bpy.types.Scene, terrain: Terrain | None, shading: Shading) -> None:
    for settings in scene.fieldwalk_layers.layers if terrain else ():
        try:
            check_group(settings, settings.name)
        except InputError as error:
            shading.problems.append(Problem.of(error, place=_place(settings)))
            continue
        if terrain and settings.enabled:
            shading.layers += (_layer(scene, settings, terrain, shading),)


def road_materials(environment: Environment) -> dict[str, tuple[bpy.types.Material, float]]:
    """Those that roads are drawn with, by name, each with the size of one repeat."""
    sizes: dict[str | None, float] = {it.surface: it.layout.size for it in environment.decks}
    for paving in filter(None, (road.paving for road in environment.roads)):
        sizes |= dict.fromkeys((paving.kerb, paving.sidewalk), paving.sidewalk_size)
        sizes[paving.surface] = paving.layout.size
    used = (it for it in bpy.data.materials if it.name_full in sizes) if sizes else ()
    return {it.name_full: (it, sizes[it.name_full]) for it in used}


def _place(settings: Any) -> str:
    return f'Ground layer "{settings.name}"'


def _layer(
    scene: bpy.types.Scene, settings: Any, terrain: Terrain, shading: Shading
) -> GroundLayer:
    space = Space.of(scene)
    size, look = max(0.001, space.metres(settings.size)), Look()
    if settings.material:
        look = shading.look(scene, _place(settings), settings.material, size)
    else:
        cause = "It has no material, so it shows a plain colour"
        shading.warn(_place(settings), cause, f"Choose one, under {PANEL}")
    is_grass = terrain.material == "grass" and not (terrain.colors or terrain.biome_bands)
    layer = GroundLayer(
        id=settings.id or slug(settings.name),
        look=look,
        size=size,
        surface=settings.surface,
        everywhere=settings.everywhere and (is_grass or not settings.gives_way),
        image=_overlay(settings, "image", terrain.bounds, shading),
        paint=_overlay(settings, "paint", paint_bounds(settings), shading),
    )
    if settings.use_slope:
        low, high, fade = map(tidy, (settings.min_slope, settings.max_slope, settings.slope_fade))
        slope = Between(
            low=low or None, high=high if high < math.pi / 2 - 1e-4 else None, fade=fade
        )
        layer = replace(layer, slope=slope)
    if settings.use_min_height or settings.use_max_height:
        height = Between(
            low=space.metres(settings.min_height) if settings.use_min_height else None,
            high=space.metres(settings.max_height) if settings.use_max_height else None,
            fade=space.metres(settings.height_fade),
        )
        layer = replace(layer, height=height)
    if any(map(_is_shut, (layer.slope, layer.height))) or (
        layer.slope and (layer.slope.low or 0) > 1.57
    ):
        cause = "Its slope or its height mask is open nowhere"
        shading.warn(
            _place(settings), cause, "Put the lower value first. Scripts give slopes in radians"
        )
    if settings.use_noise:
        patch = max(0.001, space.metres(settings.noise_size))
        layer = replace(layer, noise=Patches(size=patch, share=tidy(settings.noise_share)))
    return layer


def _is_shut(span: Between | None) -> bool:
    return bool(span and span.low is not None and span.high is not None and span.low > span.high)


def paint_bounds(settings: Any) -> Bounds:
    (width, depth), (x, z) = settings.paint_extent, map(tidy, settings.paint_center)
    return Bounds(w=width, d=depth, center=(x, z) if x or z else None)


def _overlay(settings: Any, name: str, bounds: Bounds, shading: Shading) -> Overlay | None:
    if not (image := getattr(settings, name)):
        return None
    if not image.size[0]:
        cause = f'Its mask "{image.name}" is missing or damaged, and is left out'
        shading.warn(_place(settings), cause, "Find the file, or choose another")
        return None
    shading.masks[url := f"ground/{slug(settings.id or settings.name)}-{name}.png"] = (
        image.session_uid
    )
    width, depth = (tidy(max(side, 1)) for side in (bounds.w, bounds.d))
    return Overlay(url=url, width=width, depth=depth, center=bounds.center)

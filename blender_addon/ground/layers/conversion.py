"""The scene's layers into a Level and back, and those that New Level starts with."""

import math
from dataclasses import replace
from functools import cache, partial

import bpy

from blender_addon.core.display.images import packed_image
from blender_addon.core.reading import Reading
from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import by_session_uid
from blender_addon.ground.current import current_landscape
from blender_addon.ground.preview import show_ground_colours
from blender_addon.ground.properties.layers import LayerProperties, layers_of
from blender_addon.ground.shading.pixels import values_of
from blender_addon.ground.shading.reading import PANEL, Shading, read_layers, road_materials
from blender_addon.models.conversion.reading import catalog_of
from engine_runtime.authoring.plan import Area, Course, GroundPlan
from engine_runtime.errors import InputError, Problem
from engine_runtime.layers.pictures import as_bytes
from engine_runtime.level.layers import GroundLayer, GroundLayers
from engine_runtime.png import encode_png

from .materials import imported_material
from .operators import add_layer, add_starter

_FEATURE = "groundLayers"
_LARGEST_MASK = 4096
_ROCK_FROM = math.radians(21)


def start(scene: bpy.types.Scene) -> None:
    """Grass, with rock on the slopes."""
    if scene.fieldwalk_terrain.use_terrain and not layers_of(scene).layers:
        add_starter(scene, "grass").gives_way = True
        rock = add_starter(scene, "rock")
        rock.use_slope, rock.min_slope = True, _ROCK_FROM
    if (viewport := bpy.context.space_data) and viewport.type == "VIEW_3D":
        show_ground_colours(scene, viewport.shading)


def read(reading: Reading) -> None:
    shading = Shading()
    read_layers(reading.scene, reading.level.environment.terrain, shading)
    road_looks = {
        name: shading.look(reading.scene, f'Road material "{name}"', material, size)
        for name, (material, size) in sorted(road_materials(reading.level.environment).items())
    }
    reading.update(road_looks=road_looks or None)
    reading.problems += shading.problems
    assets = catalog_of(reading).assets
    for url, tile in shading.tiles.items():
        assets.add(url, partial(tile.read, url))
        assets.textures |= {url: tile.sources} if tile.bake else {}
    for url, uid in shading.masks.items():
        pixels = as_bytes(values_of(by_session_uid(uid, bpy.data.images), _LARGEST_MASK))
        assets.add(url, cache(partial(encode_png, pixels, quickly=True)))
    if shading.layers:
        reading.update(ground_layers=GroundLayers(layers=shading.layers))
        reading.store_for_import(
            _FEATURE, {it.id: it.name for it in layers_of(reading.scene).layers if it.enabled}
        )
    _warn_of_lost_layers(reading)


def restore(restoring: Restoring) -> None:
    found, names = restoring.level.ground_layers, restoring.authored(_FEATURE, dict[str, str]) or {}
    _restore_roads(restoring)  # First, since a road knows its material by name.
    layers_of(restoring.scene).layers.clear()
    for layer in found.layers if found else ():
        settings = add_layer(restoring.scene, names.get(layer.id, layer.id), None)
        _restore_masks(restoring, settings, layer)
        try:
            _restore_pictures(restoring, settings, layer)
        except InputError as error:
            restoring.problems.append(replace(Problem.of(error), severity="warning"))


def _restore_roads(restoring: Restoring) -> None:
    materials = {}
    for name, look in (restoring.level.road_looks or {}).items():
        try:
            materials[name] = imported_material(name, look, restoring.assets)
        except InputError as error:
            restoring.problems.append(replace(Problem.of(error), severity="warning"))
    plan = restoring.authored("ground", GroundPlan) if materials else None
    for course in plan.courses if plan else ():
        if (obj := restoring.objects.get(course.id)) and obj.type == "CURVE":
            for name in course.materials:
                obj.data.materials.append(materials.get(name))


def _warn_of_lost_layers(reading: Reading) -> None:
    known, plan = (
        {None, *(it.id for it in layers_of(reading.scene).layers)},
        current_landscape(reading.scene).plan,
    )
    painted: list[Area | Course] = [
        *plan.areas,
        *(it for it in plan.courses if it.settings.use_paint),
    ]
    for item in painted:
        if (wanted := item.settings.ground_layer) not in known:
            cause = f'There is no ground layer "{wanted}", so it shows plain colours'
            cure = f"Choose another as its Layer, or add that one under {PANEL}"
            reading.problems.append(
                Problem("warning", reading.names.get(item.id, item.id), cause, cure, item.id)
            )


def _restore_masks(restoring: Restoring, settings: LayerProperties, layer: GroundLayer) -> None:
    units = restoring.space.units
    settings.id, settings.size = layer.id, units(layer.size)
    settings.surface, settings.everywhere = layer.surface, layer.everywhere
    if slope := layer.slope:
        settings.use_slope, settings.slope_fade = True, slope.fade
        settings.min_slope = slope.low or 0
        settings.max_slope = math.pi / 2 if slope.high is None else slope.high
    if height := layer.height:
        settings.use_min_height, settings.use_max_height = (
            height.low is not None,
            height.high is not None,
        )
        settings.min_height, settings.max_height = units(height.low or 0), units(height.high or 0)
        settings.height_fade = units(height.fade)
    if patches := layer.noise:
        settings.use_noise, settings.noise_share = True, patches.share
        settings.noise_size = units(patches.size)


def _restore_pictures(restoring: Restoring, settings: LayerProperties, layer: GroundLayer) -> None:
    for name, overlay in (("image", layer.image), ("paint", layer.paint)):
        if overlay:
            content = restoring.assets.read(overlay.url)
            setattr(
                settings,
                name,
                packed_image(f"{settings.name} {name.title()}", content, is_data=True),
            )
    if layer.paint:
        settings.paint_extent = layer.paint.width, layer.paint.depth
        settings.paint_center = layer.paint.bounds.middle
    settings.material = imported_material(settings.name, layer.look, restoring.assets)

"""A level's lighting as lamps, a World and colour management. Also what New Level starts with."""

from collections.abc import Iterator

import bpy

from blender_addon.core.restoring import Restoring
from blender_addon.core.scene import new_object
from blender_addon.core.space import Space
from blender_addon.core.visibility import Visibility, view_layer_of
from blender_addon.models.conversion.restoring import restored_models
from engine_runtime.errors import InputError, Problem
from engine_runtime.level import Assets
from engine_runtime.level.lighting import AFTERNOON, ColourManagement, Haze, Lighting, Sky, Sun
from engine_runtime.world import World

from .factory_look import has_factory_look
from .lamps import as_lamp, light_of, place
from .properties import OWN, SUN_AND_SKY, lighting_of
from .reading import suns_among
from .skies import is_unchosen
from .worlds import panorama_world, sky_world


def start(scene: bpy.types.Scene) -> None:
    """A designer who has set the World, the colour management or the engine keeps all three."""
    if has_factory_look(scene):
        _replace_world(scene)
        scene.view_settings.view_transform = "Standard"
    elif scene.world is None:
        _replace_world(scene)
    if not suns_among(Visibility(scene, view_layer_of(scene)).rendered):
        add_sun(scene, AFTERNOON)


def add_daylight(scene: bpy.types.Scene) -> None:
    """A sun, and a sky in place of the grey that Blender starts with."""
    if is_unchosen(scene.world):
        _replace_world(scene)
    add_sun(scene, AFTERNOON)


def _replace_world(scene: bpy.types.Scene) -> None:
    if scene.world:
        scene.world.use_fake_user = True  # Or saving would drop it.
    scene.world = sky_world(Sky())


def restore(restoring: Restoring) -> None:
    scene, space = restoring.scene, restoring.space
    lighting, settings = World(restoring.level, restoring.assets).lighting, lighting_of(scene)
    is_plain = not (lighting.color_management or lighting.lamps or lighting.panorama)
    settings.from_record(lighting.haze or Haze(), space)
    settings.source = SUN_AND_SKY if is_plain else OWN
    restoring.problems += build_surroundings(scene, lighting, restoring.assets)
    if lighting.sun:
        add_sun(scene, lighting.sun)
    for lamp in lighting.lamps:
        light = light_of(lamp, restoring.level.name_of(lamp.id), space)
        place(restoring.new_object(lamp.id, "", collection="Lamps", data=light), lamp, space)
    _restore_shadowless(restoring, lighting.shadowless)


def _restore_shadowless(restoring: Restoring, models: tuple[str, ...]) -> None:
    placed = restoring.level.placements
    pairs = zip(placed.ids, placed.models, strict=True)
    objects = [restoring.objects.get(key) for key, model in pairs if model in models]
    for obj in filter(None, [*objects, *map(restored_models(restoring).object, models)]):
        obj.visible_shadow = False


def add_sun(scene: bpy.types.Scene, sun: Sun) -> None:
    lamp, space = as_lamp(sun), Space.of(scene)
    obj = new_object(scene, "Sun", "", collection="Level", data=light_of(lamp, "Sun", space))
    place(obj, lamp, space)


def build_surroundings(
    scene: bpy.types.Scene, lighting: Lighting, assets: Assets
) -> Iterator[Problem]:
    """Give the scene EEVEE, a new World and the colour management. Yields what stood in the way."""
    scene.render.engine, world = "BLENDER_EEVEE", None
    try:
        world = lighting.panorama and panorama_world(lighting.panorama, assets)
    except InputError as error:
        yield Problem.of(error)
    scene.world = world or sky_world(lighting.sky)
    wanted, view = lighting.color_management or ColourManagement(), scene.view_settings
    view.view_transform, view.exposure, view.gamma = "Standard", wanted.exposure, wanted.gamma
    for name in ("view_transform", "look"):
        try:
            setattr(view, name, value := getattr(wanted, name))
        except TypeError:
            cause = f'This Blender has no {name.replace("_", " ")} "{value}"'
            cure = "Choose another, under Color Management"
            yield Problem("warning", "$.lighting.colorManagement", cause, cure)

"""The scene's lamps, World and colour management, as the level's lighting."""

from collections.abc import Iterable
from dataclasses import replace

import bpy
import numpy as np

from blender_addon.core.finite import check_group, check_nodes
from blender_addon.core.reading import Reading
from blender_addon.core.scene import is_version_1, world_matrix
from blender_addon.core.space import tidy
from blender_addon.models.conversion.reading import catalog_of
from blender_addon.models.files.panoramas import PanoramaBake
from blender_addon.models.files.scene_assets import Borrowed, SceneLights
from blender_addon.models.images.sources import pictures
from blender_addon.models.scene.digests import MaterialFacts, world_facts
from blender_addon.models.scene.traversal import FURTHEST
from engine_runtime import cures
from engine_runtime.colour import hex_to_linear, linear_to_hex
from engine_runtime.errors import InputError
from engine_runtime.level.lighting import (
    AFTERNOON,
    MAX_LAMPS,
    ColourManagement,
    Haze,
    Lighting,
    Panorama,
    Sky,
)

from .finding import Found, found_lights
from .lamps import as_sun, lamp_of
from .properties import PANEL, has_own_lights, lighting_of
from .skies import BLACK, is_unchosen, output_of, plain_picture, plain_sky, release_1_sky
from .worlds import sky_gradient

_PANORAMA = "textures/sky"


def read(reading: Reading) -> None:
    lighting = _own_lighting(reading) if has_own_lights(reading.scene) else _sun_and_sky(reading)
    haze = lighting_of(reading.scene).to_record(reading.space)
    reading.update(lighting=replace(lighting, haze=None if haze == Haze() else haze))


def suns_among(objects: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """The strongest first."""
    suns = [obj for obj in objects if obj.type == "LIGHT" and obj.data.type == "SUN"]
    return sorted(suns, key=lambda lamp: (lamp.data.energy, lamp.name), reverse=True)


def _own_lighting(reading: Reading) -> Lighting:
    scene, catalog, found = reading.scene, catalog_of(reading), _usable_lights(reading)
    lights = [it for it in found if it.obj.type == "LIGHT"]
    lamps = [lamp_of(it.id, it.obj.data, it.matrix, reading.space) for it in lights]
    sky, panorama, has_world = _read_world(reading)
    if not (lamps or panorama) and _has_no_light(reading, sky):
        return Lighting(sun=AFTERNOON, color_management=ColourManagement())
    shadowless = (
        model
        for model, shapes in catalog.shapes.items()
        if not any(piece.obj.visible_shadow for shape in shapes for piece, _ in shape.parts)
    )
    borrowed = tuple(Borrowed(it.id, it.obj.session_uid, it.matrix) for it in found)
    catalog.assets.lights = SceneLights(scene.session_uid, has_world, borrowed)
    carrier_of = catalog.traversal.evaluation.motions.carrier_of
    still = [lamp for lamp, it in zip(lamps, lights, strict=True) if not carrier_of(it.obj)]
    sun = max((it for it in still if it.type == "sun"), key=lambda it: it.strength, default=None)
    lamps = [lamp for lamp in lamps if lamp is not sun]
    for identifier in {it.id for it in found} - {lamp.id for lamp in lamps}:
        reading.names.pop(identifier, None)
    _warn_of_linking(reading, {it.obj for it in lights})
    view = scene.view_settings
    colours = ColourManagement(
        view_transform=view.view_transform,
        look=view.look,
        exposure=tidy(view.exposure),
        gamma=tidy(view.gamma),
    )
    return Lighting(
        sun=as_sun(sun) if sun else None,
        sky=sky,
        lamps=tuple(sorted(lamps, key=lambda lamp: lamp.id)),
        shadowless=tuple(sorted(shadowless)),
        panorama=panorama,
        color_management=colours,
    )


def _usable_lights(reading: Reading) -> list[Found]:
    found, faulty = list(found_lights(reading)), set()
    for obj in dict.fromkeys(it.obj for it in found):
        try:
            check_group(obj.data, obj.name)
        except InputError as error:
            reading.refuse(obj, error)
            faulty.add(obj)
    for light in found:
        if not np.abs(light.matrix).max() < FURTHEST:
            reading.error(light.obj, "Its transform is not finite", "Clear it, and place it again")
            faulty.add(light.obj)
    found = [it for it in found if it.obj not in faulty]
    if found[MAX_LAMPS:]:
        cause = f"The level has {len(found):,} lamps, and only the first {MAX_LAMPS:,} are kept"
        reading.warn(found[MAX_LAMPS].obj, cause, "Give its model a glowing material in its place")
    return found[:MAX_LAMPS]


def _warn_of_linking(reading: Reading, lamps: set[bpy.types.Object]) -> None:
    linked = (
        it
        for it in lamps
        if it.light_linking.receiver_collection or it.light_linking.blocker_collection
    )
    cause = "A level has no light linking, so it shines on everything"
    reading.warn_all(linked, cause, "Clear its linking, and aim or dim it")


def _has_no_light(reading: Reading, sky: Sky) -> bool:
    """A scene that has lamps, a World of its own or glows in the black is dark by choice."""
    scene = reading.scene
    if sky_gradient(scene.world) or any(obj.type == "LIGHT" for obj in scene.objects):
        return False
    if is_unchosen(scene.world):
        return True
    parts = [part * sky.strength for part in hex_to_linear(sky.zenith)]
    shapes = catalog_of(reading).shapes.values()
    materials = {it for alike in shapes for it in alike[0].materials}
    facts = map(catalog_of(reading).traversal.meshes.material, materials)
    return not any(parts) and not any(_glows(node) for it in facts for node in it.nodes)


def _glows(node: bpy.types.Node) -> bool:
    if node.type != "BSDF_PRINCIPLED":
        return bool(node.type == "EMISSION")
    colour, strength = node.inputs["Emission Color"], node.inputs["Emission Strength"]
    is_coloured = colour.is_linked or any(colour.default_value[:3])
    return bool(is_coloured and (strength.is_linked or strength.default_value))


def _read_world(reading: Reading) -> tuple[Sky, Panorama | None, bool]:
    """The last says whether play can show the World itself."""
    world, frame = reading.scene.world, reading.scene.frame_current
    if not (output := output_of(world)):
        return BLACK, None, True
    facts = world_facts(world, frame)
    if not (_is_finite(reading, facts.nodes) and _has_whole_pictures(reading, facts)):
        return Sky(), None, False
    if output.inputs["Volume"].is_linked:
        cause = "An export cannot hold the World's volume, so only Blender shows it"
        reading.warn(world, cause, f"Use the haze, under {PANEL}")
    if sky := plain_sky(world):
        return sky, None, True
    assets = catalog_of(reading).assets
    if picture := plain_picture(world, frame):
        url = _PANORAMA + picture.source.path.suffix.lower()
        assets.add(url, picture.source.content)
        return Sky(), Panorama(url=url, strength=picture.strength, rotation_y=picture.turn), True
    assets.add_panorama(url := f"{_PANORAMA}.hdr", PanoramaBake.of(world, facts))
    _warn_of_baking(reading, facts)
    return Sky(), Panorama(url=url), True


def _is_finite(reading: Reading, nodes: Iterable[bpy.types.Node]) -> bool:
    try:
        check_nodes(nodes, reading.scene.world.name, "the World")
    except InputError as error:
        reading.refuse(reading.scene.world, error)
        return False
    return True


def _has_whole_pictures(reading: Reading, facts: MaterialFacts) -> bool:
    for node in facts.textures:
        for picture in pictures(node, facts.frame).values():
            if fault := picture.examined().fault:
                cause = f'The World\'s image "{picture.path.name}" is {fault[0]}'
                cause += ", so the level has Fieldwalk's sky"
                reading.warn(reading.scene.world, cause, fault[1])
                return False
    return True


def _warn_of_baking(reading: Reading, facts: MaterialFacts) -> None:
    world, nodes = reading.scene.world, [node for node in facts.nodes if not node.mute]
    if any(node.type == "LIGHT_PATH" for node in nodes):
        cause = "The World is exported as the camera sees it, and gives that light too"
        reading.warn(world, cause, "Do without its Light Path node")
    skies = (it for it in nodes if it.type == "TEX_SKY" and it.sky_type.endswith("SCATTERING"))
    is_cycles = reading.scene.render.engine == "CYCLES"
    if is_cycles and any(it.sun_disc for it in skies):
        cause = "Only Cycles draws a Sky Texture's sun, so the level lacks it and its light"
        reading.warn(world, cause, "Turn off Sun Disc, and add a sun lamp")


def _sun_and_sky(reading: Reading) -> Lighting:
    world, sun, lamp = reading.scene.world, None, _sun_lamp(reading)
    if lamp:
        sun = as_sun(lamp_of("", lamp.data, np.array(world_matrix(lamp)), reading.space))
        colour, strength = linear_to_hex(lamp.data.color), tidy(lamp.data.energy)
        sun = replace(sun, angle=None, color=colour, strength=strength)
    cure = cures.OWN_LIGHT
    others = (it for it in reading.visibility.rendered if it.type == "LIGHT" and it != lamp)
    reading.warn_all(others, "It is left out, since a sun and a sky light the level", cure)
    if not (output_of(world) and _is_finite(reading, world.node_tree.nodes)):
        return Lighting(sun=sun)
    if not plain_sky(world):
        reading.warn(world, "The World is left out, since a sun and a sky light the level", cure)
    return Lighting(sun=sun, sky=release_1_sky(world))


def _sun_lamp(reading: Reading) -> bpy.types.Object | None:
    """The strongest that Blender renders."""
    suns = suns_among(reading.visibility.rendered)
    if is_version_1(reading.scene):
        suns = list(filter(reading.is_in_scene, suns))
        if (old := suns_among(reading.scene.objects)) and old[0] not in suns:
            cause = "It is disabled in renders or excluded, so it is no longer the level's sun"
            reading.warn(old[0], cause, "Enable it, or delete it")
    return next((lamp for lamp in suns if reading.is_finite(lamp)), None)

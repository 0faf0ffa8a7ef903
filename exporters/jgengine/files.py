"""editor.scene.json, jgengine.json, and level.ts, which hands both to the engine."""

from collections.abc import Container
from dataclasses import replace
from importlib.resources import files

from engine_runtime.ground.ground import Ground
from engine_runtime.instances.instances import catalog_id
from engine_runtime.level import Level
from engine_runtime.level.document import SceneDocument
from engine_runtime.level.environment import Sculpt, Terrain
from engine_runtime.level.models import Model
from engine_runtime.level.scene_document import FILE_NAME, document_json
from engine_runtime.records import Json, encode
from engine_runtime.records.text import format_json
from exporters.bundle import Bundle
from exporters.export_input import ExportInput
from exporters.light import DRAW_DISTANCE

from .checks import scatter_items
from .ground import own_markers, sunken
from .hitboxes import with_hitboxes
from .layers import with_layers
from .light import rendering_config, sky_config
from .props import compile_props
from .roads import road_configs
from .water import RIVERS, add_all_water, add_rivers, sea_config

CONFIG_FILE = "jgengine.json"
MODULE_FILE = "level.ts"


def add_files(given: ExportInput, bundle: Bundle) -> None:
    level, world = given.level, given.world
    environment = level.environment if world.has_ground else sunken(world)
    ground = world.ground if world.has_ground else Ground(environment)
    props, variants = compile_props(given, bundle, ground)
    rivers, river_models = add_rivers(given, bundle, ground)
    markers = *own_markers(world, ground), *props, *rivers
    solid = with_hitboxes(given, markers, level.models | variants | river_models, ground)
    sculpt = with_layers(environment.sculpt, given)
    document = replace(
        level.document, markers=tuple(solid.markers), terrain=sculpt and _with_surfaces(sculpt)
    )
    lighting = replace(world.lighting, panorama=level.lighting.panorama)  # With its final url.
    (position, heading), player = world.start, level.player
    config = {
        "name": level.name,
        "terrain": encode(environment.terrain and _own_terrain(environment.terrain)),
        "roads": list(road_configs(level)),
        "clearings": encode(environment.clearings),
        **_model_tables(level, solid.models, document),
        "hitboxes": solid.by_catalog,
        "sceneScatterSolids": solid.scatter,
        "audio": _audio(given),
        "water": add_all_water(given, bundle),
        "sea": sea_config(level),
        "sky": sky_config(lighting),
        "rendering": rendering_config(lighting, position),
        "drawDistance": DRAW_DISTANCE,
        "physics": encode(player.physics),
        "movement": encode(player.movement),
        "player": {"position": position, "rotationY": heading, "walkSpeed": player.walk_speed},
    }
    present = {key: value for key, value in config.items() if value is not None}
    bundle.add_entry(CONFIG_FILE, format_json(present))
    bundle.add_entry(FILE_NAME, format_json(document_json(document)))
    # The module is the same for every level, so no name of a designer's can become code.
    bundle.add_entry(MODULE_FILE, files(__package__).joinpath(MODULE_FILE).read_text("utf-8"))


def _model_tables(level: Level, models: dict[str, Model], document: SceneDocument) -> Json:
    placed, scattered = set(map(catalog_id, document.markers)), set(dict(scatter_items(level)))
    # What nothing places is for the game to spawn: characters, cars and pickups.
    entities = models.keys() - placed - scattered - set(level.placements.models)
    configs = {
        name: encode(model) | ({"shadows": "none"} if _is_shadowless(level, name) else {})
        for name, model in models.items()
    }
    tables: dict[str, Container[str | None]] = {
        "objectModels": placed,
        "entityModels": entities,
        "sceneScatterModels": scattered,
    }
    return {
        key: {name: configs[name] for name in models if name in own} for key, own in tables.items()
    }


def _is_shadowless(level: Level, catalog: str) -> bool:
    return catalog == RIVERS or catalog.partition("@")[0] in level.lighting.shadowless


def _own_terrain(terrain: Terrain) -> Terrain:
    regions = (replace(it, ground_layer=None) for it in terrain.material_regions)
    return replace(terrain, material_regions=tuple(regions))


def _with_surfaces(sculpt: Sculpt) -> Sculpt:
    """The engine requires a paint entry for every cell."""
    unpainted = (None,) * (sculpt.cols * sculpt.rows - len(sculpt.surfaces))
    return replace(sculpt, surfaces=sculpt.surfaces + unpainted)


def _audio(given: ExportInput) -> Json:
    audio = given.level.audio
    return encode({"sounds": audio.sounds, "buses": audio.buses, "zones": audio.heard_zones})
